#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/search.hpp"
#include "tallyset/source.hpp"
#include "tallyset/types.hpp"

/// How every command picks a threshold when none is given. The rule counts work and reads no clock,
/// so the same baskets always get the same threshold.
namespace tallyset {

/// What a command can afford.
struct Budget {
  /// The sets that it works through.
  Count sets = 0;
  /// The threshold stays at or above this, or 1% of the baskets if that is less, because a finding
  /// in fewer baskets is an anecdote.
  Count evidence = 1;
};

namespace budgets {

/// The threshold that an error suggests: few enough sets to list in a blink.
inline constexpr Budget kSuggestion{.sets = 10'000};
inline constexpr Budget kSizes{.sets = 100'000};
/// The page runs a dozen searches, which take a second or so together.
inline constexpr Budget kReport{.sets = 100'000, .evidence = 10};
inline constexpr Budget kDependence{.sets = 50'000, .evidence = 2};
/// Pairs, which are counted once and mostly dismissed at a glance.
inline constexpr Budget kBundles{.sets = 2'000'000, .evidence = 3};
/// Few enough that the rules can be read.
inline constexpr Budget kRules{.sets = 5'000, .evidence = 5};
/// Nobody reads these rules one by one, and a rare item gets suggestions only if it is frequent.
inline constexpr Budget kRecommend{.sets = 50'000, .evidence = 5};

}  // namespace budgets

/// The search that a command is about to run.
struct Workload {
  Budget budget;
  /// The sets that the budget counts.
  Kind kind = Kind::kFrequent;
  std::size_t max_size = kUnlimited;
  /// The items that were asked for. The threshold never exceeds the count of one of them.
  std::vector<Item> wanted = {};
  std::vector<Item> without = {};
  /// Those of `set_aside_items`, if the command keeps them out of its larger sets.
  std::vector<Item> set_aside = {};
  /// For a command that does less than visit every such set. Says whether its real work at a
  /// threshold is within the budget, and the threshold then falls for as long as it is. The last
  /// call that says yes is at the threshold chosen.
  std::function<bool(Count min_count)> fits = {};
};

/// The items, rising, that multiply the frequent sets and tell nothing new in them: those in over
/// 90% of the baskets, and those that are in exactly the same baskets as an earlier item. Fourteen
/// of them can make 16,384 sets of each one. Under an automatic threshold a command tests them in
/// pairs at most. The items of `without` are ignored, and those of `wanted` are never set aside.
std::vector<Item> set_aside_items(const Source& source, ItemSpan wanted, ItemSpan without,
                                  Context& context);

/// The lowest threshold that choose_min_count could give.
Count lowest_min_count(const Source& source, const Workload& work);

/// A low threshold at which the work is within the budget. It is below the budget's evidence, or
/// leaves more work, only when a wanted item is that rare. It also keeps the pairs of frequent
/// items few enough to count.
Count choose_min_count(const Source& source, const Workload& work, Context& context);

/// The same for a command that works through pairs alone. It bounds their number without counting
/// them, and allows as many as the data has entries when that is above the budget. Where a few very
/// long baskets make that bound too loose, it judges from a sample of the items.
Count choose_pair_min_count(const Source& source, const Workload& work, Context& context);

}  // namespace tallyset
