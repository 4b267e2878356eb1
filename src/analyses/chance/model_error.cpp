// How far the size model may be from the truth.
//
// In a basket of a fixed size two items have a covariance of about -v(a) v(b) / d, where
// v = rate (1 - rate) and d is its sum over all items. That is exact for equal rates. Otherwise it
// is off by a factor that depends on how the basket was filled. Drawing items one after another,
// for one, differs from conditional Poisson sampling by v(a) v(b) / d times about
// (rate(a) - mean) (rate(b) - mean) / 4, and by more where rates near 1.
//
// No count tells us how baskets were filled, so the test allows for an error of that form. It
// vanishes as the rates become small, as they are in any large catalogue. The constants cover the
// exact counts of several ways of drawing from 5 to 12 items: see model_error_test.cpp.

#include <algorithm>
#include <cmath>

#include "analyses/chance/size_model.hpp"

// NOLINTBEGIN(*-member-init): of a BySize only the first steps_ numbers are written and read.
namespace tallyset {
namespace {

/// In a step whose baskets are all nearly alike, the fitted variance says little.
constexpr double kLeastVariance = 0.1;
/// The model meets an absent item with a second approximation.
constexpr double kDoubtOfAbsence = 2;
/// A step holds one size up to here, and beyond it sizes within a tenth of each other.
constexpr double kLargestExactSize = 32;

std::size_t size_of(const Event& event) { return event.present.size() + event.absent.size(); }

}  // namespace

void SizeModel::prepare_errors(const StepFit& fit) {
  mean_rates_ = fit.mean_rates;
  for (std::size_t step = 0; step < steps_; ++step) {
    const double variance = std::max(variances_[step], kLeastVariance);
    error_scales_.push_back(1 / variance);
    // Hajek's formula leaves out terms of order 1 / d^2, even for an item at the mean rate.
    const double left_out =
        (2 * fit.rate_deviations[step] + item_variances_[step]) / std::sqrt(1 + variance);
    // Sizes that vary within a step by a deviation of w add v(a) v(b) (w / d)^2 to a covariance.
    const double deviation = mean_sizes_[step] > kLargestExactSize ? mean_sizes_[step] / 30 : 0;
    least_doubts_.push_back(std::sqrt(left_out * left_out + deviation * deviation / variance));
  }
}

double SizeModel::doubt(std::size_t step, double rate, double chance) const {
  const double from_mean = std::abs(rate - mean_rates_[step]) * (1 + 3 * rate * rate);
  return (1 - chance) * (from_mean + least_doubts_[step]);
}

double SizeModel::error(Item first, Item second) const {
  if (takes_room_[first] == 0 || takes_room_[second] == 0) return 0;
  const double* left = rates(std::min(first, second));
  const double* right = rates(std::max(first, second));
  double error = 0;
  for (std::size_t step = steps_; step-- > 0;) {
    if (mean_sizes_[step] < 2) break;
    error += baskets_[step] * error_scales_[step] * left[step] * right[step] *
             doubt(step, left[step], left[step]) * doubt(step, right[step], right[step]);
  }
  return error;
}

void SizeModel::gather_doubts(const Event& event, Doubts& doubts) const {
  std::fill_n(doubts.chance.begin(), steps_, 1);
  std::fill_n(doubts.sum.begin(), steps_, 0);
  std::fill_n(doubts.pairs.begin(), steps_, 0);
  for (const bool present : {true, false}) {
    for (const Item item : present ? event.present : event.absent) {
      const double* rate = rates(item);
      const double weight = takes_room_[item] * (present ? 1 : kDoubtOfAbsence);
      for (std::size_t step = 0; step < steps_; ++step) {
        const double chance = present ? rate[step] : 1 - rate[step];
        const double own = weight * doubt(step, rate[step], chance);
        doubts.chance[step] *= chance;
        doubts.pairs[step] += doubts.sum[step] * own;
        doubts.sum[step] += own;
      }
    }
  }
}

// An error between the two events moves the lift in full. One within an event, or between it and
// `given`, is in the lift's numerator and denominator alike, and only reweighs the steps.
double SizeModel::lift_error(const Event& first, const Event& second, const Event& given,
                             const Spreads& spreads) const {
  Doubts of_first;
  Doubts of_second;
  Doubts of_given;
  gather_doubts(first, of_first);
  gather_doubts(second, of_second);
  gather_doubts(given, of_given);
  const double among = sum(spreads.among);
  const double with_first = sum(spreads.with_first);
  const double with_second = sum(spreads.with_second);
  const double with_both = sum(spreads.with_both);
  double error = 0;
  for (std::size_t step = 0; step < steps_; ++step) {
    const double both = spreads.with_both[step];
    const double by_first = both - with_both * (spreads.with_first[step] / with_first);
    const double by_second = both - with_both * (spreads.with_second[step] / with_second);
    const double by_given = by_first + by_second - both + with_both * (spreads.among[step] / among);
    const double unrelated = baskets_[step] * spreads.factors[step] * of_first.chance[step] *
                             of_second.chance[step] * of_given.chance[step];
    const double given_sum = of_given.sum[step];
    error += error_scales_[step] *
             (unrelated * of_first.sum[step] * of_second.sum[step] +
              std::abs(by_first) * (of_first.pairs[step] + of_first.sum[step] * given_sum) +
              std::abs(by_second) * (of_second.pairs[step] + of_second.sum[step] * given_sum) +
              std::abs(by_given) * of_given.pairs[step]);
  }
  // The errors of more than three literals compound faster than their pairs show.
  const std::size_t literals = size_of(first) + size_of(second) + size_of(given);
  error *= std::max(1.0, static_cast<double>(literals) - 2);
  return (error / with_first) * (among / with_second);
}

}  // namespace tallyset
// NOLINTEND(*-member-init)
