#pragma once

// Counting in a few rows of sparse data, where each row is a bitmap of its columns. That costs a
// few instructions for 512 columns of a row, and lists cost as many for each item.

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/columns.hpp"
#include "kernels/entries.hpp"

namespace tallyset::kernels {

/// The counters have at most eight bits.
inline constexpr std::uint32_t kMostBitRowCount = 256;

/// Row r is the `stride` words from bits[r * stride], which are whole cache lines.
struct BitRows {
  const Word* bits;
  std::size_t stride;
  /// The rows to read.
  std::span<const std::uint32_t> numbers;
};

/// Every array is a Buffer's, so whole vectors may be read and written at its end. `counts`, and
/// columns of one word, need room for kVectorWords more.
struct BitRowKernels {
  /// Lists the set bits, rising, and returns how many. `scratch` has a place for each word.
  std::size_t (*list_bits)(const Word* words, std::size_t size, std::uint32_t* scratch,
                           std::uint32_t* places);
  /// Sets in `frequent` the columns below `limit` that `least` of the rows hold, from 1 to
  /// kMostBitRowCount. But if all the rows hold one from `first_guard` on, it only returns false.
  bool (*find_frequent)(const BitRows& rows, std::uint32_t least, std::uint32_t limit,
                        std::uint32_t first_guard, Word* frequent);
  /// Fills column j of `out` with the rows that hold columns[j], and counts[j] with that column and
  /// their number. `columns` lists the bits that find_frequent has set in `frequent`.
  void (*turn)(const BitRows& rows, const Word* frequent, Columns columns, const BitMatrix& out,
               ItemCount* counts);
};

const BitRowKernels& bit_row_kernels(Isa isa);

}  // namespace tallyset::kernels
