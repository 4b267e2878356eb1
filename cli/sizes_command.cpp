#include <algorithm>
#include <array>
#include <numeric>
#include <string>
#include <vector>

#include "base/aligned_text.hpp"
#include "base/text.hpp"
#include "command.hpp"
#include "input_options.hpp"
#include "job.hpp"
#include "mining_options.hpp"
#include "tallyset/error.hpp"
#include "tallyset/sizes.hpp"

namespace tallyset::cli {
namespace {

struct Section {
  std::string_view name;
  std::string_view title;
  Frame (*frame)(const Sizes&);
};

constexpr Section kBounds{"bounds", "The most items in a set", bounds_frame};
constexpr Section kRepresentations{"representations", "The sets of each representation",
                                   representations_frame};
constexpr Section kLevels{"levels", "Frequent free sets, and the most candidates that can follow",
                          levels_frame};
constexpr Section kChances{"chances", "The chance that independent items are free", chances_frame};

const Section* parse_section(std::string_view name) {
  for (const Section* section : {&kBounds, &kRepresentations, &kLevels, &kChances}) {
    if (section->name == name) return section;
  }
  throw UsageError("expected bounds, representations, levels or chances, not " + quote(name));
}

FrameStyle own_text_style(Format format) {
  return {format, {"depth", "representation", "sets", "lossless", "options", "by_size", "baskets"}};
}

void write_section(const Section& section, const Sizes& sizes, Job& job) {
  Frame frame = section.frame(sizes);
  if (job.format() == Format::kTable) {
    std::erase_if(frame.columns, [](const Column& column) { return column.name == "by_size"; });
    job.output().write(std::string(section.title) + ":\n");
  }
  const Dictionary no_items;
  const auto writer =
      FrameWriter::open(job.output(), no_items, own_text_style(job.format()), job.context());
  writer->write(frame);
  writer->finish();
}

/// As in the paper, a line for each depth and a column for each size.
void write_triangle_text(std::size_t size, Job& job) {
  std::vector<TableRow> rows = {{"l \\ k"}};
  for_each_triangle_row(
      size,
      [&](std::size_t items, std::span<const std::string> cells) {
        // A depth beyond the size adds no cells, so the new line repeats the one above.
        rows.push_back(items == 0 ? TableRow(1) : rows.back());
        rows.back()[0] = std::to_string(items);
        rows[0].push_back(std::to_string(items));
        for (std::size_t depth = 0; depth <= items; ++depth)
          rows[depth + 1].push_back(cells[depth]);
      },
      job.context());
  job.output().write(table_text(rows, std::vector(size + 2, Align::kRight)));
}

void write_triangle_records(std::size_t size, Job& job) {
  const Dictionary no_items;
  const auto writer =
      FrameWriter::open(job.output(), no_items, own_text_style(job.format()), job.context());
  for_each_triangle_row(
      size,
      [&](std::size_t items, std::span<const std::string> cells) {
        Buffer<Count> depths(cells.size());
        std::iota(depths.begin(), depths.end(), 0);
        writer->write({{{"size", Buffer<Count>(cells.size(), items)},
                        {"depth", std::move(depths)},
                        {"baskets", std::vector(cells.begin(), cells.end())}}});
      },
      job.context());
  writer->finish();
}

struct Arguments {
  std::vector<std::string> paths;
  SizesOptions sizes;
  const Section* section = nullptr;
  std::optional<std::size_t> triangle;
  std::string data_path;
  ReadOptions read;
  JobOptions job;
};

void declare(Parser& parser, Arguments& arguments) {
  parser.describe(
      "A frequent l-free set of k items needs d_l(k) + c - 1 baskets, where d_l(k) = C(k,0) + "
      "... + C(k,l). That bounds the sets of every representation built on them. Given a source, "
      "this also shows the sizes reached and how many sets each representation has.");
  parser.example("shop.csv -s 1%", "Compare the representations of a file.");
  parser.example("--rows 1000000 -c 100", "The bounds alone, for a million baskets.");
  parser.example("--rows 1000 --independent 0.3 --show chances", "What chance alone would give.");
  parser.example("--triangle 8", "The table of d_l(k).");
  SizesOptions& sizes = arguments.sizes;
  parser.positional("SOURCE", arguments.paths, "Data, - for standard input, or an index.",
                    Need::kOptional);
  parser.option("--rows", "N", sizes.rows, "The number of baskets, in place of a source.");
  add_threshold_options(parser, sizes.threshold);
  parser.option(
      "--depth", "L", [&sizes](const std::string& name) { sizes.depth = parse_depth(name); },
      "A number or 'all'. Default: each of 1, 2, 3 and all.");
  parser.option(
      "--independent", "P",
      [&sizes](const std::string& text) { sizes.independent = parse_share(text); },
      "Every item's share in the chances. Default: those of the source's commonest items.");
  parser.option(
      "--show", "PART",
      [&arguments](const std::string& name) { arguments.section = parse_section(name); },
      "bounds, representations, levels (Kruskal-Katona) or chances. Default: the bounds, and in a "
      "table the representations too.");
  parser.flag("--bounds-only", sizes.bounds_only, "Do not search the source.");
  parser.option("--triangle", "K", arguments.triangle, "Print d_l(k) for k up to K, exactly.");
  add_data_option(parser, arguments.data_path);
  add_input_options(parser, arguments.read);
  add_job_options(parser, arguments.job);
}

/// The parts to print. Sets the options so that nothing else is searched for.
std::vector<const Section*> choose_sections(Arguments& arguments, Format format) {
  SizesOptions& options = arguments.sizes;
  const bool has_source = !arguments.paths.empty();
  const bool searches = has_source && !options.bounds_only;
  const Section* const chosen = arguments.section;
  if ((chosen == &kRepresentations || chosen == &kLevels) && !searches) {
    throw UsageError("--show " + std::string(chosen->name) +
                     " needs a source, and no --bounds-only");
  }
  if (chosen == &kChances && !has_source && !options.independent) {
    throw UsageError("--show chances needs a source or --independent P");
  }
  std::vector<const Section*> sections = {chosen != nullptr ? chosen : &kBounds};
  if (chosen == nullptr && format == Format::kTable) {
    if (searches) sections.push_back(&kRepresentations);
    if (options.independent) sections.push_back(&kChances);
  }
  options.representations = std::ranges::count(sections, &kRepresentations) != 0;
  options.bounds_only = !searches || chosen == &kChances;
  return sections;
}

void run(Parser& parser) {
  Arguments arguments;
  declare(parser, arguments);
  parser.parse();
  Job job(parser, arguments.job);

  if (arguments.triangle) {
    const auto given = [&parser](const char* name) { return parser.given(name); };
    if (!arguments.paths.empty() ||
        std::ranges::any_of(std::array{"--rows", "--min-count", "--min-support", "--depth",
                                       "--independent", "--show"},
                            given)) {
      throw UsageError("--triangle depends on K alone; drop the source and the other options");
    }
    (job.format() == Format::kTable ? write_triangle_text : write_triangle_records)(
        *arguments.triangle, job);
    job.finish("");
    return;
  }

  const std::vector<const Section*> sections = choose_sections(arguments, job.format());
  std::shared_ptr<const Source> source;
  if (!arguments.paths.empty()) {
    source = job.open_source(arguments.paths, arguments.read, arguments.data_path).source;
  }
  const Sizes sizes = compute_sizes(source.get(), arguments.sizes, job.context());
  job.end_phase("count");
  for (const Section* section : sections) {
    if (section != sections.front()) job.output().write("\n");
    write_section(*section, sizes, job);
  }
  if (sizes.threshold_chosen)
    job.hint("no threshold was given, so this one was picked; -c or -s sets it");
  if (!arguments.sizes.bounds_only && arguments.section == nullptr && sections.size() == 1) {
    job.hint("--show representations counts the sets of each representation");
  }
  job.finish((source ? "" : count_of(sizes.basket_count, "basket") + "; ") +
             describe_threshold(sizes.min_count, sizes.basket_count));
}

const Command kSizes("sizes", "Bound the size of sets, and compare the representations.", run);

}  // namespace
}  // namespace tallyset::cli
