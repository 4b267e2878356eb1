#pragma once

#include <memory>
#include <span>
#include <vector>

#include "tallyset/counter.hpp"
#include "tallyset/source.hpp"

namespace tallyset::recommend {

/// Two or three items in falling order. A pair has kNoThird as its last.
struct SmallSet {
  static constexpr Item kNoThird = ~Item{0};

  static SmallSet of(Item one, Item other);
  static SmallSet of(Item one, Item other, Item third);

  Item first;
  Item second;
  Item third;
};

/// The counts that a score is learnt from, in baskets.
///
/// A basket of s items has s^2 / 2 pairs, so a few wholesale orders would outvote all the others.
/// Where the baskets are at hand and no threshold is given, one that is larger than usual therefore
/// counts less: half as much at four times the size. With a threshold, the evidence is the plain
/// counts of the frequent sets, so that data and its index give the same.
///
/// The source and the context must outlive it. Its const members are safe to share between threads.
class Evidence {
 public:
  /// `usable` has an entry for each item that takes part. Weighing by size needs the baskets.
  Evidence(const Source& source, std::span<const char> usable, Count min_count, bool by_size,
           Context& context);

  [[nodiscard]] const Dictionary& dictionary() const { return source_.dictionary(); }
  [[nodiscard]] std::size_t item_count() const { return items_.size(); }
  [[nodiscard]] double total() const { return total_; }
  /// 0 for an item that takes no part.
  [[nodiscard]] double count(Item item) const { return items_[item]; }
  /// What the two would count if they were independent.
  [[nodiscard]] double expected(Item one, Item other) const {
    return items_[one] * items_[other] / total_;
  }
  /// A pair below the threshold counts as expected, as far as the threshold allows.
  [[nodiscard]] double count(Item one, Item other) const;
  /// Writes the same for `item` with each of `others`, which rise and stay below it. It is several
  /// times as fast.
  void count(Item item, ItemSpan others, double* counts) const;
  /// The least count that is known to be one.
  [[nodiscard]] double floor() const { return static_cast<double>(min_count_) * unit_; }

  /// Calls `visit(partner, count)` for the commoner items that `item` is known to pair with.
  template <typename Visit>
  void for_each_partner(Item item, const Visit& visit) const {
    for (auto at = pairs_.partners.offsets[item]; at < pairs_.partners.offsets[item + 1]; ++at) {
      visit(pairs_.partners.items[at], in_baskets(pairs_.counts[at]));
    }
  }

  /// The count of each of `triples`, or 0 when it is below the threshold.
  [[nodiscard]] std::vector<double> count(std::span<const SmallSet> triples) const;

 private:
  [[nodiscard]] double in_baskets(Count count) const {
    return static_cast<double>(static_cast<std::int64_t>(count)) * unit_;
  }

  const Source& source_;
  Context& context_;
  Count min_count_;
  /// The baskets that one unit of `weighed_` stands for.
  double unit_ = 1;
  Baskets weighed_;
  std::unique_ptr<Counter> counter_;
  double total_ = 0;
  std::vector<double> items_;
  PairCounts pairs_;
};

/// The true count of each set, which on an index must be frequent.
Buffer<Count> true_counts(const Source& source, std::span<const SmallSet> sets, Context& context);

}  // namespace tallyset::recommend
