#include "search/matrix.hpp"

#include <algorithm>
#include <bit>

#include "base/buffers.hpp"
#include "base/runs.hpp"
#include "base/tuning.hpp"

namespace tallyset {

using kernels::padded_words;

std::size_t MatrixShape::storage(std::size_t columns) const {
  return padded_words(shifts.size()) + padded_words(columns * BitMatrix::stride_for(words));
}

BitMatrix MatrixShape::lay_out(Word* place) const {
  Word* const bits = place + padded_words(shifts.size());
  std::fill(std::ranges::copy(shifts, place).out, bits, 0);
  return {bits, shifts.empty() ? nullptr : place, words, BitMatrix::stride_for(words)};
}

BitMatrix MatrixShape::lay_out(std::size_t columns, Buffer<Word>& buffer, Context& context) const {
  const std::size_t size = storage(columns) + 1;
  if (buffer.size() < size) {
    release(buffer);
    context.require_memory(size * sizeof(Word), "a bit matrix");
    buffer.resize(size + size / 4);
  }
  return lay_out(buffer.data());
}

BitMatrix build_matrix(const Rows& rows, ItemSpan items, Item item_limit,
                       std::span<Projection> projections, Buffer<Word>& buffer, Context& context) {
  const BitMatrix matrix =
      MatrixShape{words_for(rows.size()), rows.shifts}.lay_out(items.size(), buffer, context);
  for_each_run(rows.size(), tuning::kRowsPerTask, context, [&](Run run, unsigned worker) {
    const auto [begin, end] = run;
    BitMatrix block = matrix;
    block.bits += begin / kWordBits;
    projections[worker].select_range(rows, begin, end, item_limit);
    projections[worker].fill_columns(items, block);
  });
  return matrix;
}

void cover_all(const BitMatrix& matrix, Buffer<Word>& cover) {
  cover.assign(matrix.words, ~Word{0});
  cover.resize(padded_words(matrix.words), 0);
}

void Packing::plan(const BitMatrix& matrix, const Word* cover) {
  // A step for each word, and one to finish each of at most 32 weights.
  if (steps_.size() < matrix.words + 33) steps_.resize(matrix.words + 33);
  kernels::PackStep* step = steps_.data();
  shifts_.clear();
  std::size_t filled = 0;
  for (std::uint32_t from = 0; from < matrix.words; ++from) {
    const auto to = static_cast<std::uint32_t>(filled / kWordBits);
    const auto shift = static_cast<std::uint32_t>(filled % kWordBits);
    filled += static_cast<std::size_t>(std::popcount(cover[from]));
    *step = {cover[from], filled / kWordBits == to ? ~Word{0} : 0, from, to, shift};
    step += cover[from] != 0 ? 1 : 0;
    const bool weighted = matrix.shifts != nullptr;
    if (from + 1 < matrix.words && (!weighted || matrix.shifts[from] == matrix.shifts[from + 1])) {
      continue;
    }
    if (filled % kWordBits != 0) {
      *step++ = {0, 0, from, static_cast<std::uint32_t>(filled / kWordBits), 0};
    }
    filled = words_for(filled) * kWordBits;
    if (weighted) shifts_.resize(filled / kWordBits, matrix.shifts[from]);
  }
  size_ = static_cast<std::size_t>(step - steps_.data());
  words_ = filled / kWordBits;
}

}  // namespace tallyset
