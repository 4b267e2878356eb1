#include "analyses/rules/rule_plan.hpp"

#include <algorithm>
#include <string>

#include "analyses/chance/size_model.hpp"
#include "analyses/rules/gather.hpp"
#include "analyses/rules/item_patterns.hpp"
#include "base/text.hpp"
#include "baskets/items.hpp"
#include "search/ranking/pair_limits.hpp"
#include "tallyset/automatic_threshold.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"

namespace tallyset {
namespace rules {
namespace {

constexpr double kDefaultConfidence = 0.5;
constexpr double kDefaultAlpha = 0.05;
/// The search by head tries each subset of the required items.
constexpr std::size_t kMostRequiredByHead = 8;
/// The least share of the entries that a chosen threshold should leave to frequent items.
constexpr double kLeastShare = 0.1;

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
  plan.if_any = match_items(dictionary, options.if_any);
  plan.then_any = match_items(dictionary, options.then_any);
  for (const Item item : match_items(dictionary, options.without_any)) {
    if (!std::ranges::binary_search(plan.required, item)) plan.without.push_back(item);
  }
  sort_distinct(plan.without);
  if (plan.then_items.size() > options.max_then) {
    const std::string needed = std::to_string(plan.then_items.size());
    throw UsageError(compose("all {} {@then} items must be in one rule; add {}", needed,
                             option("max-then", needed)));
  }
}

void plan_pruning(const Source& source, const RuleOptions& options, RulePlan& plan,
                  Context& context) {
  const bool has_baskets = source.data() != nullptr;
  const Prune plain = options.negative ? Prune::kInsignificant : Prune::kRedundant;
  const Prune best = has_baskets ? Prune::kCovered : Prune::kInsignificant;
  plan.prune = options.prune.value_or(plan.threshold_chosen ? best : plain);
  check(has_baskets || plan.prune != Prune::kCovered,
        "{@prune=covered} needs the baskets; add them with {@data}, or use {@prune=insignificant}");
  check(!options.alpha || plan.is_tested(),
        "{@alpha} needs {@prune=insignificant} or {@prune=covered}");
  check(!options.chance || plan.is_tested(),
        "{@chance} needs {@prune=insignificant} or {@prune=covered}");
  plan.alpha = options.alpha.value_or(kDefaultAlpha);
  if (plan.is_tested()) plan.chance = resolve_chance(options.chance, source, context);
}

/// Settles the ranking, and which of the two searches suits the request.
void plan_search(const Source& source, const RuleOptions& options, RulePlan& plan) {
  plan.top = options.top.value_or(kUnlimited);
  plan.by = options.by;
  // Chi-squared grows with both lift and count. By lift alone, flukes at the threshold would lead.
  if (!plan.by && (plan.threshold_chosen || plan.prune == Prune::kCovered))
    plan.by = Measure::kChi2;
  if (!plan.by && (options.top || options.sort)) plan.by = Measure::kCount;
  if (source.data() == nullptr || plan.max_then > 1 || plan.prune == Prune::kDerivable ||
      plan.required.size() > kMostRequiredByHead)
    return;
  const bool has_bound = plan.by == Measure::kChi2 || plan.by == Measure::kFisherP ||
                         plan.by == Measure::kLeverage ||
                         (plan.by == Measure::kCount && plan.is_for_each_head());
  plan.bounded = options.top && has_bound && !plan.threshold_chosen && !options.count_all;
  plan.by_head = plan.bounded || !plan.if_any.empty() || !plan.then_any.empty() ||
                 (plan.threshold_chosen && !plan.required.empty());
}

/// Chooses the threshold, and the items that would multiply the work for nothing.
void plan_threshold(const Source& source, Count set_budget, RulePlan& plan, Context& context) {
  const std::span<const Count> counts = source.dictionary().counts();
  Workload work{.budget = {set_budget, budgets::kRules.evidence},
                .max_size = plan.max_size,
                .wanted = plan.required};
  // No rule that holds an item of every basket is tested, so such items cost the others nothing.
  for (Item item = 0; item < counts.size() && counts[item] == source.basket_count(); ++item) {
    if (plan.is_tested() && !std::ranges::binary_search(plan.required, item))
      plan.without.push_back(item);
  }
  sort_distinct(plan.without);
  plan.set_aside = set_aside_items(source, plan.required, plan.without, context);
  std::erase_if(plan.set_aside,
                [&](Item item) { return std::ranges::binary_search(plan.then_any, item); });
  work.without = plan.without;
  work.set_aside = plan.set_aside;
  // The search by head rations its longer rules itself, and can afford every item.
  if (plan.by_head) {
    for (const std::vector<Item>* const asked : {&plan.required, &plan.if_any, &plan.then_any}) {
      // A rule about a rare item may hold in only some of its baskets.
      if (!asked->empty())
        work.budget.evidence =
            std::clamp<Count>(counts[asked->back()] / 2, 1, work.budget.evidence);
    }
    plan.min_count = lowest_min_count(source, work);
    return;
  }
  for (const std::vector<Item>* const asked : {&plan.if_any, &plan.then_any}) {
    if (!asked->empty()) work.wanted.push_back(asked->back());
  }
  // Each negated item multiplies the sets by about the number of items.
  if (plan.max_negated > 0) work.budget.sets = work.budget.sets * 2 / 5;
  for (std::size_t negated = 2; negated <= plan.max_negated && work.budget.sets > 64; ++negated) {
    work.budget.sets /= 8;
  }
  if (!plan.required.empty() && plan.max_negated == 0) {
    work.fits = [&](Count min_count) {
      plan.min_count = min_count;
      return has_few_sets(source, plan, set_budget / 4, context);
    };
  }
  plan.min_count = choose_min_count(source, work, context);
  if (work.fits || plan.max_negated > 0 || frequent_share(source, plan.min_count) >= kLeastShare)
    return;
  // Single items have used up the budget, as in a table of many columns. Only larger sets make
  // rules, so the threshold falls for as long as those are few.
  work.fits = [&, highest = plan.min_count](Count min_count) {
    plan.min_count = min_count;
    return min_count == highest || has_few_larger_sets(source, plan, set_budget, context);
  };
  plan.min_count = choose_min_count(source, work, context);
}

}  // namespace

RulePlan plan_rules(const Source& source, const RuleOptions& options, Count set_budget,
                    Context& context) {
  check_ranges(options);
  if (options.negative) require_infrequent_counts(source, option("negative"));
  RulePlan plan;
  plan.min_confidence =
      options.min_confidence.value_or(options.then_any.empty() ? kDefaultConfidence : 0);
  plan.min_lift = options.min_lift.value_or(0);
  plan_items(source.dictionary(), options, plan);
  plan.max_then = options.max_then;
  plan.min_size = std::max<std::size_t>(options.min_size, 2);
  plan.max_size = options.max_size;
  plan.max_negated = options.negative ? options.max_negated.value_or(1) : 0;
  const std::optional<Count> min_count = resolve_threshold(options.threshold, source);
  plan.threshold_chosen = !min_count;
  plan.min_count = min_count.value_or(1);
  plan_pruning(source, options, plan, context);
  plan_search(source, options, plan);
  if (plan.threshold_chosen) plan_threshold(source, set_budget, plan, context);

  plan.measures = {Measure::kCount, Measure::kSupport, Measure::kConfidence, Measure::kLift};
  std::vector<Measure> wanted = options.measures;
  if (plan.by) wanted.push_back(*plan.by);
  for (const Measure measure : wanted) {
    if (std::ranges::count(plan.measures, measure) == 0) plan.measures.push_back(measure);
  }
  return plan;
}

}  // namespace rules

Message no_rules_hint(const Source& source, const RuleStats& stats, bool tunes_test) {
  const std::span<const Count> counts = source.dictionary().counts();
  if (counts.empty()) return "there are no items to form rules from";
  if (counts[0] < stats.min_count) {
    return "no item is frequent: the best is in " + std::to_string(counts[0]) + " of " +
           count_of(source.basket_count(), "basket") + "; lower the threshold";
  }
  if (stats.chance) {
    Message hint = "no rule beats chance";
    if (stats.min_confidence > 0) {
      hint += compose(" at a confidence of {} or more, which {@min-confidence} can lower",
                      format_number(stats.min_confidence));
    }
    if (tunes_test)
      return hint +
             compose("; {@prune=redundant}, without {@alpha} and {@chance}, lists the plain rules");
    return hint + "; to list the plain rules: " + rerun_with({{"prune", "redundant"}});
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
