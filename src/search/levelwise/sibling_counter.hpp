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

/// A counter that can count all pairs of siblings faster than it would a list of them.
class SiblingCounter : public Counter {
 public:
  /// Appends a list to `frequent` for each leading item, of the places in the batch's items of the
  /// later ones that make a candidate whose support is at least `min_count`.
  virtual void count_siblings(const SiblingBatch& batch, Count min_count, PairCounts& frequent,
                              unsigned worker) = 0;
};

}  // namespace tallyset
