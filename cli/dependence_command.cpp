#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/aligned_text.hpp"
#include "base/text.hpp"
#include "command.hpp"
#include "input_options.hpp"
#include "job.hpp"
#include "mining_options.hpp"
#include "tallyset/dependence.hpp"

namespace tallyset::cli {
namespace {

void declare_test_options(Parser& parser, DependenceOptions& options, bool& no_quota) {
  parser.option(
      "--test", "NAME",
      [&options](const std::string& name) { options.test = parse_dependence_test(name); },
      "chi2 (the default) compares the whole table with independent items. entropy compares the "
      "count with the one that the set's subsets lead one to expect.");
  parser.flag("--border", options.border,
              "Also test the infrequent sets whose subsets are all frequent, where substitutes and "
              "exclusions hide.");
  parser.option("--top", "K", options.top, "Only the K strongest.");
  parser.flag("--sort", options.sort, "Rank by falling count in place of strength.");
  parser.option("--min-size", "N", options.min_size, "Only sets of N or more items.");
  parser.option("--max-size", "N", options.max_size, "Only sets of at most N items.");
  parser.option("--with", "ITEM", options.with, "Only sets that hold ITEM. Repeatable.");
  parser.option("--without", "ITEM", options.without, "Remove ITEM first. Repeatable.");

  parser.group("Chi-squared");
  parser.flag("--all", options.all, "List every dependent set, and not only the minimal ones.");
  parser.option("--alpha", "A", options.alpha,
                "The chance of even one false finding. Default: 0.05.");
  parser.option(
      "--correction", "NAME",
      [&options](const std::string& name) { options.correction = parse_correction(name); },
      "search (the default) corrects for the whole search and asks an exact test to agree. none "
      "compares each p with alpha, and so lists many sets by chance.");
  parser.option("--df", "N", options.df, "Degrees of freedom. Default: 2^k - k - 1 for k items.");

  parser.group("Entropy");
  parser.option(
      "--min-dependence", "SHARE",
      [&options](const std::string& text) { options.min_dependence = parse_share(text); },
      "The least gap between count and estimate, as a share of the baskets. Default: 0.001.");
  parser.flag("--no-quota", no_quota, "Do not prune by the support quota. The result is the same.");
}

/// The few columns that fit a screen: the count beside what the test expected, and the evidence.
Frame for_people(Frame frame, const DependenceOptions& options) {
  const bool corrected = options.correction != Correction::kNone;
  const std::vector<std::string_view> names =
      options.test == DependenceTest::kEntropy
          ? std::vector<std::string_view>{"items", "count", "estimate", "dependence"}
          : std::vector<std::string_view>{"items", "count", "expected", "chi2",
                                          corrected ? "p_corrected" : "p"};
  Frame shown;
  for (const std::string_view name : names) {
    shown.columns.push_back(std::move(*std::ranges::find(frame.columns, name, &Column::name)));
  }
  return shown;
}

std::string levels_text(const SearchStats& stats, DependenceTest test) {
  std::vector<TableRow> rows = {{"size", "counted", "tested", "extended"}};
  if (test == DependenceTest::kEntropy) rows[0].emplace_back("pruned by quota");
  for (const LevelStats& level : stats.levels) {
    if (level.size < 2) continue;
    rows.push_back({std::to_string(level.size), std::to_string(level.counted),
                    std::to_string(level.candidates), std::to_string(level.free),
                    std::to_string(level.pruned_by_width)});
    rows.back().resize(rows[0].size());
  }
  return table_text(rows, std::vector(rows[0].size(), Align::kRight));
}

void run(Parser& parser) {
  parser.describe(
      "Lists, strongest first, the sets whose items occur together more or less often than chance "
      "explains. By default only the minimal ones are listed, and the chance that even one is a "
      "fluke is at most 5%.");
  parser.example("shop.csv", "What goes together, at a threshold picked for the file.");
  parser.example("shop.csv -s 0.5% --border", "Also items that avoid each other.");
  parser.example("shop.tally --test entropy --min-size 3", "What pairs alone do not explain.");
  std::vector<std::string> paths;
  DependenceOptions options;
  bool no_quota = false;
  bool count_only = false;
  std::string data_path;
  ReadOptions read;
  JobOptions job_options;
  parser.positional("SOURCE", paths, "Data, - for standard input, or an index.");
  add_threshold_options(parser, options.threshold);
  add_data_option(parser, data_path);
  parser.flag("--count", count_only, "Print only the number of sets.");
  declare_test_options(parser, options, no_quota);
  add_input_options(parser, read);
  add_job_options(parser, job_options);
  parser.parse();
  options.quota = !no_quota;
  check_dependence_options(options);

  Job job(parser, job_options);
  const auto source = job.open_source(paths, read, data_path).source;
  Dependences result = find_dependences(*source, options, job.context());
  job.end_phase("test");
  job.add_stats(levels_text(result.stats, options.test));
  const Count listed = result.sets.size();
  if (options.top) job.show_all();
  if (count_only) {
    job.output().write(std::to_string(listed) + "\n");
  } else {
    job.frames(source->dictionary())(job.format() == Format::kTable
                                         ? for_people(std::move(result.sets), options)
                                         : std::move(result.sets));
  }
  job.end_phase("write");
  if (result.threshold_chosen)
    job.hint("no threshold was given, so this one was picked; -c or -s sets it");
  job.finish(describe_threshold(result.min_count, source->basket_count()) + "; " +
             count_of(result.found, "dependent set") + " of " + std::to_string(result.tested) +
             " tested" +
             (listed < result.found ? ", the top " + std::to_string(listed) + " listed" : ""));
}

const Command kDependence("dependence", "Find the sets whose items depend on each other.", run);

}  // namespace
}  // namespace tallyset::cli
