#pragma once

#include <span>

#include "tallyset/frame.hpp"
#include "tallyset/rules.hpp"
#include "theory/tails.hpp"

namespace tallyset::rules {

/// The four numbers behind every measure of A -> B: counts, or shares with a total of 1.
struct Margins {
  double total;
  double body;
  double head;
  double both;
};

/// What `both` would be if the sides were independent.
[[nodiscard]] inline double expected_count(const Margins& margins) {
  return margins.body * margins.head / margins.total;
}

/// For margins that are counts.
[[nodiscard]] inline statistics::TwoByTwo two_by_two(const Margins& margins) {
  return {static_cast<Count>(margins.total), static_cast<Count>(margins.body),
          static_cast<Count>(margins.head), static_cast<Count>(margins.both)};
}

[[nodiscard]] inline bool is_count(Measure measure) { return measure <= Measure::kThenCount; }
/// Whether the measure depends on the number of baskets, so that shares do not determine it.
[[nodiscard]] bool needs_counts(Measure measure);

[[nodiscard]] double measure_value(Measure measure, const Margins& margins);

/// Grows as the rule gets better by `measure`, and is never NaN. P-values keep their order below
/// the range of a double.
[[nodiscard]] double merit(Measure measure, const Margins& margins);

[[nodiscard]] Column measure_column(Measure measure, std::span<const Margins> rules);

}  // namespace tallyset::rules
