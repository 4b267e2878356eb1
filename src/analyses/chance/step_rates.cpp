#include "analyses/chance/step_rates.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "base/real.hpp"

namespace tallyset {
namespace {

/// Odds stay within these, so that empty and full baskets need no case of their own.
constexpr double kLeastOdds = 1e-30;
constexpr double kMostOdds = 1e30;
constexpr int kMostRounds = 60;
/// The tilts only share out a class's count and scale a small correction, so this is ample.
constexpr double kSettled = 1e-3;

double rate_of(double odds) { return odds / (1 + odds); }

/// Moves `odds` so that the sum of weight * rate_of(odds * tilt) nears `target`. Gives the relative
/// size of the move.
double refine(double& odds, std::span<const double> tilts, std::span<const double> weights,
              double target) {
  double held = 0;
  double lacking = 0;
  for (std::size_t at = 0; at < tilts.size(); ++at) {
    const double share = weights[at] / (1 + odds * tilts[at]);
    held += share * odds * tilts[at];
    lacking += share;
  }
  const double room = held + lacking - target;
  const double before = odds;
  odds = room <= 1e-12 * target
             ? kMostOdds
             : std::clamp(odds * (target / held) * (lacking / room), kLeastOdds, kMostOdds);
  return std::abs(odds / before - 1);
}

/// The odds at which the steps hold `count` baskets in all. The sum is concave in the odds, so
/// Newton's steps from 0 rise to it and never overshoot.
double solve_odds(std::span<const SizeStep> steps, std::span<const double> tilts, double count) {
  constexpr int kMostSteps = 400;
  double odds = 0;
  for (int round = 0; round < kMostSteps; ++round) {
    double missing = count;
    double slope = 0;
    for (std::size_t at = 0; at < steps.size(); ++at) {
      const double lacking = 1 / (1 + odds * tilts[at]);
      missing -= real(steps[at].baskets) * odds * tilts[at] * lacking;
      slope += real(steps[at].baskets) * tilts[at] * lacking * lacking;
    }
    if (missing <= 1e-10 * count) break;
    odds += missing / slope;
  }
  return odds;
}

}  // namespace

StepFit fit_steps(std::span<const SizeStep> steps, const Dictionary& dictionary, Context& context) {
  std::vector<double> baskets;
  Count total = 0;
  for (const SizeStep& step : steps) {
    baskets.push_back(real(step.baskets));
    total += step.baskets;
  }
  // Items of equal count have equal odds, which keeps the fit small.
  std::vector<double> counts;
  std::vector<double> members;
  std::vector<double> odds;
  for (Item item = 0; item < dictionary.size(); ++item) {
    const Count count = dictionary.counts()[item];
    if (count == 0 || count >= total || dictionary.is_tag(item)) continue;
    if (counts.empty() || counts.back() != real(count)) {
      counts.push_back(real(count));
      members.push_back(0);
      odds.push_back(real(count) / real(total - count));
    }
    ++members.back();
  }

  StepFit fit{.tilts = std::vector<double>(steps.size(), 1),
              .variances = std::vector<double>(steps.size()),
              .squared_variances = std::vector<double>(steps.size()),
              .mean_rates = std::vector<double>(steps.size()),
              .rate_deviations = std::vector<double>(steps.size())};
  for (int round = 0; round < kMostRounds && !odds.empty(); ++round) {
    context.checkpoint();
    double moved = 0;
    for (std::size_t step = 0; step < steps.size(); ++step) {
      const double size = real(steps[step].entries) / baskets[step];
      moved = std::max(moved, refine(fit.tilts[step], odds, members, size));
    }
    if (moved < kSettled && round > 0) break;
    for (std::size_t group = 0; group < odds.size(); ++group) {
      refine(odds[group], fit.tilts, baskets, counts[group]);
    }
  }
  for (std::size_t step = 0; step < steps.size(); ++step) {
    double rates = 0;
    double squared_rates = 0;
    for (std::size_t group = 0; group < odds.size(); ++group) {
      const double rate = rate_of(odds[group] * fit.tilts[step]);
      const double variance = rate * (1 - rate);
      fit.variances[step] += members[group] * variance;
      fit.squared_variances[step] += members[group] * variance * variance;
      rates += members[group] * variance * rate;
      squared_rates += members[group] * variance * rate * rate;
    }
    if (fit.variances[step] == 0) continue;
    const double mean = fit.mean_rates[step] = rates / fit.variances[step];
    fit.rate_deviations[step] =
        std::sqrt(std::max(0.0, squared_rates / fit.variances[step] - mean * mean));
  }
  return fit;
}

void write_step_rates(const SizeClasses& sizes, const StepFit& fit, Item item,
                      std::span<double> rates) {
  std::ranges::fill(rates, 0);
  for (auto at = sizes.classes.offsets[item]; at < sizes.classes.offsets[item + 1]; ++at) {
    const auto found =
        std::ranges::equal_range(sizes.steps, sizes.classes.items[at], {}, &SizeStep::size_class);
    const std::span<const SizeStep> steps(found.begin(), found.end());
    const auto first = static_cast<std::size_t>(found.begin() - sizes.steps.begin());
    Count baskets = 0;
    for (const SizeStep& step : steps) baskets += step.baskets;
    const double count = real(sizes.counts[at]);
    if (steps.size() == 1 || sizes.counts[at] == baskets) {
      std::ranges::fill(rates.subspan(first, steps.size()), count / real(baskets));
      continue;
    }
    const std::span<const double> tilts = std::span(fit.tilts).subspan(first, steps.size());
    const double odds = solve_odds(steps, tilts, count);
    for (std::size_t step = 0; step < steps.size(); ++step) {
      rates[first + step] = rate_of(odds * tilts[step]);
    }
  }
}

}  // namespace tallyset
