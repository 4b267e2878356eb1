#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <limits>
#include <mutex>
#include <tuple>
#include <utility>
#include <vector>

#include "analyses/value/amounts.hpp"
#include "sets/item_table.hpp"
#include "sets/top_k.hpp"

namespace tallyset {

/// The sets of highest value so far, shared by all workers.
class Leaders {
 public:
  struct Set {
    Amount value;
    Count count;
    /// In label order.
    std::vector<Item> items;
  };

  static constexpr Amount kNoFloor = std::numeric_limits<Amount>::min();

  /// At least `top` sets are known to reach `floor`. The ranks must outlive it.
  Leaders(std::size_t top, Amount floor, const Ranks& ranks, Context& context)
      : ranks_(ranks), best_(top, Better{&ranks}, context), floor_(floor) {}

  /// No set of a lower value is wanted any more. It only rises.
  [[nodiscard]] Amount floor() const { return floor_.load(std::memory_order_relaxed); }

  /// Whether a set can be wanted that has at most this value and count, and at least this size.
  bool may_admit(Amount value, Count count, std::size_t size) {
    if (const Amount least = floor(); value != least) return value > least;
    const std::scoped_lock lock(mutex_);
    const Set* const worst = best_.worst(0);
    return worst == nullptr || std::tuple(value, count, worst->items.size()) >=
                                   std::tuple(worst->value, worst->count, size);
  }

  /// Each set is offered once at most.
  void offer(Set set) {
    std::ranges::sort(set.items, {}, [&](Item item) { return ranks_[item]; });
    const std::scoped_lock lock(mutex_);
    best_.offer(std::move(set), 0);
    if (const Set* const worst = best_.worst(0)) floor_ = worst->value;
  }

  /// Best first.
  std::vector<Set> take() { return best_.take(); }

 private:
  struct Better {
    const Ranks* ranks;

    bool operator()(const Set& left, const Set& right) const {
      const auto ahead = std::tuple(left.value, left.count, right.items.size());
      const auto behind = std::tuple(right.value, right.count, left.items.size());
      if (ahead != behind) return ahead > behind;
      const auto rank = [&](Item item) { return (*ranks)[item]; };
      return std::ranges::lexicographical_compare(left.items, right.items, {}, rank, rank);
    }
  };

  const Ranks& ranks_;
  std::mutex mutex_;
  TopK<Set, Better> best_;
  std::atomic<Amount> floor_;
};

}  // namespace tallyset
