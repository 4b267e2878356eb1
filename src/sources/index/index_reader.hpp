#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "sources/index/rewriter.hpp"
#include "sources/index/stored_sets.hpp"
#include "sources/index/subset_supports.hpp"
#include "tallyset/source.hpp"
#include "theory/interval_cells.hpp"
#include "theory/shallow_cells.hpp"

namespace tallyset {

/// Up to this many items, an answer that is not exact gets the bounds of all 3^k conjunctions.
inline constexpr std::size_t kMostTightlyBoundedItems = 10;

/// From cells whose positions mark the present ones of `sorted` to a table whose positions mark the
/// absent ones of `items`, which are the same in another order.
template <typename Cell>
std::vector<Cell> as_table(std::span<const Cell> cells, ItemSpan sorted, ItemSpan items) {
  // Counting up flips the items up to the lowest bit that is set.
  std::vector<std::size_t> flips;
  for (const Item item : items) {
    const std::size_t bit = std::size_t{1} << (std::ranges::find(sorted, item) - sorted.begin());
    flips.push_back(flips.empty() ? bit : flips.back() ^ bit);
  }
  const std::size_t all = cells.size() - 1;
  std::vector<Cell> table(cells.size(), cells[all]);
  for (std::size_t position = 1, present = all; position <= all; ++position) {
    present ^= flips[std::countr_zero(position)];
    table[position] = cells[present];
  }
  return table;
}

class IndexReader final : public SupportReader {
 public:
  IndexReader(const StoredSets& sets, Context& context)
      : sets_(&sets),
        context_(&context),
        rewriter_(sets, context),
        subsets_(sets, rewriter_, context) {}
  IndexReader(const IndexReader&) = delete;
  IndexReader& operator=(const IndexReader&) = delete;
  ~IndexReader() override = default;

  Interval support(ItemSpan items) override;
  std::vector<Interval> table(ItemSpan items) override;
  Interval bounds(ItemSpan items, std::size_t depth) override;

  /// As support, for items that fall, and with no effort to narrow an interval.
  Interval rough_support(ItemSpan items);

  /// As SubsetSupports::of.
  std::span<const Interval> subset_supports(ItemSpan items) {
    rewriter_.trim();
    return subsets_.of(items);
  }

  /// For at most kMostTightlyBoundedItems that fall. `supports` are theirs, if at hand. Valid until
  /// a call with other items.
  const ConjunctionBounds& conjunctions(ItemSpan items, std::span<const Interval> supports = {});

  [[nodiscard]] Rewriter& rewriter() { return rewriter_; }

 private:
  /// A sum, as a range of `terms_`.
  struct SumRange {
    std::size_t begin = 0;
    std::size_t end = 0;
  };
  class DerivedTrie;

  ItemSpan falling(ItemSpan items);
  /// Narrows the pairs in `supports_` that the way of reading settles.
  void settle_tied_pairs(ItemSpan items);

  const StoredSets* sets_;
  Context* context_;
  Rewriter rewriter_;
  SubsetSupports subsets_;
  ConjunctionBounds conjunctions_;
  /// The items that `conjunctions_` are about.
  std::vector<Item> conjoined_;
  std::vector<Interval> supports_;
  ShallowCells<SumRange> cells_;
  std::vector<Item> sorted_;
  Sum sum_;
  Sum terms_;
};

}  // namespace tallyset
