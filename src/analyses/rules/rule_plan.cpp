#include "analyses/rules/rule_plan.hpp"

#include <algorithm>
#include <string>

#include "analyses/rules/gather.hpp"
#include "base/text.hpp"
#include "baskets/items.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"

namespace tallyset {
namespace rules {
namespace {

constexpr double kDefaultConfidence = 0.5;
constexpr double kDefaultAlpha = 0.05;

void check(bool holds, const char* pattern) {
  if (!holds) throw UsageError(compose(pattern));
}

void check_ranges(const RuleOptions& options) {
  const double confidence = options.min_confidence.value_or(0);
  check(confidence >= 0 && confidence <= 1,
        "{@min-confidence} is a share from 0 to 1, such as 0.8 or 80%");
  check(options.min_lift.value_or(0) >= 0, "{@min-lift} is a ratio of 0 or more, such as 1.5");
  const double alpha = options.alpha.value_or(kDefaultAlpha);
  check(alpha > 0 && alpha < 1, "{@alpha} is a chance between 0 and 1, such as 0.05");
  check(options.max_then >= 1, "{@max-then} must be at least 1");
  check(options.max_size >= 2, "{@max-size} counts both sides of a rule, so it must be at least 2");
  check(options.min_size <= options.max_size, "{@min-size} is above {@max-size}");
  check(options.top.value_or(1) >= 1, "{@top} must be at least 1");
  check(options.negative || !options.max_negated, "{@max-negated} needs {@negative}");
  check(options.max_negated.value_or(1) >= 1, "{@max-negated} must be at least 1");
}

void check_disjoint(const Dictionary& dictionary, ItemSpan first, ItemSpan second,
                    const char* complaint) {
  const auto shared = std::ranges::find_first_of(first, second);
  if (shared != first.end()) {
    throw UsageError(quote(dictionary.label(*shared)) + " " + compose(complaint));
  }
}

void plan_items(const Dictionary& dictionary, const RuleOptions& options, RulePlan& plan) {
  plan.if_items = find_items(dictionary, options.if_items);
  plan.then_items = find_items(dictionary, options.then_items);
  plan.without = find_items(dictionary, options.without);
  plan.required = find_items(dictionary, options.with);
  plan.required.insert(plan.required.end(), plan.if_items.begin(), plan.if_items.end());
  plan.required.insert(plan.required.end(), plan.then_items.begin(), plan.then_items.end());
  sort_distinct(plan.required);
  check_disjoint(dictionary, plan.if_items, plan.then_items,
                 "is given to both {@if} and {@then}, and the sides of a rule share no item");
  check_disjoint(dictionary, plan.required, plan.without,
                 "is both required and left out by {@without}");
  if (plan.then_items.size() > options.max_then) {
    const std::string needed = std::to_string(plan.then_items.size());
    throw UsageError(compose("all {} {@then} items must be in one rule; add {}", needed,
                             option("max-then", needed)));
  }
}

/// Rules about a rare item need a lower threshold than the data at large can bear, so it is halved
/// while the sets that hold the required items stay within the budget.
Count choose_min_count(const Source& source, RulePlan plan, Count set_budget, Context& context) {
  // Each negated item multiplies the sets by about the number of items.
  if (plan.max_negated > 0) set_budget = set_budget * 2 / 5;
  for (std::size_t negated = 2; negated <= plan.max_negated && set_budget > 64; ++negated) {
    set_budget /= 8;
  }
  // A rule seen in fewer than five baskets is an anecdote, unless the data is tiny.
  const Count floor = std::clamp<Count>(source.basket_count() / 100, 1, 5);
  Count chosen = std::max(floor, suggest_min_count(source, set_budget, context));
  // When many items tie, the budget can fall between all of them and none, which gives no rule.
  if (plan.max_negated == 0 && source.dictionary().frequent_size(chosen) < 2) {
    chosen = std::max(floor, suggest_min_count(source, set_budget * 20, context));
  }
  while (!plan.required.empty() && plan.max_negated == 0 && chosen > floor) {
    plan.min_count = std::max(floor, chosen / 2);
    if (!has_few_sets(source, plan, set_budget / 4, context)) break;
    chosen = plan.min_count;
  }
  return chosen;
}

}  // namespace

RulePlan plan_rules(const Source& source, const RuleOptions& options, Count set_budget,
                    Context& context) {
  check_ranges(options);
  if (options.negative) require_infrequent_counts(source, option("negative"));
  RulePlan plan;
  plan.min_confidence = options.min_confidence.value_or(kDefaultConfidence);
  plan.min_lift = options.min_lift.value_or(0);
  plan_items(source.dictionary(), options, plan);
  plan.max_then = options.max_then;
  plan.min_size = std::max<std::size_t>(options.min_size, 2);
  plan.max_size = options.max_size;
  plan.max_negated = options.negative ? options.max_negated.value_or(1) : 0;
  plan.prune = options.prune.value_or(options.negative ? Prune::kInsignificant : Prune::kRedundant);
  check(!options.alpha || plan.prune == Prune::kInsignificant,
        "{@alpha} needs {@prune=insignificant}");
  plan.alpha = options.alpha.value_or(kDefaultAlpha);
  plan.top = options.top.value_or(kUnlimited);

  const std::optional<Count> min_count = resolve_threshold(options.threshold, source);
  plan.threshold_chosen = !min_count;
  plan.min_count = min_count ? *min_count : choose_min_count(source, plan, set_budget, context);

  plan.by = options.by;
  if (!plan.by && (options.top || options.sort)) plan.by = Measure::kCount;
  // Chi-squared grows with both lift and count. By lift alone, flukes at the threshold would lead.
  if (!plan.by && plan.threshold_chosen) plan.by = Measure::kChi2;
  plan.measures = {Measure::kCount, Measure::kSupport, Measure::kConfidence, Measure::kLift};
  std::vector<Measure> wanted = options.measures;
  if (plan.by) wanted.push_back(*plan.by);
  for (const Measure measure : wanted) {
    if (std::ranges::count(plan.measures, measure) == 0) plan.measures.push_back(measure);
  }
  return plan;
}

}  // namespace rules

Message no_rules_hint(const Source& source, const RuleStats& stats) {
  const std::span<const Count> counts = source.dictionary().counts();
  if (counts.empty()) return "there are no items to form rules from";
  if (counts[0] < stats.min_count) {
    return "no item is frequent: the best is in " + std::to_string(counts[0]) + " of " +
           count_of(source.basket_count(), "basket") + "; lower the threshold";
  }
  std::vector<const char*> remedies;
  if (stats.min_confidence > 0) remedies.emplace_back("a lower {@min-confidence}");
  if (stats.min_count > std::max<Count>(1, source.stored_min_count()))
    remedies.emplace_back("a lower threshold");
  if (stats.prune != Prune::kNone) remedies.emplace_back("{@prune=none}");
  Message hint = "no rule meets the request";
  for (const char* remedy : remedies)
    hint += (remedy == remedies[0] ? "; try " : ", or ") + compose(remedy);
  return hint;
}

}  // namespace tallyset
