#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/row_pairs.hpp"
#include "search/matrix.hpp"
#include "search/projection.hpp"

namespace tallyset {

/// Counts the pairs among some items, and fills those items' matrices, in two passes over rows
/// without weights. The passes read the rows in order and keep a table of all the pairs, whereas
/// fetching each item's rows in turn misses the cache for every row once the data outgrows it.
class PairSweep {
 public:
  /// The most items that are worth a table of their pairs.
  static std::size_t most_items(const Rows& rows);

  /// Whether a sweep beats fetching even when every pair is wanted.
  static bool pays_for_all_pairs(std::size_t rows, std::size_t entries);

  /// `items` rise.
  PairSweep(const Rows& rows, ItemSpan items, std::span<Projection> projections, Context& context);

  /// The first pass, which counts the items and, if asked, their pairs.
  void count(bool pairs_too);
  /// Makes `supports` those of an item with each earlier one.
  void add_up_pairs(Item item, Buffer<std::uint32_t>& supports) const;

  [[nodiscard]] std::uint32_t row_count(Item item) const { return row_counts_[numbers_[item]]; }
  /// Of the item's matrix, where empty rows pad each task's share to whole words.
  [[nodiscard]] MatrixShape shape(Item item) const { return {starts_.back()[numbers_[item]]}; }

  /// The second pass. Each item whose matrix has a place gets a column for each of its partners,
  /// which are among the items, and a column of zeros.
  void fill(const ItemLists& partners, std::span<const BitMatrix> matrices);

 private:
  struct alignas(64) Worker {
    /// For each pair, its count; later, where its column starts in `slices`.
    Buffer<std::uint32_t> table;
    /// One task's part of every column, which stays in the cache while its bits are set.
    Buffer<Word> slices;
    /// For each item, the bit of its next row; and the bit of each entry in hand.
    Buffer<std::uint32_t> next_bits;
    Buffer<std::uint32_t> bits;
  };

  template <typename Visit>
  void for_each_block(std::size_t task, unsigned worker, const Visit& visit);
  void fill_slices(std::size_t task, const ItemLists& partners, std::span<const BitMatrix> matrices,
                   unsigned worker);

  const Rows& rows_;
  ItemSpan items_;
  /// Each item's place in items_, or their number.
  Buffer<std::uint32_t> numbers_;
  std::span<Projection> projections_;
  Context& context_;
  const kernels::RowPairKernels& kernels_;
  std::size_t task_rows_;
  std::size_t tasks_;
  std::vector<Worker> workers_;

  /// For each task and item, the word where its rows start in the item's matrix; then their ends.
  std::vector<Buffer<std::uint32_t>> starts_;
  std::vector<std::uint32_t> row_counts_;
};

}  // namespace tallyset
