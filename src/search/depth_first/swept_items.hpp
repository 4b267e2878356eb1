#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "search/matrix.hpp"
#include "search/pair_sweep.hpp"

namespace tallyset {

/// What a PairSweep over tall rows gives the root's first children, in a search without guards:
/// each one's frequent columns and, where wanted, their matrix.
class SweptItems {
 public:
  /// Whether a child with these frequent columns would search them on a matrix.
  using WantsMatrix = std::function<bool(Item child, std::span<const ItemCount> frequent)>;

  SweptItems() = default;
  /// Sweeps the commonest of the items below `item_limit`. The matrices take at most the room of
  /// the rows, and which children have one depends on nothing but counts.
  SweptItems(const Rows& rows, Item item_limit, std::uint32_t min_count, bool only_pairs,
             const WantsMatrix& wants_matrix, std::span<Projection> projections, Context& context);

  /// Whether the child can be searched without its rows.
  [[nodiscard]] bool has(Item child) const { return child < is_ready_.size() && is_ready_[child]; }
  [[nodiscard]] bool has_all(Item item_limit) const {
    return std::cmp_equal(std::ranges::count(is_ready_, true), item_limit);
  }
  /// Rising, in a Buffer.
  [[nodiscard]] std::span<const ItemCount> frequent(Item child) const { return frequent_[child]; }
  /// Has a column for each of frequent(child), unless nothing is left to count.
  [[nodiscard]] const BitMatrix& matrix(Item child) const { return matrices_[child]; }

 private:
  std::vector<bool> is_ready_;
  std::vector<Buffer<ItemCount>> frequent_;
  std::vector<BitMatrix> matrices_;
  Buffer<Word> storage_;
};

}  // namespace tallyset
