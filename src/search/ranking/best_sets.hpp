#pragma once

#include <cstddef>
#include <limits>
#include <memory>
#include <mutex>
#include <vector>

#include "search/ranking/ordered_sets.hpp"
#include "sets/rising_sink.hpp"

namespace tallyset {

/// Keeps the best `wanted` sets of one or more searches, in memory that follows `wanted`: higher
/// count first, then smaller size, then label order.
class BestSets final : public RisingSink {
 public:
  /// What to take of one search.
  struct Intake {
    std::size_t min_size = 0;
    std::size_t max_size = kUnlimited;
    Count max_count = std::numeric_limits<Count>::max();
    /// Once it holds `wanted` sets and has seen this many, the sink stops the search.
    std::size_t budget = kUnlimited;
  };

  BestSets(std::size_t wanted, LabelRanks& ranks, Context& context)
      : wanted_(wanted), ranks_(ranks), context_(context) {}

  /// Offers the sets of a search, and says whether it ran to its end.
  bool offer(const Source& source, const SearchOptions& options, Intake intake);

  /// All the sets so far or, once full, `wanted` or more that include the best.
  [[nodiscard]] const HeldSets& held() const { return held_; }
  [[nodiscard]] bool full() const { return held_.size() >= wanted_; }
  /// Those of the last finished search.
  [[nodiscard]] const SearchStats& stats() const { return stats_; }

  /// The count of the last wanted set, or 0 until full.
  Count least_count() override;

  std::unique_ptr<OrderedSets> finish() &&;

  std::unique_ptr<Lane> open_lane() override;
  [[nodiscard]] bool takes_whole_families() const override { return true; }

 private:
  class FilterLane;

  /// No set that is worse than one of this count and size can be among the best.
  struct Bar {
    Count count = 0;
    std::size_t size = kUnlimited;

    [[nodiscard]] bool lets_in(Count other_count, std::size_t other_size) const {
      return other_count > count || (other_count == count && other_size <= size);
    }
  };

  Bar latest_bar();
  void raise_bar(Bar bar);
  /// `optional` is in label order.
  void take_family(ItemSpan required, ItemSpan optional, Count count);
  void take_members();
  void take(HeldBatch batch);

  std::size_t wanted_;
  LabelRanks& ranks_;
  Context& context_;
  Intake intake_;
  std::size_t seen_ = 0;
  /// Up to about twice `wanted_` sets, which are then cut.
  HeldSets held_;
  SearchStats stats_;
  /// Lanes read the bar while a commit may raise it.
  std::mutex bar_mutex_;
  Bar bar_;
  /// Members of large families, until they fill a batch.
  std::vector<Family> members_;
  std::vector<Item> member_items_;
};

}  // namespace tallyset
