#include <fmt/format.h>

#include <limits>
#include <string>
#include <vector>

#include "base/aligned_text.hpp"
#include "base/text.hpp"
#include "command.hpp"
#include "input_options.hpp"
#include "job.hpp"
#include "mining_options.hpp"
#include "tallyset/mine.hpp"
#include "tallyset/sizes.hpp"
#include "write/set_writer.hpp"

namespace tallyset::cli {
namespace {

struct MineArguments {
  std::vector<std::string> paths;
  std::string data_path;
  MineOptions mining;
  bool cells = false;
  ReadOptions reading;
  JobOptions job;
};

struct Outcome {
  /// In decimal.
  std::string sets;
  SearchStats stats;
};

void declare(Parser& parser, MineArguments& arguments) {
  parser.describe(
      "With no threshold, it lists the 50 commonest sets of two or more items. The default kind, "
      "the non-derivable itemsets, leaves out every set whose count follows from its subsets'.");
  parser.example("shop.csv", "The 50 commonest combinations.");
  parser.example("shop.csv -s 1% --kind closed -o closed.csv",
                 "The closed sets that are in at least 1% of the baskets.");
  parser.example("shop.csv --top 10 --with 'whole milk'", "What goes with one item.");
  parser.example("chess.dat -c 1000 --kind frequent --count", "How many, without listing them.");
  parser.positional("SOURCE", arguments.paths,
                    "A data file, several, '-' for standard input, or an index.");
  parser.group("Which sets");
  add_threshold_options(parser, arguments.mining.threshold);
  add_kind_options(parser, arguments.mining);
  add_selection_options(parser, arguments.mining);
  add_data_option(parser, arguments.data_path);
  parser.group("What to show");
  parser.flag("--sort", arguments.mining.sort, "List by falling count, then size and label order.");
  parser.flag("--count", arguments.mining.count, "Print only the number of sets.");
  parser.flag("--bounds", arguments.mining.bounds,
              "Add the lower and upper bound that each set's subsets imply, at --depth.");
  parser.flag("--cells", arguments.cells, "Add each set's contingency table.");
  add_input_options(parser, arguments.reading);
  add_job_options(parser, arguments.job, Writes::kItemsets);
}

Outcome count(const Source& source, const MinePlan& plan, Job& job) {
  SetCounts counts =
      count_sets(source, plan, job.context(), job.wants_stats() ? Detail::kBySize : Detail::kTotal);
  job.output().write(counts.total + "\n");
  std::vector<TableRow> rows = {{"size", "sets"}};
  for (std::size_t size = plan.search.min_size; size < counts.by_size.size(); ++size) {
    rows.push_back({std::to_string(size), counts.by_size[size]});
  }
  job.add_stats(table_text(rows, {Align::kRight, Align::kRight}));
  return {std::move(counts.total), std::move(counts.stats)};
}

Outcome list(const Source& source, const MinePlan& plan, bool cells, Job& job) {
  if (plan.top) job.show_all();
  const SetStyle style{job.format(), cells, job.format() == Format::kTable ? job.screenful() : 0};
  const auto writer = SetWriter::open(job.output(), source, plan.search, style, job.context());
  MinePlan shown = plan;
  // A screen needs only the head of a sorted result.
  if (style.screenful != 0 && plan.sort) shown.top = kWholeTableRecords + 1;
  try {
    SearchStats stats = mine(source, shown, *writer, job.context());
    return {std::to_string(writer->finish()), std::move(stats)};
  } catch (const ScreenFull&) {
    const Count written = writer->finish();
    job.resume_progress();
    SetCounts counts = count_sets(source, plan, job.context(), Detail::kTotal);
    job.note_screenful(written, counts.total + " sets");
    if (!plan.sort) job.hint("--top K or --sort shows the most frequent ones first");
    return {std::move(counts.total), std::move(counts.stats)};
  }
}

std::string bound_text(Count bound) {
  return bound == std::numeric_limits<Count>::max() ? ">1e19" : std::to_string(bound);
}

/// The last two columns bound the candidates of the next level and of all later ones.
std::string levels_text(const std::vector<LevelStats>& levels) {
  if (levels.empty()) return {};
  std::vector<TableRow> rows = {{"level", "counted", "tested", "free", "seconds",
                                 "Kruskal-Katona next", "Kruskal-Katona rest"}};
  for (const LevelStats& level : levels) {
    if (level.size == 0) continue;
    rows.push_back({std::to_string(level.size), std::to_string(level.counted),
                    std::to_string(level.candidates), std::to_string(level.free),
                    fmt::format("{:.3f}", level.seconds),
                    bound_text(kruskal_katona_bound(level.free, level.size)),
                    bound_text(kruskal_katona_total(level.free, level.size))});
  }
  return table_text(rows, std::vector(rows[0].size(), Align::kRight));
}

/// Such as "the top 50 closed sets of 2 or more items".
std::string describe_result(const MinePlan& plan, const std::string& sets) {
  const SearchOptions& search = plan.search;
  const bool cut = plan.top && sets == std::to_string(*plan.top);
  std::string text = fmt::format(
      "{}{} {} set{}", cut ? "the top " : "", sets,
      search.kind == Kind::kNdi ? "non-derivable" : kind_name(search.kind), sets == "1" ? "" : "s");
  if (search.max_size == search.min_size) {
    text += " of " + count_of(search.max_size, "item");
  } else if (search.max_size != kUnlimited) {
    text += fmt::format(" of {} to {}", search.min_size, count_of(search.max_size, "item"));
  } else if (search.min_size > 1) {
    text += fmt::format(" of {} or more items", search.min_size);
  }
  if (search.border != Border::kNone) {
    text += fmt::format(", border included ({})", border_name(search.border));
  }
  return text;
}

void run_mine(Parser& parser) {
  MineArguments arguments;
  declare(parser, arguments);
  parser.parse();
  const MineOptions& options = arguments.mining;
  check_mine_options(options);
  if (options.count && (options.bounds || arguments.cells)) {
    throw UsageError("--count lists no sets, so it takes no --bounds or --cells");
  }

  Job job(parser, arguments.job);
  const auto source =
      job.open_source(arguments.paths, arguments.reading, arguments.data_path).source;
  const MinePlan plan = plan_mining(*source, options, job.context());
  const Outcome outcome =
      options.count ? count(*source, plan, job) : list(*source, plan, arguments.cells, job);

  job.add_phases(outcome.stats.phases);
  if (outcome.stats.phases.empty()) job.end_phase("search and write");
  if (job.wants_stats()) job.add_stats(levels_text(outcome.stats.levels));
  std::string found = describe_result(plan, outcome.sets);
  if (plan.top_by_default && outcome.sets == std::to_string(*plan.top)) {
    found += " (-c, -s or --top gives more)";
  }
  if (outcome.sets == "0") job.hint(empty_result_hint(*source, plan).text());
  job.finish(describe_threshold(plan.search.min_count, source->basket_count()) + "; " + found);
}

const Command kMine("mine", "List the itemsets of one kind, with their counts.", run_mine);

}  // namespace
}  // namespace tallyset::cli
