#pragma once

#include <memory>
#include <vector>

#include "tallyset/counter.hpp"

namespace tallyset {

/// Prunes a level-wise search for the frequent sets that hold all of W. Such a set needs only
/// subsets X for which X ∪ W is frequent, so this counter calls every other set infrequent.
class WithCounter final : public Counter {
 public:
  /// `all` counts on `baskets`, and W is `options.with`.
  WithCounter(Counter& all, const Baskets& baskets, std::size_t item_count,
              const SearchOptions& options, Context& context);

  [[nodiscard]] bool can_be_frequent() const { return holding_.total_weight() >= min_count_; }
  /// Appends the items that are not frequent together with W.
  void add_hopeless_items(std::vector<Item>& items) const;

  PairCounts count_pairs(std::size_t item_count, Count min_count) override;
  void count(const CandidateBatch& batch, std::span<Count> supports, unsigned worker) override;

 private:
  Counter& all_;
  std::size_t item_count_;
  Count min_count_;
  Baskets holding_;
  std::unique_ptr<Counter> within_;
};

}  // namespace tallyset
