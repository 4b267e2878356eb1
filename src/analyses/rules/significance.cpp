#include "analyses/rules/significance.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "theory/tails.hpp"

namespace tallyset::rules {

bool passes_fisher(const Margins& margins, double log_level) {
  if (margins.both * margins.total <= margins.body * margins.head) return false;
  // By Stirling's formula ln p >= -chi2 - ln(2 pi n) / 2 - 5 / 12, which settles most tables.
  const double slack = 1.4 + 0.35 * std::bit_width(static_cast<Count>(margins.total));
  if (measure_value(Measure::kChi2, margins) + slack < -log_level) return false;
  return merit(Measure::kFisherP, margins) >= -log_level;
}

double log_test_level(const RulePlan& plan, std::size_t frequent, std::size_t size) {
  const auto real = [](std::size_t number) { return static_cast<double>(number); };
  const auto left_out = std::ranges::lower_bound(plan.without, frequent) - plan.without.begin();
  const std::size_t items = frequent - static_cast<std::size_t>(left_out);
  const auto choices = [&](std::size_t fewest, std::size_t most) {
    double sum = 0;
    for (std::size_t chosen = fewest; chosen <= most; ++chosen) {
      sum += std::exp(statistics::log_choose(real(size), real(chosen)));
    }
    return sum;
  };
  const double splits =
      choices(1, std::min(plan.max_then, size - 1)) * choices(0, std::min(plan.max_negated, size));
  return std::log(plan.alpha / splits) - real(size - 1) * std::numbers::ln2 -
         statistics::log_choose(real(items), real(size));
}

}  // namespace tallyset::rules
