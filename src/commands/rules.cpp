#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analyses/chance/nearer.hpp"
#include "base/frames.hpp"
#include "base/text.hpp"
#include "commands/checking.hpp"
#include "commands/rule_search.hpp"
#include "commands/shared_options.hpp"
#include "tallyset/value.hpp"

namespace tallyset {
namespace {

std::string describe_rules(const RuleStats& stats, bool by_value, bool for_each_head) {
  std::string text = count_of(stats.found, "rule");
  if (!stats.found_all) text = "the top " + text;
  if (stats.listed < stats.found) text = "the top " + std::to_string(stats.listed) + " of " + text;
  if (by_value && stats.found > 1) {
    text += " by value";
  } else if (stats.by && stats.found > 1) {
    text.append(" by ").append(measure_name(*stats.by));
  }
  if (for_each_head && (!stats.found_all || stats.listed < stats.found))
    text += ", taken head by head";
  if (stats.prune == Prune::kCovered) return text + ", insignificant and covered ones left out";
  if (stats.prune != Prune::kNone) {
    text.append(", ").append(prune_name(stats.prune)).append(" ones left out");
  }
  return text;
}

void add_hints(CommandRun& run, const RuleStats& stats) {
  if (stats.dropped_confidence_floor && stats.found > 0) {
    run.hint(compose(
        "no rule that beats chance is right half of the time, so these have no {@min-confidence}"));
  }
  if (stats.heads_without_rules > 0 && stats.found > 0) {
    run.hint(compose("{} of {@then-any} got no rule", count_of(stats.heads_without_rules, "item")));
  }
  if (stats.only_by_size > 0) {
    run.hint(compose("only basket size explains {}; {@chance=independent} lets those through",
                     count_of(stats.only_by_size, "more rule")));
  }
  if (stats.set_aside > 0 && stats.found > 0) {
    run.hint(
        compose("items that are in nearly every basket or copy another item ({} here) are in rules "
                "of two items only; {@min-count} puts them in longer rules too",
                stats.set_aside));
  }
  if (stats.threshold_chosen && stats.found > 0 && !stats.chance) {
    run.hint(compose(
        "some of these may be chance; {@prune=insignificant} keeps those that pass a test"));
  }
}

/// Puts what chance would give beside the count of tested rules, in place of the support. Their
/// ratio is the lift, unless basket size raises what is expected.
void explain_for_people(Frame& rules) {
  std::vector<Column>& columns = rules.columns;
  const auto place_of = [&](std::string_view name) {
    return std::ranges::find(columns, name, &Column::name);
  };
  if (rules.find("expected") == nullptr) return;
  keep_nearer_expectation(rules);
  Buffer<double> expected = rules.get<Buffer<double>>("expected");
  if (rules.find("expected_for_size") != nullptr) {
    Buffer<double> ratios(expected.size());
    for (std::size_t row = 0; row < expected.size(); ++row) {
      ratios[row] = static_cast<double>(rules.get<Buffer<Count>>("count")[row]) / expected[row];
    }
    columns.erase(place_of("expected_for_size"));
    columns.insert(place_of("confidence"), {"ratio", std::move(ratios)});
  }
  columns.erase(place_of("expected"));
  *place_of("support") = {"expected", std::move(expected)};
}

Frame first_of_each_head(const Frame& rules, std::size_t most) {
  std::map<std::pair<std::vector<Item>, std::vector<Item>>, std::size_t> seen;
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < rules.size(); ++row) {
    const auto items = [&](std::string_view side) {
      const ItemSpan list = rules.get<ItemLists>(side)[row];
      return std::vector<Item>(list.begin(), list.end());
    };
    if (++seen[{items("then"), items("then_not")}] <= most) rows.push_back(row);
  }
  return pick_rows(rules, rows);
}

/// Value has no bound that would prune the search, so every rule is valued and the best are kept.
RuleStats find_rules_by_value(const Source& source, RuleOptions options, const FrameSink& sink,
                              Context& context) {
  require_values(source);
  const std::size_t top = options.top.value_or(kUnlimited);
  if (top > 0) options.top.reset();  // find_rules refuses 0.
  const bool for_each_head = !options.then_any.empty();
  ValueRanking ranking(for_each_head ? kUnlimited : top, context);
  RuleStats stats = find_rules(source, options,
                               with_values(
                                   source, [&](Frame&& rules) { ranking.add(rules); }, context),
                               context);
  Frame best = for_each_head ? first_of_each_head(ranking.take(), top) : ranking.take();
  stats.listed = best.size();
  sink(std::move(best));
  return stats;
}

class RulesCommand final : public Command {
 public:
  void declare(Description& description) override {
    description.paragraphs = {
        "A rule says that baskets with the items under 'if' tend to hold those under 'then'. Its "
        "count is the baskets that hold both sides, its confidence is how often it is right, and "
        "its lift is how many times likelier than usual it makes 'then'.",
        "With no threshold, it lists few rules, ranked by chi-squared: those that beat chance and "
        "tell of baskets that no better rule covers. With a threshold, it lists every rule that is "
        "better than its shorter forms."};
    description.examples = {
        {"baskets.csv", "The strongest rules."},
        {"baskets.csv -s 0.5% --then yogurt --min-confidence 30%", "What leads to yogurt."},
        {"orders.csv --tag country --then-any 'country=*' --top 3",
         "What sets each country apart."},
        {"baskets.csv -c 1 --top 100 --by fisher_p", "The 100 surest rules, however rare."},
        {"shop.tally --top 20 --by leverage", "The best 20, from an index."}};
    add_source(description);
    OptionTable& table = description.options;
    add_rule_options(table, options_, &by_value_);
    table.add("if", "ITEM", options_.if_items, "Only rules with this item on the left.");
    table.add("with", "ITEM", options_.with, "Only rules with this item on either side.");
    table
        .add("if-any", "PATTERN", options_.if_any,
             "Only items that match may be on the left. A * stands for any text.")
        .as(ValueType::kLabel);
    table
        .add("then-any", "PATTERN", options_.then_any,
             "The same on the right, as in 'class=*'. {@top} is then for each head.")
        .as(ValueType::kLabel);
    table.add("without-any", "PATTERN", options_.without_any, "Leave out the items that match.")
        .as(ValueType::kLabel);
    table.add("max-then", "N", options_.max_then, "At most N items on the right. Default: 1.");
    table.add("min-size", "N", options_.min_size, "At least N items on both sides together.");
    table.flag("negative", options_.negative,
               "Let the sides hold absent items too. Rules are then tested by default.");
    table.add("max-negated", "N", options_.max_negated,
              "At most N absent items in a rule. Default: 1.");
    table.add("top", "K", options_.top, "Only the K best rules, best first.");
    table.flag("sort", options_.sort, "List every rule, best first.");
    table.flag("count", count_, "Give only the number of rules.");
    checking_.declare(table);
  }

  void check(const OptionTable& /*options*/) override { check_threshold(options_.threshold); }

  void run(CommandRun& run) override {
    checking_.begin(run);
    const FrameSink records =
        count_ ? [](Frame&& /*rules*/) {} : run.records(options_.top.has_value());
    const auto send = [&](Frame&& rules) {
      checking_.add_columns(rules);
      if (run.for_people()) explain_for_people(rules);
      records(std::move(rules));
    };
    const Source& source = run.source();
    const RuleStats stats =
        by_value_
            ? find_rules_by_value(source, options_, send, run.context())
            : find_rules(source, options_, with_values(source, send, run.context()), run.context());
    if (count_) run.write_count(std::to_string(stats.listed));
    run.found(note_rule_search(run, stats) + "; " +
              describe_rules(stats, by_value_, !options_.then_any.empty()) + checking_.finish(run));
    add_hints(run, stats);
  }

 private:
  RuleOptions options_;
  Checking checking_{input};
  bool by_value_ = false;
  bool count_ = false;
};

}  // namespace

std::unique_ptr<Command> rules_command() { return std::make_unique<RulesCommand>(); }

}  // namespace tallyset
