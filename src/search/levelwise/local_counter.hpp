#pragma once

#include <cstddef>

#include "tallyset/counter.hpp"

namespace tallyset {

/// The candidates that add two of `items` to a prefix, where the first of the two is among the
/// `leading` ones. Items fall.
struct SiblingBatch {
  ItemSpan prefix;
  ItemSpan items;
  std::size_t leading = 0;

  [[nodiscard]] std::size_t pair_count() const {
    return leading * (items.size() - 1) - leading * (leading - 1) / 2;
  }
};

/// A counter over baskets in memory, which has two quicker ways for the level-wise search.
class LocalCounter : public Counter {
 public:
  /// In place of count_pairs: the support of each item with each of its `partners`, which are as in
  /// PairCounts. `count` then gives 0 for a candidate with an item that is no partner of its first.
  virtual Buffer<Count> count_listed_pairs(const ItemLists& partners) = 0;

  /// Appends a list to `frequent` for each leading item, of the places in the batch's items of the
  /// later ones that make a candidate whose support is at least `min_count`.
  virtual void count_siblings(const SiblingBatch& batch, Count min_count, PairCounts& frequent,
                              unsigned worker) = 0;
};

}  // namespace tallyset
