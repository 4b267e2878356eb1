#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "base/buffers.hpp"
#include "kernels/level_joins.hpp"
#include "tallyset/types.hpp"

namespace tallyset {

using kernels::Candidates;
using kernels::Children;
using kernels::Picks;

/// Positions [begin, end) in a level.
struct Positions {
  std::uint32_t begin;
  std::uint32_t end;
};

/// The frequent l-free sets of one size, as a level of a trie. A set's items fall, so its parent
/// lacks its commonest item. Siblings are adjacent and their items fall too. Threads claim
/// positions as they go, so only `runs` gives the order of the sets.
struct LevelLinks {
  std::size_t size = 0;
  Buffer<Item> items;
  Buffer<std::uint32_t> parents;
  /// Written while the next level is built.
  Buffer<Children> children;
  /// For each set and each of its items but the last, the position in the level before of the set
  /// without that item.
  Buffer<std::uint32_t> subsets;

  /// Together they hold each set once.
  std::vector<Positions> runs;
  /// Where in `runs` each task of building the next level starts, and where the last ends.
  std::vector<std::size_t> tasks{0};
  std::size_t set_count = 0;
  /// The pairs of siblings, which bounds the size of the next level.
  Count sibling_pairs = 0;

  [[nodiscard]] std::size_t subset_count() const { return size == 0 ? 0 : size - 1; }
  [[nodiscard]] std::size_t task_count() const { return tasks.size() - 1; }
  [[nodiscard]] std::span<const Positions> runs_of(std::size_t task) const {
    return std::span(runs).subspan(tasks[task], tasks[task + 1] - tasks[task]);
  }

  /// The position in `next` of a set's child, which must exist.
  [[nodiscard]] std::uint32_t child(std::uint32_t set, Item item, const LevelLinks& next) const {
    const Item* const all = next.items.data();
    const Item* const found =
        std::lower_bound(all + children[set].begin, all + children[set].end, item, std::greater());
    return static_cast<std::uint32_t>(found - all);
  }
};

template <typename Cell>
struct Level : LevelLinks {
  Buffer<Cell> supports;
  /// The part of each set's table that its supersets read. Empty when memory was short.
  Buffer<Cell> tables;
};

/// What a level takes for a set of `size` items, one or more, besides its table.
template <typename Cell>
std::size_t bytes_of_set(std::size_t size) {
  return sizeof(Children) + sizeof(Cell) + (size + 1) * sizeof(std::uint32_t);
}

/// Level k is at index k.
template <typename Cell>
using Lattice = std::deque<Level<Cell>>;

/// Makes `buffer` at least `size` long, and keeps what it holds.
template <typename T>
void make_room(Buffer<T>& buffer, std::size_t size) {
  if (buffer.size() < size) buffer.resize(size + size / 2);
}

/// Makes room for so many more groups and candidates.
inline void make_room(Candidates& candidates, std::size_t more_groups, std::size_t more) {
  const std::size_t groups = candidates.group_count + more_groups + 1;
  const std::size_t count = candidates.count() + more + kernels::kJoinSlack;
  make_room(candidates.parents, groups);
  make_room(candidates.prefixes, groups * candidates.size);
  make_room(candidates.offsets, groups);
  make_room(candidates.groups, count);
  make_room(candidates.items, count);
  make_room(candidates.supports, count);
  make_room(candidates.subsets, count * candidates.size);
}

/// Writes all the items of one candidate.
inline void copy_items(const Candidates& candidates, std::uint32_t pick, Item* items) {
  const std::size_t prefix_size = candidates.size - 1;
  *std::copy_n(candidates.prefixes.data() + candidates.groups[pick] * prefix_size, prefix_size,
               items) = candidates.items[pick];
}

}  // namespace tallyset
