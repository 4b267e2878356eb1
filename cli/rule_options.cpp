#include "rule_options.hpp"

#include "base/text.hpp"
#include "mining_options.hpp"

namespace tallyset::cli {

void add_confidence_option(Parser& parser, std::optional<double>& confidence,
                           const char* fallback) {
  parser.option(
      "--min-confidence", "SHARE",
      [&confidence](const std::string& text) { confidence = parse_share(text); },
      std::string("How often a rule must be right, such as 0.8 or 80%. Default: ") + fallback +
          ".");
}

void add_rule_options(Parser& parser, RuleOptions& options) {
  parser.option("--min-lift", "RATIO", options.min_lift,
                "How many times likelier than usual a rule must make its right side.");
  parser.option("--max-size", "N", options.max_size, "At most N items on both sides together.");
  parser.option("--without", "ITEM", options.without,
                "Remove ITEM from the data first. Repeatable.");
  parser.option(
      "--prune", "MODE", [&options](const std::string& name) { options.prune = parse_prune(name); },
      "Which rules to drop: redundant (the default: no better than a shorter rule), insignificant "
      "(could be chance), derivable (follows from the counts of subsets) or none.");
  parser.option(
      "--alpha", "CHANCE", options.alpha,
      "With --prune insignificant, the accepted chance of even one false rule. Default: 0.05.");
  parser.repeated(
      "--measures", "NAMES",
      [&options](const std::string& names) {
        for (const Measure measure : parse_measures({names})) options.measures.push_back(measure);
      },
      "Columns to add, joined by commas: if_count, then_count, if_support, then_support, leverage, "
      "conviction, zhang, jaccard, certainty, kulczynski, chi2, fisher_p, fisher_two_sided, "
      "odds_ratio, mutual_information, or all.");
}

std::string note_rule_search(Job& job, const RuleStats& stats, const Source& source) {
  job.add_phases(stats.phases);
  job.add_stats(count_of(stats.found, "rule") + " drawn from " + count_of(stats.sets, "set") +
                "\n");
  std::string text = describe_threshold(stats.min_count, source.basket_count());
  if (stats.threshold_chosen) text += ", chosen since no -c or -s was given";
  if (stats.min_confidence > 0) text += "; min confidence " + format_number(stats.min_confidence);
  if (stats.found == 0) job.hint(no_rules_hint(source, stats).text());
  return text;
}

}  // namespace tallyset::cli
