#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/bits.hpp"
#include "tallyset/isa.hpp"
#include "tallyset/types.hpp"

namespace tallyset::kernels {

/// Whole rows, flattened to entries: an item and the slot of its row. Both are Buffers'.
struct RowEntries {
  const Item* items;
  const std::uint32_t* slots;
  std::size_t size;
};

/// Where the pairs of `larger` with each smaller item start in a triangular table.
constexpr std::size_t pairs_below(std::size_t larger) { return larger * (larger - 1) / 2; }

/// Each goes over the pairs of items that share a row. A pair's cell in a table is
/// pairs_below(larger) + smaller.
struct RowPairKernels {
  /// Adds one to each pair's cell.
  void (*tally)(const RowEntries& entries, std::uint32_t* table);
  /// Sets a bit in the column of each pair that has one: the column starts at words[table[cell]],
  /// unless that number is 0, and `bits`, a Buffer's, has the bit for the larger item's entry.
  void (*mark)(const RowEntries& entries, const std::uint32_t* bits, const std::uint32_t* table,
               Word* words);
};

const RowPairKernels& row_pair_kernels(Isa isa);

}  // namespace tallyset::kernels
