#include "base/text.hpp"
#include "commands/rule_search.hpp"
#include "commands/shared_options.hpp"

namespace tallyset {
namespace {

std::string describe_rules(const RuleStats& stats) {
  std::string text = count_of(stats.found, "rule");
  if (stats.listed < stats.found) text = "the top " + std::to_string(stats.listed) + " of " + text;
  if (stats.by && stats.found > 1) text.append(" by ").append(measure_name(*stats.by));
  if (stats.prune != Prune::kNone) {
    text.append(", ").append(prune_name(stats.prune)).append(" ones left out");
  }
  return text;
}

class RulesCommand final : public Command {
 public:
  void declare(Description& description) override {
    description.paragraphs = {
        "A rule says that baskets with the items under 'if' tend to hold those under 'then'. Its "
        "count is the baskets that hold both sides, its confidence is how often it is right, and "
        "its lift is how many times likelier than usual it makes 'then'. With no threshold, one is "
        "chosen and the rules are ranked by chi-squared, which weighs both lift and count."};
    description.examples = {
        {"baskets.csv", "The strongest rules."},
        {"baskets.csv -s 0.5% --then yogurt --min-confidence 30%", "What leads to yogurt."},
        {"shop.tally --top 20 --by leverage", "The best 20, from an index."}};
    add_source(description);
    OptionTable& table = description.options;
    add_rule_options(table, options_);
    table.add("if", "ITEM", options_.if_items, "Only rules with this item on the left.");
    table.add("with", "ITEM", options_.with, "Only rules with this item on either side.");
    table.add("max-then", "N", options_.max_then, "At most N items on the right. Default: 1.");
    table.add("min-size", "N", options_.min_size, "At least N items on both sides together.");
    table.flag("negative", options_.negative,
               "Let the sides hold absent items too. The default is then {@prune=insignificant}.");
    table.add("max-negated", "N", options_.max_negated,
              "At most N absent items in a rule. Default: 1.");
    table.add("top", "K", options_.top, "Only the K best rules, best first.");
    table.flag("sort", options_.sort, "List every rule, best first.");
    table.flag("count", count_, "Give only the number of rules.");
  }

  void check(const OptionTable& /*options*/) override { check_threshold(options_.threshold); }

  void run(Run& run) override {
    const FrameSink out = count_ ? [](Frame&& /*rules*/) {} : run.records(options_.top.has_value());
    const RuleStats stats = find_rules(run.source(), options_, out, run.context());
    if (count_) run.write_count(std::to_string(stats.listed));
    if (stats.threshold_chosen && stats.found > 0 && stats.prune != Prune::kInsignificant) {
      run.hint(compose(
          "some of these may be chance; {@prune=insignificant} keeps those that pass a test"));
    }
    run.found(note_rule_search(run, stats) + "; " + describe_rules(stats));
  }

 private:
  RuleOptions options_;
  bool count_ = false;
};

}  // namespace

Message note_rule_search(Run& run, const RuleStats& stats) {
  run.add_stats({.phases = stats.phases});
  run.add_stats_text(count_of(stats.found, "rule") + " drawn from " + count_of(stats.sets, "set") +
                     "\n");
  run.fact("min_confidence", stats.min_confidence);
  run.fact("prune", Message(prune_name(stats.prune)));
  run.fact("found", stats.found);
  if (stats.found == 0) run.explain_empty_result(no_rules_hint(run.source(), stats));
  Message text =
      run.note_threshold(stats.min_count, run.source().basket_count(), stats.threshold_chosen);
  if (stats.min_confidence > 0) text += "; min confidence " + format_number(stats.min_confidence);
  return text;
}

std::unique_ptr<Command> rules_command() { return std::make_unique<RulesCommand>(); }

}  // namespace tallyset
