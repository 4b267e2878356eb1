#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include "tallyset/dependence.hpp"

namespace tallyset {

inline constexpr Count kAnyNumberOfSets = std::numeric_limits<Count>::max();

/// One search for dependent sets, with the threshold resolved.
struct DependencePlan {
  Count min_count = 1;
  std::size_t max_size = kUnlimited;
  Chance chance = Chance::kIndependent;
  bool border = false;
  /// Each of these lists is rising. The first two take no part, but the
  /// correction allows for those that are `out_of_reach`. The last are tested in pairs only.
  std::vector<Item> without = {};
  std::vector<Item> out_of_reach = {};
  std::vector<Item> pairs_only = {};
  /// The search stops with OverBudget at this many frequent sets.
  Count most_sets = kAnyNumberOfSets;
};

struct OverBudget {
  /// The size of the sets that were being tested.
  std::size_t size;
};

/// Fills in all of the result but what describes how the plan was chosen.
Dependences run_plan(const Source& source, const DependenceOptions& options,
                     const DependencePlan& plan, Context& context);

/// The threshold of the entropy test, less an allowance for rounding.
double least_dependence(const DependenceOptions& options);

}  // namespace tallyset
