#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/bits.hpp"
#include "tallyset/isa.hpp"
#include "tallyset/types.hpp"

namespace tallyset::kernels {

/// Rows of at most 64 items, each a mask with the number of baskets it stands for.
struct MaskRows {
  Word* masks;
  std::uint32_t* weights;
  std::size_t size;
};

/// Every array is a Buffer's, so whole vectors may be read and written at its end.
struct MaskKernels {
  /// Copies the rows that have `bit` to `out`, and returns the bits that all of them have.
  Word (*select)(const Word* masks, const std::uint32_t* weights, std::size_t size, Word bit,
                 MaskRows& out);
  /// The weight of the rows that have each of the lowest `bits` bits.
  void (*count)(const MaskRows& rows, std::size_t bits, std::uint32_t* counts);
  /// Moves bit sources[j] of each row to bit j, and clears the others outside `kept`.
  void (*rearrange)(const MaskRows& rows, std::span<const std::uint32_t> sources, Word kept);

  /// Adds to each of the 2^bits cells those of its supersets: inclusion-exclusion run backwards,
  /// which turns a contingency table into every support. There are at least 16 cells, and those
  /// past 2^bits are zero.
  void (*sum_supersets)(std::uint32_t* cells, std::size_t bits);
  /// The same with `and`; cells past 2^bits are all ones.
  void (*intersect_supersets)(Word* cells, std::size_t bits);
  /// Lists, rising, the cells that equal their own position, and returns how many.
  std::size_t (*find_fixed_points)(const Word* cells, std::size_t size, std::uint32_t* positions);
};

const MaskKernels& mask_kernels(Isa isa);

}  // namespace tallyset::kernels
