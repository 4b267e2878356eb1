#include "tallyset/sizes.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/aligned_text.hpp"
#include "base/text.hpp"
#include "commands/command.hpp"
#include "commands/shared_options.hpp"

namespace tallyset {
namespace {

enum class Part { kBounds, kRepresentations, kLevels, kChances };

constexpr std::array<std::string_view, 4> kPartNames{"bounds", "representations", "levels",
                                                     "chances"};
constexpr std::array<std::string_view, 4> kPartTitles{
    "The most items in a set", "The sets of each representation",
    "Frequent free sets, and the most candidates that can follow",
    "The chance that independent items are free"};

std::string_view name_of(Part part) { return kPartNames.at(static_cast<std::size_t>(part)); }

Part parse_part(std::string_view name) {
  const auto place = std::ranges::find(kPartNames, name) - kPartNames.begin();
  if (place == std::ssize(kPartNames)) {
    throw UsageError("expected bounds, representations, levels or chances, not " + quote(name));
  }
  return static_cast<Part>(place);
}

Frame frame_of(Part part, const Sizes& sizes, const Spelling& spelling) {
  if (part == Part::kBounds) return bounds_frame(sizes);
  if (part == Part::kRepresentations) return representations_frame(sizes, spelling);
  return part == Part::kLevels ? levels_frame(sizes) : chances_frame(sizes);
}

void write_part(Part part, const Sizes& sizes, CommandRun& run) {
  Frame frame = frame_of(part, sizes, run.output().spelling());
  if (run.for_people()) {
    std::erase_if(frame.columns, [](const Column& column) { return column.name == "by_size"; });
    run.output().write(std::string(kPartTitles.at(static_cast<std::size_t>(part))) + ":\n");
  }
  run.output().records(Dictionary(), /*whole=*/true)(std::move(frame));
  run.output().end_records();
}

/// As in the paper, a line for each depth and a column for each size.
void write_triangle_text(std::size_t size, CommandRun& run) {
  std::vector<TableRow> rows = {{"l \\ k"}};
  const auto add_column = [&](std::size_t items, std::span<const std::string> cells) {
    // A depth beyond the size adds no cells, so the new line repeats the one above.
    rows.push_back(items == 0 ? TableRow(1) : rows.back());
    rows.back()[0] = std::to_string(items);
    rows[0].push_back(std::to_string(items));
    for (std::size_t depth = 0; depth <= items; ++depth) rows[depth + 1].push_back(cells[depth]);
  };
  for_each_triangle_row(size, add_column, run.context());
  run.output().write(table_text(rows, std::vector(size + 2, Align::kRight)));
}

void write_triangle_records(std::size_t size, CommandRun& run) {
  const FrameSink out = run.output().records(Dictionary(), /*whole=*/true);
  const auto send = [&](std::size_t items, std::span<const std::string> cells) {
    Buffer<Count> depths(cells.size());
    std::iota(depths.begin(), depths.end(), 0);
    out({{{"size", Buffer<Count>(cells.size(), items)},
          {"depth", std::move(depths)},
          {"baskets", Words(cells.begin(), cells.end())}}});
  };
  for_each_triangle_row(size, send, run.context());
}

class SizesCommand final : public Command {
 public:
  void declare(Description& description) override {
    description.paragraphs = {
        "A frequent l-free set of k items needs d_l(k) + c - 1 baskets, where d_l(k) = C(k,0) + "
        "... + C(k,l). That bounds the sets of every representation built on them. Given a source, "
        "this also shows the sizes reached and how many sets each representation has."};
    description.examples = {
        {"shop.csv -s 1%", "Compare the representations of a file."},
        {"--rows 1000000 -c 100", "The bounds alone, for a million baskets."},
        {"--rows 1000 --independent 0.3 --show chances", "What chance alone would give."},
        {"--triangle 8", "The table of d_l(k)."}};
    add_source(description, Paths::kOptional);
    OptionTable& table = description.options;
    table.add("rows", "N", options_.rows, "The number of baskets, in place of a source.");
    add_threshold_options(table, options_.threshold);
    add_depth_option(table, options_.depth, "A number or 'all'. Default: each of 1, 2, 3 and all.");
    add_share_option(
        table, "independent", options_.independent,
        "Every item's share in the chances. Default: those of the source's commonest items.");
    table
        .add("show", "PART", shown_, parse_part,
             "bounds, representations, levels (Kruskal-Katona) or chances. Default: the bounds, "
             "and in a table the representations too.")
        .for_command();
    table.flag("bounds-only", options_.bounds_only, "Do not search the source.");
    table.add("triangle", "K", triangle_, "Give d_l(k) for k up to K instead, exactly.");
  }

  void run(CommandRun& run) override {
    if (triangle_) return write_triangle(run);
    const std::vector<Part> parts = choose_parts(run);
    const Source* const source = run.given("source") ? &run.source() : nullptr;
    const Sizes sizes = compute_sizes(source, options_, run.context());
    run.end_phase("count");
    for (const Part part : parts) {
      if (part != parts.front()) run.output().write("\n");
      write_part(part, sizes, run);
    }
    run.fact("baskets", sizes.basket_count);
    if (run.for_program()) {
      for (const Part part : {Part::kRepresentations, Part::kLevels, Part::kChances}) {
        run.fact(std::string(name_of(part)), frame_of(part, sizes, run.output().spelling()));
      }
    } else if (!options_.bounds_only && !shown_ && parts.size() == 1) {
      run.hint(compose("{@show=representations} counts the sets of each representation"));
    }
    run.found((source != nullptr ? "" : count_of(sizes.basket_count, "basket") + "; ") +
              run.note_threshold(sizes.min_count, sizes.basket_count, sizes.threshold_chosen));
  }

 private:
  void write_triangle(CommandRun& run) {
    for (const char* id :
         {"source", "rows", "min-count", "min-support", "depth", "independent", "show"}) {
      if (!run.given(id)) continue;
      throw UsageError(
          compose("{@triangle} depends on K alone; drop the source and the other options"));
    }
    (run.for_people() ? write_triangle_text : write_triangle_records)(*triangle_, run);
  }

  /// The parts to write. Sets the options so that nothing else is searched for.
  std::vector<Part> choose_parts(const CommandRun& run) {
    const bool has_source = run.given("source");
    const bool searches = has_source && !options_.bounds_only;
    if ((shown_ == Part::kRepresentations || shown_ == Part::kLevels) && !searches) {
      throw UsageError(option("show", std::string(name_of(*shown_))) +
                       compose(" needs a source, and no {@bounds-only}"));
    }
    if (shown_ == Part::kChances && !has_source && !options_.independent) {
      throw UsageError(compose("{@show=chances} needs a source or {@independent=P}"));
    }
    std::vector<Part> parts = {shown_.value_or(Part::kBounds)};
    if (!shown_ && run.for_people()) {
      if (searches) parts.push_back(Part::kRepresentations);
      if (options_.independent) parts.push_back(Part::kChances);
    }
    options_.representations =
        run.for_program() || std::ranges::count(parts, Part::kRepresentations) != 0;
    options_.bounds_only = !searches || shown_ == Part::kChances;
    return parts;
  }

  SizesOptions options_;
  std::optional<Part> shown_;
  std::optional<std::size_t> triangle_;
};

}  // namespace

std::unique_ptr<Command> sizes_command() { return std::make_unique<SizesCommand>(); }

}  // namespace tallyset
