#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/candidates.hpp"
#include "tallyset/isa.hpp"
#include "tallyset/sink.hpp"
#include "tallyset/types.hpp"

namespace tallyset::kernels {

/// Items below this have a bit in a mask of children.
inline constexpr Item kMaskedItems = 64;

/// A set's children are at positions [begin, end) of the next level, and their items fall.
struct Children {
  /// Bit 63 - i says that a child adds item i, so the lowest bit is the earliest child.
  std::uint64_t mask;
  std::uint32_t begin;
  std::uint32_t end;
};

/// Sets of one level to join with later siblings. Every array is a Buffer's.
struct JoinJob {
  /// The arrays of their Level.
  const Item* items;
  const std::uint32_t* parents;
  const std::uint32_t* subsets;
  /// Of the level before.
  const Children* children;
  /// Each has a later sibling.
  std::span<const std::uint32_t> sets;
  /// Whether any is joined by lists of children, and not by their masks. It affects only speed.
  bool has_lists;

  /// Null to join with all later siblings. Otherwise the joins are counted already, and sets[i] has
  /// those from offsets[i] to offsets[i + 1] of the arrays below, which are one or more.
  const std::uint64_t* offsets = nullptr;
  const std::uint32_t* siblings = nullptr;
  const Item* sibling_items = nullptr;
  const Count* supports = nullptr;
};

/// Candidates of room that a join needs beyond the most that it can add.
inline constexpr std::size_t kJoinSlack = 16;

struct JoinKernels {
  /// Appends the joins whose subsets are all in the sets' level, without their prefixes.
  void (*join)(const JoinJob& job, Candidates& candidates);
  /// Lists the candidates whose support is at least `least`, and returns how many.
  std::size_t (*find_frequent)(const Candidates& candidates, Count least, std::uint32_t* picks);
  /// Writes one or more candidates as the families of a SetBatch, and returns the number of its
  /// items.
  std::size_t (*write_families)(const Candidates& candidates, Picks picks, Family* families,
                                Item* items);
};

const JoinKernels& join_kernels(Isa isa);

}  // namespace tallyset::kernels
