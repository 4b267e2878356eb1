#include "base/text.hpp"
#include "command.hpp"
#include "input_options.hpp"
#include "job.hpp"
#include "mining_options.hpp"
#include "rule_options.hpp"

namespace tallyset::cli {
namespace {

void add_side_options(Parser& parser, RuleOptions& options) {
  parser.option("--if", "ITEM", options.if_items, "Only rules with ITEM on the left. Repeatable.");
  parser.option("--then", "ITEM", options.then_items,
                "Only rules with ITEM on the right. Repeatable.");
  parser.option("--with", "ITEM", options.with, "Only rules with ITEM on either side. Repeatable.");
  parser.option("--max-then", "N", options.max_then, "At most N items on the right. Default: 1.");
  parser.option("--min-size", "N", options.min_size, "At least N items on both sides together.");
  parser.flag("--negative", options.negative,
              "Let the sides hold absent items too. The default is then --prune insignificant.");
  parser.option("--max-negated", "N", options.max_negated,
                "At most N absent items in a rule. Default: 1.");
}

void add_order_options(Parser& parser, RuleOptions& options) {
  parser.option("--top", "K", options.top, "Only the K best rules, best first.");
  parser.option(
      "--by", "MEASURE", [&options](const std::string& name) { options.by = parse_measure(name); },
      "Rank by count (the default), confidence, lift or any of the --measures.");
  parser.flag("--sort", options.sort, "List every rule, best first.");
}

std::string describe_rules(const RuleStats& stats) {
  std::string text = count_of(stats.found, "rule");
  if (stats.listed < stats.found) text = "the top " + std::to_string(stats.listed) + " of " + text;
  if (stats.by && stats.found > 1) text.append(" by ").append(measure_name(*stats.by));
  if (stats.prune != Prune::kNone)
    text.append(", ").append(prune_name(stats.prune)).append(" ones left out");
  return text;
}

void run(Parser& parser) {
  std::vector<std::string> paths;
  std::string data_path;
  RuleOptions options;
  ReadOptions read;
  JobOptions job_options;
  bool count_only = false;
  parser.describe(
      "A rule says that baskets with the items under 'if' tend to hold those under 'then'. Its "
      "count is the baskets that hold both sides, its confidence is how often it is right, and "
      "its lift is how many times likelier than usual it makes 'then'. With no threshold, one is "
      "chosen and the rules are ranked by chi-squared, which weighs both lift and count.");
  parser.example("baskets.csv", "The strongest rules.");
  parser.example("baskets.csv -s 0.5% --then yogurt --min-confidence 30%", "What leads to yogurt.");
  parser.example("shop.tally --top 20 --by leverage", "The best 20, from an index.");
  parser.positional("SOURCE", paths, "Data files, - for standard input, or an index.");
  add_threshold_options(parser, options.threshold);
  add_confidence_option(parser, options.min_confidence, "0.5");
  add_side_options(parser, options);
  add_rule_options(parser, options);
  add_order_options(parser, options);
  parser.flag("--count", count_only, "Print only the number of rules.");
  add_data_option(parser, data_path);
  add_input_options(parser, read);
  add_job_options(parser, job_options);
  parser.parse();

  Job job(parser, job_options);
  const auto source = job.open_source(paths, read, data_path).source;
  if (options.top) job.show_all();
  const FrameSink out = count_only ? [](Frame&& /*rules*/) {} : job.frames(source->dictionary());
  const RuleStats stats = find_rules(*source, options, out, job.context());
  if (count_only) job.output().write(std::to_string(stats.listed) + "\n");
  if (stats.threshold_chosen && stats.found > 0 && stats.prune != Prune::kInsignificant) {
    job.hint("some of these may be chance; --prune insignificant keeps those that pass a test");
  }
  job.finish(note_rule_search(job, stats, *source) + "; " + describe_rules(stats));
}

const Command kRules("rules", "List association rules: if these items, then that one.", run);

}  // namespace
}  // namespace tallyset::cli
