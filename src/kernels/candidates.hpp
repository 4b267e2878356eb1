#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tallyset/buffer.hpp"
#include "tallyset/types.hpp"

namespace tallyset::kernels {

/// No candidate has more items, since all its subsets are stored.
inline constexpr std::size_t kMostCandidateItems = 48;

/// Sets of one size whose strict subsets are all in the lattice of the level-wise search. A *group*
/// holds those that share a parent, which is the set without its last item. Most groups hold two or
/// three, so a loop over each group would mispredict its end: work goes over all the candidates in
/// flat passes instead.
///
/// The buffers are longer than what they hold, so that kernels may write past the end.
struct Candidates {
  /// The items in each.
  std::size_t size = 0;
  std::size_t group_count = 0;

  // For each group:
  /// Its parent's position in the level before, which only a join writes, and its size - 1 items.
  Buffer<std::uint32_t> parents;
  Buffer<Item> prefixes;
  /// Where its candidates start, and where the last group's end.
  Buffer<std::uint32_t> offsets{0};

  // For each candidate:
  Buffer<std::uint32_t> groups;
  /// The item that it adds to its parent.
  Buffer<Item> items;
  Buffer<Count> supports;
  /// For each of its items, the position in the level before of the set without that item.
  Buffer<std::uint32_t> subsets;

  [[nodiscard]] std::size_t count() const { return offsets[group_count]; }
};

/// The numbers of some Candidates, rising.
using Picks = std::span<const std::uint32_t>;

}  // namespace tallyset::kernels
