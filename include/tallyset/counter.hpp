#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "tallyset/context.hpp"
#include "tallyset/search.hpp"
#include "tallyset/types.hpp"

namespace tallyset {

/// Pairs of items with their supports. List i of `partners` holds, in falling order, the items
/// below i that pair with it; `counts` runs parallel to `partners.items`.
struct PairCounts {
  ItemLists partners;
  Buffer<Count> counts;
};

/// Candidates of one size, three or more. Group g stands for its prefix with each of
/// extensions[offsets[g], offsets[g + 1]) in turn. Items fall within a candidate, so the rarest
/// is first, and candidates come in falling lexicographic order.
struct CandidateBatch {
  std::size_t prefix_size = 0;
  /// `prefix_size` items for each group.
  ItemSpan prefixes;
  std::span<const std::uint32_t> offsets;
  ItemSpan extensions;
};

/// What the level-wise search needs from data. Supports add over partitions, so a cluster can
/// stand behind it as well as one machine.
class Counter {
 public:
  virtual ~Counter() = default;

  /// The pairs among the first `item_count` items whose support is at least `min_count` (1 or
  /// more). Called once, before any call of count.
  virtual PairCounts count_pairs(std::size_t item_count, Count min_count) = 0;

  /// Writes each candidate's support. Calls with different `worker` numbers, which stay below the
  /// context's threads, run concurrently. A counter that knows only that a candidate is
  /// infrequent may write any number below the threshold, unless the search lists such sets.
  virtual void count(const CandidateBatch& batch, std::span<Count> supports, unsigned worker) = 0;

  /// 0 for a counter in this process. A counter for which each call is costly gives the number of
  /// candidates it wants in a call, and is then called only on the thread that began the search.
  [[nodiscard]] virtual std::size_t remote_batch_size() const { return 0; }

  /// Whether counting a set whose first item is `first` costs less than looking up its subsets.
  /// The search then counts before it prunes.
  [[nodiscard]] virtual bool is_cheap(Item /*first*/) const { return false; }
};

/// A counter over `baskets`, whose items are below `item_count` or else ignored. Its `count` works
/// with or without an earlier count_pairs. The baskets and the context must outlive it.
std::unique_ptr<Counter> make_counter(const Baskets& baskets, std::size_t item_count,
                                      Context& context);

/// The level-wise search, for Kind::kNdi and Kind::kFree. `item_counts` are a Dictionary's.
SearchStats search_levels(std::span<const Count> item_counts, Count basket_count, Counter& counter,
                          const SearchOptions& options, Sink& sink, Context& context);

struct TableSearchOptions {
  Count min_count = 1;
  std::size_t max_size = kUnlimited;
  /// Skips a set whose upper bound exceeds its lower bound by less than this, and its supersets,
  /// since the width never grows with the set. At least 1.
  Count min_width = 1;
  /// Also visits the infrequent sets whose strict subsets are all frequent.
  bool infrequent_border = false;
  std::vector<Item> without;
};

/// Receives a set, its contingency table and its bounds. Bit j of a cell's position says that
/// items[j] is absent. Calls come in any order, concurrently for different workers.
using TableVisitor = std::function<void(ItemSpan items, std::span<const Count> cells,
                                        Interval bounds, unsigned worker)>;

/// Runs the level-wise search for non-derivable sets and shows the table of each that has two or
/// more items.
SearchStats search_tables(std::span<const Count> item_counts, Count basket_count, Counter& counter,
                          const TableSearchOptions& options, const TableVisitor& visit,
                          Context& context);

}  // namespace tallyset
