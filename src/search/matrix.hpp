#pragma once

#include <cstddef>
#include <span>

#include "baskets/rows.hpp"
#include "kernels/columns.hpp"
#include "search/projection.hpp"

namespace tallyset {

using kernels::BitMatrix;

/// The rows of a bit matrix: how many words they fill, and their weights as in Rows::shifts.
struct MatrixShape {
  std::size_t words = 0;
  std::span<const Word> shifts;

  /// The words of storage for that many columns.
  [[nodiscard]] std::size_t storage(std::size_t columns) const;
  /// Lays a matrix out in storage(columns) words at `place`, with its columns unwritten.
  BitMatrix lay_out(Word* place) const;
  /// The same in a buffer that grows as needed.
  BitMatrix lay_out(std::size_t columns, Buffer<Word>& buffer, Context& context) const;
};

inline MatrixShape shape_of(const Projection& projection) {
  return {words_for(projection.slot_count()), projection.shifts()};
}

/// Builds on all threads the matrix of all `rows` whose column j is items[j], each below
/// `item_limit`.
BitMatrix build_matrix(const Rows& rows, ItemSpan items, Item item_limit,
                       std::span<Projection> projections, Buffer<Word>& buffer, Context& context);

/// Makes `cover` select every row of `matrix`.
void cover_all(const BitMatrix& matrix, Buffer<Word>& cover);

/// Plans how to keep only the covered rows of a matrix, packed end to end.
class Packing {
 public:
  void plan(const BitMatrix& matrix, const Word* cover);

  [[nodiscard]] MatrixShape shape() const { return {words_, shifts_}; }
  [[nodiscard]] std::span<const kernels::PackStep> steps() const { return {steps_.data(), size_}; }

 private:
  Buffer<kernels::PackStep> steps_;
  std::size_t size_ = 0;
  Buffer<Word> shifts_;
  std::size_t words_ = 0;
};

}  // namespace tallyset
