#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tallyset/types.hpp"
#include "theory/interval_cells.hpp"

namespace tallyset {

/// Bounds the count of a formula from the bounds on the conjunctions of its items.
///
/// The baskets of a conjunction either pass the formula or fail it. Any item that the conjunction
/// leaves free splits both counts in two, and each such split bounds them, so all are intersected.
/// Either count may be the better known, and then bounds the other. That takes k 3^(k-1) steps.
class FormulaBounds {
 public:
  /// `values` is the truth table: bit j of a position says that item j is present.
  Interval of(std::span<const std::int16_t> values, const ConjunctionBounds& conjunctions);

 private:
  struct Split {
    Interval passing;
    Interval failing;
  };

  std::vector<Split> splits_;
};

}  // namespace tallyset
