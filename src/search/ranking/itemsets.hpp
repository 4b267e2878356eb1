#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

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

/// Sets as they were found, and the positions of those to give, in order.
struct OrderedSets {
  Itemsets sets;
  Buffer<std::uint32_t> positions;
};

/// What a batch expands to.
Extent extent_of(const SetBatch& batch);

void resize(Itemsets& sets, Extent extent, bool with_bounds);

/// Writes the batch's sets from `place` on, where there is room, with their items in label order.
/// Calls for different places may run concurrently.
void expand_batch(const SetBatch& batch, const Ranks& ranks, Itemsets& sets, Extent place);

/// Makes `sets` hold exactly the batch's sets.
void assign_batch(const SetBatch& batch, LabelRanks& ranks, Itemsets& sets);

/// The sets' positions by falling count, then rising size, then label order.
Buffer<std::uint32_t> sorted_positions(const Itemsets& sets, LabelRanks& ranks, Context& context);

/// The sets at `positions`, in that order.
Itemsets gather(const Itemsets& sets, std::span<const std::uint32_t> positions, Context& context);

/// Sends the sets at `positions` to `sink`, in that order.
void replay(const Itemsets& sets, std::span<const std::uint32_t> positions, Sink& sink,
            Context& context);

/// The columns items, count and support, and lower and upper if `bounds`.
Frame sets_frame(Itemsets found, Count basket_count, bool bounds);

}  // namespace tallyset
