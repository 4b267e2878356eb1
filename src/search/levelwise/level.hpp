#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

#include "base/buffers.hpp"
#include "kernels/lattice.hpp"
#include "tallyset/types.hpp"

namespace tallyset {

using kernels::Positions;

/// The frequent l-free sets of one size, as a level of a trie. A set's items fall, so its parent
/// lacks its commonest item. Siblings are adjacent and their items fall too. Threads claim
/// positions in slabs, so there are gaps, and only `runs` gives the order of the sets.
template <typename Cell>
struct Level {
  std::size_t size = 0;
  Buffer<Item> items;
  Buffer<std::uint32_t> parents;
  Buffer<Cell> supports;
  /// In the next level.
  Buffer<Positions> children;
  /// A bit for each child whose item is below kMaskedItems.
  Buffer<std::uint64_t> child_masks;
  /// For each set and each of its items but the last, the position in the level before of the set
  /// without that item.
  Buffer<std::uint32_t> subsets;
  /// The part of each set's table that its supersets read. Empty when memory was short.
  Buffer<Cell> tables;
  /// Each is one task for building the next level.
  std::vector<Positions> runs;
  /// The pairs of siblings, which bounds the size of the next level.
  Count sibling_pairs = 0;
  /// Those that masks can join.
  Count masked_pairs = 0;

  [[nodiscard]] std::size_t subset_count() const { return size == 0 ? 0 : size - 1; }

  /// The position in `next` of a set's child, which must exist.
  [[nodiscard]] std::uint32_t child(std::uint32_t set, Item item, const Level& next) const {
    const Item* const all = next.items.data();
    const Item* const found =
        std::lower_bound(all + children[set].begin, all + children[set].end, item, std::greater());
    return static_cast<std::uint32_t>(found - all);
  }
};

/// Level k is at index k.
template <typename Cell>
using Lattice = std::deque<Level<Cell>>;

}  // namespace tallyset
