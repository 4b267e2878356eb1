#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/counter.hpp"
#include "tallyset/search.hpp"

namespace tallyset {

struct WalkOptions {
  Count min_count = 1;
  std::size_t max_size = kUnlimited;
  /// Also visits the infrequent sets whose strict subsets were all extended.
  bool infrequent_border = false;
  /// With the border: whether to visit a pair that no basket holds, given its items' counts. Once
  /// it says no it must say so for rarer items too, which keeps sparse data from costing the
  /// square of its items.
  std::function<bool(Count, Count)> visits_empty_pair = [](Count, Count) { return true; };
  std::vector<Item> without;
};

/// Receives a set in falling order and the supports of its subsets, which it may overwrite: bit j
/// of a position says that items[j] is left out. Says whether to extend the set. Calls come in any
/// order, concurrently for different workers.
using WalkVisitor = std::function<bool(ItemSpan items, std::span<Count> supports, unsigned worker)>;

/// Visits, level by level, each frequent set of two or more items whose strict subsets were all
/// extended. Unlike search_tables it reaches derivable sets, and the visitor decides where it ends.
SearchStats walk_sets(std::span<const Count> item_counts, Count basket_count, Counter& counter,
                      const WalkOptions& options, const WalkVisitor& visit, Context& context);

}  // namespace tallyset
