#pragma once

#include <algorithm>
#include <cmath>

#include "tallyset/types.hpp"

namespace tallyset {

/// A scale for trying thresholds up to `top`: the log odds of a count against the top. The number
/// of sets grows with the ratio of two thresholds on sparse data, and with their distance from the
/// top on dense data, and equal steps on this scale suit both.
class Ladder {
 public:
  explicit Ladder(Count top) : span_(static_cast<double>(top) + 2) {}

  /// A lower count than `count`, but not below `floor`, whose odds are less by about `factor`.
  [[nodiscard]] Count below(Count count, double factor, Count floor) const {
    return std::clamp(count_at(odds(count) / factor), floor, count - 1);
  }

  /// A count strictly between the two, half way.
  [[nodiscard]] Count between(Count low, Count high) const {
    return std::clamp(count_at(std::sqrt(odds(low) * odds(high))), low + 1, high - 1);
  }

  /// By what factor their odds differ.
  [[nodiscard]] double gap(Count low, Count high) const { return odds(high) / odds(low); }

 private:
  [[nodiscard]] double odds(Count count) const {
    return static_cast<double>(count) / (span_ - static_cast<double>(count));
  }
  [[nodiscard]] Count count_at(double odds) const {
    return static_cast<Count>(std::round(span_ * odds / (1 + odds)));
  }

  double span_;
};

}  // namespace tallyset
