#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "analyses/rules/measures.hpp"
#include "tallyset/rules.hpp"

namespace tallyset::rules {

/// A checked request with its defaults filled in. Its lists of items are rising.
struct RulePlan {
  Count min_count = 1;
  bool threshold_chosen = false;
  double min_confidence = 0;
  double min_lift = 0;
  std::vector<Item> if_items;
  std::vector<Item> then_items;
  /// Every item that a rule must hold, those two lists included.
  std::vector<Item> required;
  std::vector<Item> without;
  /// The only items that each side may hold. An empty list allows all.
  std::vector<Item> if_any;
  std::vector<Item> then_any;
  /// Under a chosen threshold, the items that appear only in rules of two.
  std::vector<Item> set_aside;
  std::size_t max_then = 1;
  std::size_t min_size = 2;
  std::size_t max_size = kUnlimited;
  /// 0 for positive rules only.
  std::size_t max_negated = 0;
  Prune prune = Prune::kRedundant;
  double alpha = 0;
  Chance chance = Chance::kIndependent;
  std::size_t top = kUnlimited;
  /// Nothing leaves the rules in the order of their sets: by size, then by label.
  std::optional<Measure> by;
  std::vector<Measure> measures;
  /// Whether search_by_head finds the rules, and whether it may skip those outside the top.
  bool by_head = false;
  bool bounded = false;

  [[nodiscard]] bool is_tested() const {
    return prune == Prune::kInsignificant || prune == Prune::kCovered;
  }
  [[nodiscard]] bool drops_redundant() const { return is_tested() || prune == Prune::kRedundant; }
  /// Whether `top` counts the rules of each head apart.
  [[nodiscard]] bool is_for_each_head() const { return !then_any.empty(); }

  [[nodiscard]] bool is_set_aside(Item item) const { return lists(set_aside, item); }
  [[nodiscard]] bool allows_in_body(Item item) const {
    return (if_any.empty() || lists(if_any, item)) && !lists(then_items, item) &&
           !lists(without, item);
  }
  [[nodiscard]] bool allows_in_head(Item item) const {
    return (then_any.empty() || lists(then_any, item)) && !lists(if_items, item) &&
           !lists(without, item) && (then_items.size() < max_then || lists(then_items, item));
  }

  /// Whether a rule has the confidence and the lift that were asked for.
  [[nodiscard]] bool is_strong_enough(const Margins& margins) const {
    return margins.both / margins.body >= min_confidence &&
           (min_lift == 0 || measure_value(Measure::kLift, margins) >= min_lift);
  }

 private:
  static bool lists(ItemSpan items, Item item) { return std::ranges::binary_search(items, item); }
};

/// Without a threshold on data, it chooses one that leaves about `set_budget` sets.
RulePlan plan_rules(const Source& source, const RuleOptions& options, Count set_budget,
                    Context& context);

}  // namespace tallyset::rules
