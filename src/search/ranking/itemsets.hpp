#pragma once

#include <cstddef>
#include <cstdint>

#include "sets/item_table.hpp"
#include "tallyset/frame.hpp"
#include "tallyset/mine.hpp"

namespace tallyset {

/// An amount of sets and of their items, or a place in Itemsets.
struct Extent {
  std::size_t sets = 0;
  std::size_t items = 0;

  Extent& operator+=(const Extent& more) {
    sets += more.sets;
    items += more.items;
    return *this;
  }
  /// What Itemsets of this extent take.
  [[nodiscard]] std::size_t bytes(bool with_bounds) const {
    return sets * (sizeof(std::uint64_t) + sizeof(Count) + (with_bounds ? sizeof(Interval) : 0)) +
           items * sizeof(Item);
  }
};

/// What a batch expands to.
Extent extent_of(const SetBatch& batch);

void resize(Itemsets& sets, Extent extent, bool with_bounds);

/// Writes the batch's sets from `place` on, where there is room, with their items in label order.
/// Calls for different places may run concurrently.
void expand_batch(const SetBatch& batch, const Ranks& ranks, Itemsets& sets, Extent place);

/// Makes `sets` hold exactly the batch's sets.
void assign_batch(const SetBatch& batch, LabelRanks& ranks, Itemsets& sets);

/// The columns items, count and support, and lower and upper if `bounds`.
Frame sets_frame(Itemsets found, Count basket_count, bool bounds);

}  // namespace tallyset
