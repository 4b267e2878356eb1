#include "commands/rule_search.hpp"

#include <string>

#include "base/text.hpp"
#include "commands/shared_options.hpp"

namespace tallyset {

void add_rule_options(OptionTable& table, RuleOptions& options, bool* by_value) {
  add_threshold_options(table, options.threshold);
  add_share_option(table, "min-confidence", options.min_confidence,
                   "How often a rule must be right, such as 0.8 or 80%. Default: 0.5 for rules, "
                   "but no floor when any of several heads will do, nor for recommend.");
  table.add("min-lift", "RATIO", options.min_lift,
            "How many times likelier than usual a rule must make its right side.");
  table.add("then", "ITEM", options.then_items, "Only rules with this item on the right.");
  table.add("max-size", "N", options.max_size, "At most N items on both sides together.");
  add_without_option(table, options.without);
  table
      .add("prune", "MODE", options.prune, parse_prune,
           "Which rules to drop: redundant (no better than a shorter rule), insignificant (those "
           "too, and those with an item that could be chance), covered (those too, and those about "
           "baskets that better rules cover), derivable (follows from the counts of subsets) or "
           "none. Default: redundant, but covered for rules with no threshold.")
      .one_of("redundant insignificant covered derivable none");
  add_share_option(table, "alpha", options.alpha,
                   "For tested rules, the accepted chance of even one false rule. Default: 0.05.");
  add_chance_option(table, options.chance);
  table
      .add_row("by", "MEASURE",
               "Rank by count, confidence, lift, any of the {@measures}, or value with {@value}. "
               "Default: "
               "chi2 with no threshold, and otherwise count.")
      .take = [&options, by_value](const std::string& name) {
    if (by_value != nullptr && name == "value") {
      *by_value = true;
    } else {
      options.by = parse_measure(name);
    }
  };
  table
      .add_row("measures", "NAMES",
               "Columns to add, joined by commas: if_count, then_count, if_support, then_support, "
               "leverage, conviction, zhang, jaccard, certainty, kulczynski, chi2, fisher_p, "
               "fisher_two_sided, odds_ratio, mutual_information, or all.")
      .repeat()
      .take = [&options](const std::string& names) {
    for (const Measure measure : parse_measures({names})) options.measures.push_back(measure);
  };
}

Message note_rule_search(CommandRun& run, const RuleStats& stats) {
  run.add_stats({.phases = stats.phases});
  run.add_stats_text(count_of(stats.found, "rule") + " drawn from " + count_of(stats.sets, "set") +
                     "\n");
  run.fact("min_confidence", stats.min_confidence);
  run.fact("prune", Message(prune_name(stats.prune)));
  run.fact("found", stats.found);
  run.fact("found_all", stats.found_all);
  if (stats.found == 0) {
    const bool tunes_test = run.given("alpha") || run.given("chance");
    run.explain_empty_result(no_rules_hint(run.source(), stats, tunes_test));
  }
  Message text =
      run.note_threshold(stats.min_count, run.source().basket_count(), stats.threshold_chosen);
  if (stats.highest_min_count > stats.min_count) {
    text += compose(", and up to {} for longer rules", stats.highest_min_count);
  }
  if (stats.min_confidence > 0) text += "; min confidence " + format_number(stats.min_confidence);
  return text;
}

}  // namespace tallyset
