#pragma once

#include "tallyset/counter.hpp"

namespace tallyset {

/// Prunes a level-wise search for the frequent sets that hold all of W. Such a set needs only
/// subsets X for which X ∪ W is frequent, so this counter calls every other set infrequent.
class WithCounter final : public Counter {
 public:
  /// `all` counts on all the baskets, and `within` on those that hold W, which is `with`.
  WithCounter(Counter& all, Counter& within, ItemSpan with, Count min_count)
      : all_(all), within_(within), with_(with), min_count_(min_count) {}

  PairCounts count_pairs(std::size_t item_count, Count min_count) override;
  void count(const CandidateBatch& batch, std::span<Count> supports, unsigned worker) override;

 private:
  /// Whether a set holds all of W, so that `within_` has its true support.
  [[nodiscard]] bool holds_all(ItemSpan prefix, Item last) const;

  Counter& all_;
  Counter& within_;
  ItemSpan with_;
  Count min_count_;
};

}  // namespace tallyset
