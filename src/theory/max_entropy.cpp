#include "theory/max_entropy.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "base/real.hpp"
#include "platform/compiler.hpp"
#include "tallyset/deduce.hpp"

namespace tallyset {
namespace {

/// A support, as its distances from the two bounds. Either may be far smaller than the rounding
/// error of the other.
struct Place {
  double above_lower;
  double below_upper;
};

/// The product of the even cells over that of the odd cells, as `ratio * e^log_scale`.
struct Balance {
  double ratio = 1;
  double log_scale = 0;
  /// The derivative of its logarithm with respect to the support.
  double slope = 0;

  [[nodiscard]] double log() const { return log_scale + std::log(ratio); }
  [[nodiscard]] bool tips_to_even() const { return log_scale == 0 ? ratio > 1 : log() > 0; }
};

template <bool kWithSlope>
Balance balance_at(std::span<const Count> cells, Interval bounds, Place place) {
  constexpr double kLargeRatio = 1e100;
  const Count smallest_even = cells[0] - bounds.lower;
  const Count smallest_odd = bounds.upper - cells[0];
  Balance balance;
  // Four neighbouring cells are even, odd, odd, even, or the opposite.
  for (std::size_t first = 0; first < cells.size(); first += 4) {
    const auto flip = static_cast<std::size_t>(has_odd_parity(first));
    const double even_a = real(cells[first + flip] - smallest_even) + place.above_lower;
    const double even_b = real(cells[first + 3 - flip] - smallest_even) + place.above_lower;
    const double odd_a = real(cells[first + 1 - flip] - smallest_odd) + place.below_upper;
    const double odd_b = real(cells[first + 2 + flip] - smallest_odd) + place.below_upper;
    const double even = even_a * even_b;
    const double odd = odd_a * odd_b;
    const double inverse = 1 / (even * odd);
    balance.ratio *= even * even * inverse;
    if constexpr (kWithSlope) {
      balance.slope += ((even_a + even_b) * odd + (odd_a + odd_b) * even) * inverse;
    }
    if (balance.ratio > kLargeRatio || balance.ratio < 1 / kLargeRatio) {
      balance.log_scale = balance.log();
      balance.ratio = 1;
    }
  }
  return balance;
}

/// With two items the maximum is at independence.
double pair_estimate(std::span<const Count> cells) {
  return real(cells[0] + cells[1]) * real(cells[0] + cells[2]) /
         real(cells[0] + cells[1] + cells[2] + cells[3]);
}

}  // namespace

bool may_depart_from_max_entropy(std::span<const Count> cells, Interval bounds, double gap) {
  // The margin covers rounding, here and in the maximum that decides in the end.
  const double step = gap - 1e-9 * real(bounds.upper + 1);
  if (step <= 0) return true;
  if (cells.size() == 4) return std::abs(real(cells[0]) - pair_estimate(cells)) >= step;
  const double below = real(cells[0] - bounds.lower);
  const double above = real(bounds.upper - cells[0]);
  return (below > step &&
          balance_at<false>(cells, bounds, {below - step, above + step}).tips_to_even()) ||
         (above > step &&
          !balance_at<false>(cells, bounds, {below + step, above - step}).tips_to_even());
}

// Newton's method on the log-odds of the support's place between its bounds. The smallest cell of
// each parity gives the balance a slope of 1 in those terms and the others only add to it, so the
// root is never further away than the balance is from 0, which brackets it.
double max_entropy_support(std::span<const Count> cells, Interval bounds) {
  constexpr double kFarthest = 60;
  constexpr double kLastStep = 1e-7;
  constexpr int kMostSteps = 200;
  const double width = real(bounds.upper - bounds.lower);
  if (bounds.exact() || cells.size() == 2) return real(bounds.lower) + width / 2;
  if (cells.size() == 4) return pair_estimate(cells);

  const auto place_at = [width](double log_odds) {
    const double odds = std::exp(log_odds);
    const double below_upper = width / (1 + odds);
    return Place{odds * below_upper, below_upper};
  };
  double log_odds = 0;
  double low = -kFarthest;
  double high = kFarthest;
  for (int steps = 0; steps < kMostSteps && high - low > kLastStep * kLastStep; ++steps) {
    const Place place = place_at(log_odds);
    const Balance balance = balance_at<true>(cells, bounds, place);
    const double excess = balance.log();
    const double step = excess * width / (balance.slope * place.above_lower * place.below_upper);
    if (std::abs(step) < kLastStep) {
      log_odds -= step;
      break;
    }
    low = excess > 0 ? std::max(low, log_odds - excess - kLastStep) : log_odds;
    high = excess > 0 ? log_odds : std::min(high, log_odds - excess + kLastStep);
    log_odds -= step;
    if (log_odds <= low || log_odds >= high) log_odds = (low + high) / 2;
  }
  return real(bounds.lower) + place_at(log_odds).above_lower;
}

double max_entropy_support(std::span<const Count> cells) {
  return max_entropy_support(cells, deduction_bounds(cells));
}

}  // namespace tallyset
