#pragma once

#include <span>
#include <vector>

#include "tallyset/size_classes.hpp"

namespace tallyset {

/// How baskets of each step differ, from the Rasch model that fits the items' counts and the
/// baskets' sizes: an item's odds in a step are its own odds times the step's tilt.
struct StepFit {
  std::vector<double> tilts;
  /// The sums over all items of v and of v squared, where v = rate (1 - rate).
  std::vector<double> variances;
  std::vector<double> squared_variances;
  /// The mean and the standard deviation of the items' rates, with v as each one's weight.
  std::vector<double> mean_rates;
  std::vector<double> rate_deviations;
};

StepFit fit_steps(std::span<const SizeStep> steps, const Dictionary& dictionary, Context& context);

/// Writes the share of each step's baskets that hold `item`. A class of several steps has one count
/// for them all, which is shared out by their tilts. Without that, ten wholesale orders in a class
/// of small ones would make all their items look related.
void write_step_rates(const SizeClasses& sizes, const StepFit& fit, Item item,
                      std::span<double> rates);

}  // namespace tallyset
