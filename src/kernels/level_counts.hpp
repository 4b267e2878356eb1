#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/columns.hpp"
#include "tallyset/buffer.hpp"
#include "tallyset/isa.hpp"
#include "tallyset/types.hpp"

namespace tallyset::kernels {

/// The bit matrix of the rows that hold one item.
struct ItemMatrix {
  BitMatrix bits;
  /// Each item's column, or any larger number for the column of zeros, which is the last.
  const std::uint32_t* column_of;
  std::uint32_t zeros;

  [[nodiscard]] const Word* column(Item item) const {
    return bits.column(column_of[item] < zeros ? column_of[item] : zeros);
  }
};

/// Candidates that start with the matrix's item. Group g stands for its prefix with each of
/// extensions[offsets[g], offsets[g + 1]) in turn.
struct GroupsJob {
  ItemMatrix matrix;
  std::size_t prefix_size;
  /// In a Buffer.
  const Item* prefixes;
  std::span<const std::uint32_t> offsets;
  const Item* extensions;
};

/// A cover of the matrix, and the pairs of `items` whose first is among the `leading` ones.
struct PairsJob {
  ItemMatrix matrix;
  const Word* cover;
  ItemSpan items;
  std::size_t leading;
  std::uint32_t least;
};

struct PairScratch {
  /// The halves of words that are not zero in each column within the cover, with their places
  /// and columns, and where each column's end.
  Buffer<std::uint32_t> halves;
  Buffer<std::uint32_t> places;
  Buffer<std::uint32_t> owners;
  Buffer<std::size_t> ends;
  /// Row p has the halves at place p of all the columns.
  Buffer<std::uint32_t> rows;
};

struct CountKernels {
  /// Writes the support of each candidate to the place of its extension. `covers` starts with the
  /// cover of all rows, and has room for one for each item of a prefix. Both are Buffers'.
  void (*count_groups)(const GroupsJob& job, Word* covers, std::uint32_t* supports);
  /// Lists for each leading item the places of the later ones that share at least `least` baskets
  /// of the cover with it, and those counts. ends[i] is where list i ends. The lists are Buffers'
  /// with room for every pair.
  void (*count_pairs)(const PairsJob& job, PairScratch& scratch, std::uint64_t* ends,
                      std::uint32_t* partners, std::uint32_t* counts);
};

const CountKernels& count_kernels(Isa isa);

}  // namespace tallyset::kernels
