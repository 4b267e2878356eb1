// Sparse nodes that have a bit matrix both by columns and by rows.

#include <algorithm>
#include <numeric>

#include "base/buffers.hpp"
#include "base/real.hpp"
#include "search/depth_first/miner.hpp"

namespace tallyset {
namespace {

/// Past these, a row's bitmap costs more than its list, and the rows leave the cache.
constexpr std::size_t kMostColumns = 2048;
constexpr std::size_t kMostWords = std::size_t{1} << 19U;

std::size_t row_stride(std::size_t columns) { return kernels::padded_words(words_for(columns)); }

}  // namespace

/// For rows without weights. The costs are rough processor cycles.
bool Miner::prefers_bit_rows(std::size_t rows) const {
  const std::size_t stride = row_stride(selection_.columns);
  if (min_count_ > kernels::kMostBitRowCount || selection_.columns > kMostColumns ||
      rows * stride > kMostWords) {
    return false;
  }
  const double row_length = real(selection_.entries) / real(rows);
  const double visits =
      real(selection_.candidate_entries) * (4 + real(stride) / 2 + row_length / 4);
  return visits + 150 * real(selection_.candidates) + 2 * real(rows * stride) <
         matrix_cost(selection_, rows);
}

void Miner::lay_out_bit_rows(Node& node, std::size_t rows) {
  node.form = Form::kBitRows;
  node.row_count = rows;
  node.row_stride = row_stride(node.columns);
  const std::size_t words = words_for(rows) * kWordBits * node.row_stride;
  if (words > node.bit_rows.size()) context_.require_memory(words * sizeof(Word), "a bit matrix");
  grow(node.bit_rows, words);
  std::fill_n(node.bit_rows.data(), words, 0);
}

void Miner::enter_bit_rows_from_lists(Node& node, std::size_t depth) {
  lay_out_bit_rows(node, projection_.slot_count());
  // One more column takes the bits of the guards, which nothing reads.
  node.matrix = shape_of(projection_).lay_out(node.candidates + 1, node.storage, context_);
  std::iota(node.numbers.data(), node.numbers.data() + node.candidates, 0);
  projection_.fill_bit_rows({selected_.data(), node.columns}, node.candidates, node.matrix,
                            node.bit_rows.data(), node.row_stride);
  enter_bit_rows(node, depth);
}

void Miner::enter_bit_rows_from_matrix(Node& node, std::size_t rows, std::size_t depth) {
  lay_out_bit_rows(node, rows);
  grow(scratch_masks_, kWordBits);
  for (std::size_t word = 0; word < node.matrix.words; ++word) {
    for (std::size_t first = 0; first < node.columns; first += kWordBits) {
      const kernels::Columns some(&node.numbers[first], std::min(kWordBits, node.columns - first));
      column_kernels_.transpose(node.matrix, word, ~Word{0}, some, scratch_masks_.data());
      Word* const out = &node.bit_rows[word * kWordBits * node.row_stride + first / kWordBits];
      for (std::size_t row = 0; row < kWordBits; ++row) {
        out[row * node.row_stride] = scratch_masks_[row];
      }
    }
  }
  enter_bit_rows(node, depth);
}

void Miner::enter_bit_rows(Node& node, std::size_t depth) {
  if (options_.kind == Kind::kMaximal) {
    // As pivot_matrix, but the columns cannot move, so it stops at the first that does not fit.
    const BitMatrix& matrix = node.matrix;
    cover_all(matrix, node.cover);
    for (; node.first_child < node.candidates; ++node.first_child) {
      const std::uint32_t& next = node.numbers[node.first_child];
      column_kernels_.count(matrix, node.cover.data(), {&next, 1}, counts_.data());
      if (counts_[0] < min_count_) break;
      column_kernels_.narrow(node.cover.data(), matrix.column(next), matrix.words,
                             node.cover.data());
    }
    const kernels::BitRows rows = bit_rows_in(node, node.cover.data());
    if (frequent_in(rows, node.columns, node.columns)->size() == node.first_child) {
      emit_with(node, node.first_child, rows.numbers.size());
    }
  }
  expand(node, depth);
}

kernels::BitRows Miner::bit_rows_in(const Node& node, const Word* cover) {
  grow(scratch_weights_, std::max(node.matrix.words, node.row_stride));
  grow(row_numbers_, node.row_count);
  const std::size_t size = bit_row_kernels_.list_bits(cover, node.matrix.words,
                                                      scratch_weights_.data(), row_numbers_.data());
  return {node.bit_rows.data(), node.row_stride, {row_numbers_.data(), size}};
}

/// The frequent columns below `limit`, which frequent_bits_ then has too. Nothing if one from
/// `first_guard` on is in all the rows.
std::optional<kernels::Columns> Miner::frequent_in(const kernels::BitRows& rows,
                                                   std::uint32_t limit, std::uint32_t first_guard) {
  grow(frequent_bits_, rows.stride);
  Word* const bits = frequent_bits_.data();
  if (!bit_row_kernels_.find_frequent(rows, min_count_, limit, first_guard, bits)) return {};
  return kernels::Columns(
      positions_.data(), bit_row_kernels_.list_bits(bits, words_for(limit), scratch_weights_.data(),
                                                    positions_.data()));
}

void Miner::visit_bit_rows(const Node& node, std::uint32_t child, std::size_t depth) {
  const std::uint32_t support = selection_.support = node.supports[child];
  const kernels::BitRows rows = bit_rows_in(node, node.matrix.column(node.numbers[child]));
  const auto frequent = frequent_in(rows, guarded_ ? node.columns : child, child + 1);
  if (!frequent) return;
  const std::size_t found = frequent->size();
  const std::size_t own = guarded_ ? 1 : 0;
  if (support == min_count_) {
    // Whatever is frequent is in every row, so it is no guard.
    for (std::size_t at = 0; at < found - own; ++at) {
      optional_[optional_size_ + at] = node.items[(*frequent)[at]];
    }
    report(support, found - own, 0, 0);
    return;
  }
  if (found == 0 || frequent->front() >= child) {
    report(support, 0, 0, found - own);
    return;
  }
  Node& next = node_at(depth, found);
  // The kernel writes whole vectors of words and of counts.
  const std::size_t room = found + kernels::kVectorWords;
  grow(frequent_, room);
  if (support <= kWordBits) {
    grow(scratch_masks_, room);
    next.matrix = {scratch_masks_.data(), nullptr, 1, 1};
  } else {
    next.matrix = MatrixShape{words_for(support)}.lay_out(found, next.storage, context_);
  }
  bit_row_kernels_.turn(rows, frequent_bits_.data(), *frequent, next.matrix, frequent_.data());
  if (!select_from_matrix({frequent_.data(), found}, child, node, next)) return;

  if (support <= kWordBits) {
    for (std::uint32_t at = 0; at < next.columns; ++at) {
      next.masks[at] = scratch_masks_[next.numbers[at]];
    }
    enter_word(next, depth);
  } else if (prefers_bit_rows(support)) {
    enter_bit_rows_from_matrix(next, support, depth);
  } else {
    next.owner = &next;
    cover_all(next.matrix, next.cover);
    enter_matrix(next, support, depth);
  }
}

}  // namespace tallyset
