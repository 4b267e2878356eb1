#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "tallyset/types.hpp"

// Inclusion-exclusion when some supports are only bounded. In a span of supports, bit j of a
// position says that the subset holds item j, so the first is the number of baskets.
namespace tallyset {

/// The overlap of two intervals that hold the same count.
inline Interval intersect(Interval left, Interval right) {
  const Count upper = std::min(left.upper, right.upper);
  return {std::min(std::max(left.lower, right.lower), upper), upper};
}

inline Interval plus(Interval left, Interval right) {
  return {left.lower + right.lower, left.upper + right.upper};
}

inline Interval minus(Interval whole, Interval part) {
  return {whole.lower - std::min(whole.lower, part.upper),
          whole.upper - std::min(whole.upper, part.lower)};
}

/// Bounds on each of the 3^k conjunctions of k items, where an item is present, absent or not
/// mentioned.
///
/// A conjunction is the sum of the two that add an item to it, and none is negative. Passing
/// bounds around these equations yields every deduction rule and Bonferroni inequality.
class ConjunctionBounds {
 public:
  /// A conjunction's position is the sum of these digits, each times 3^j for item j.
  static constexpr std::size_t kPresent = 1;
  static constexpr std::size_t kAbsent = 2;

  void deduce(std::span<const Interval> supports);

  [[nodiscard]] Interval at(std::size_t position) const { return bounds_[position]; }
  [[nodiscard]] Interval at(std::size_t present, std::size_t absent) const {
    return bounds_[position(present, absent)];
  }
  /// Of the conjunction with these masks of items. The positions of disjoint conjunctions add up.
  [[nodiscard]] std::size_t position(std::size_t present, std::size_t absent) const {
    return kPresent * places_[present] + kAbsent * places_[absent];
  }

 private:
  std::vector<Interval> bounds_;
  /// For each mask, the sum of 3^j over its bits.
  std::vector<std::size_t> places_;
};

/// Turns supports into cells in k 2^(k-1) steps; bit j of a position then says that item j is
/// present. Exact supports give exact cells; others give wider ones than ConjunctionBounds does.
void supports_to_cells(std::span<Interval> values);

}  // namespace tallyset
