#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "tallyset/types.hpp"
#include "theory/formula.hpp"

namespace tallyset {

/// Counts the baskets that satisfy a formula, for one thread. No answer depends on those before it.
class FormulaCounter {
 public:
  virtual ~FormulaCounter() = default;

  /// Holds the truth, and is exact when the source has its data.
  virtual Interval count(const Formula& formula) = 0;

  /// The count to expect of a formula that count() has just left open. Only a source that gives
  /// intervals is asked.
  virtual double estimate(const Formula& /*formula*/) { return 0; }

  /// The same for each cell of a table. Bit j of a position says that items[j] is absent.
  virtual std::vector<double> estimate_table(ItemSpan /*items*/) { return {}; }
};

/// An estimate as it is reported: within its bounds, and to four decimals.
inline double estimate_within(double estimate, Interval bounds) {
  constexpr double kScale = 1e4;
  // Counts that contradict each other, which only a forged file has, can give NaN.
  if (std::isnan(estimate)) estimate = 0;
  return std::clamp(std::round(estimate * kScale) / kScale, static_cast<double>(bounds.lower),
                    static_cast<double>(bounds.upper));
}

}  // namespace tallyset
