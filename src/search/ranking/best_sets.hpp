#pragma once

#include <atomic>
#include <cstddef>
#include <limits>
#include <memory>
#include <vector>

#include "search/ranking/itemsets.hpp"

namespace tallyset {

/// Keeps the best `wanted` sets of one or more searches, in memory that follows `wanted`: higher
/// count first, then smaller size, then label order.
class BestSets final : public Sink {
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

  /// The sets held, or a larger number once that is `wanted`.
  [[nodiscard]] std::size_t size() const { return sets_.counts.size(); }
  [[nodiscard]] const Buffer<Count>& counts() const { return sets_.counts; }
  [[nodiscard]] bool full() const { return size() >= wanted_; }

  /// Once full, drops the sets below the count of the last wanted one, and returns that count.
  Count drop_lower_counts();

  /// The best sets, with the figures of the last finished search.
  OrderedSets finish() &&;

  std::unique_ptr<Lane> open_lane() override;
  [[nodiscard]] bool takes_whole_families() const override { return true; }

 private:
  class FilterLane;

  [[nodiscard]] bool may_enter(Count count, std::size_t size) const;
  /// Both lists are in label order.
  void take_family(ItemSpan required, ItemSpan optional, Count count, const Ranks& ranks);
  void take_set(ItemSpan required, ItemSpan chosen, Count count, const Ranks& ranks);
  void take_sets(const Itemsets& more);
  void cut_if_due();
  Buffer<std::uint32_t> best_positions();
  void keep_only_the_best();

  std::size_t wanted_;
  LabelRanks& ranks_;
  Context& context_;
  Intake intake_;
  std::size_t seen_ = 0;
  /// Up to about twice `wanted_` sets, which are then cut.
  Itemsets sets_;
  /// The count and size of the last set at that cut. No worse set can be among the best.
  std::atomic<Count> last_count_{0};
  std::size_t last_size_ = kUnlimited;
};

}  // namespace tallyset
