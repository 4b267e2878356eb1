#pragma once

#include <optional>
#include <vector>

#include "tallyset/rules.hpp"

namespace tallyset::rules {

/// A checked request with its defaults filled in.
struct RulePlan {
  Count min_count = 1;
  bool threshold_chosen = false;
  double min_confidence = 0;
  double min_lift = 0;
  std::vector<Item> if_items;
  std::vector<Item> then_items;
  /// Every item that a rule must hold, those two lists included; rising.
  std::vector<Item> required;
  std::vector<Item> without;
  std::size_t max_then = 1;
  std::size_t min_size = 2;
  std::size_t max_size = kUnlimited;
  /// 0 for positive rules only.
  std::size_t max_negated = 0;
  Prune prune = Prune::kRedundant;
  double alpha = 0;
  std::size_t top = kUnlimited;
  /// Nothing leaves the rules in the order of their sets: by size, then by label.
  std::optional<Measure> by;
  std::vector<Measure> measures;
};

/// Without a threshold on data, it chooses one that leaves about `set_budget` sets.
RulePlan plan_rules(const Source& source, const RuleOptions& options, Count set_budget,
                    Context& context);

RuleStats run_plan(const Source& source, const RulePlan& plan, const FrameSink& sink,
                   Context& context);

}  // namespace tallyset::rules
