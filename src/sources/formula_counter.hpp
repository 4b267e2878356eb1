#pragma once

#include "tallyset/types.hpp"
#include "theory/formula.hpp"

namespace tallyset {

/// Counts the baskets that satisfy a formula, for one thread. No answer depends on those before it.
class FormulaCounter {
 public:
  virtual ~FormulaCounter() = default;

  /// Holds the truth, and is exact when the source has its data.
  virtual Interval count(const Formula& formula) = 0;

  /// The likeliest count within `bounds`, which count() gave for the same formula.
  virtual double estimate(const Formula& /*formula*/, Interval bounds) {
    return static_cast<double>(bounds.lower);
  }
};

}  // namespace tallyset
