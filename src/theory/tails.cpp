#include "theory/tails.hpp"

#include <algorithm>
#include <array>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <limits>
#include <numbers>

#include "base/real.hpp"

namespace tallyset::statistics {
namespace {

using DoublePolicy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

constexpr double kNever = -std::numeric_limits<double>::infinity();
constexpr double kNegligible = 1e-17;
constexpr double kTwoPi = 2 * std::numbers::pi;

double log_gamma(double x) { return boost::math::lgamma(x, DoublePolicy()); }

/// ln(1 - e^x).
double log_complement(double x) { return std::log1p(-std::exp(x)); }

/// ln n! less Stirling's approximation of it, for a whole n >= 1.
double stirling_error(double n) {
  constexpr std::size_t kTabulated = 16;
  static const auto table = [] {
    std::array<double, kTabulated> errors{};
    for (std::size_t i = 1; i < kTabulated; ++i) {
      const double x = real(i);
      errors[i] = log_gamma(x + 1) - (x * std::log(x) - x + std::log(kTwoPi * x) / 2);
    }
    return errors;
  }();
  if (n < kTabulated) return table[static_cast<std::size_t>(n)];
  const double s = 1 / (n * n);
  return (1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s * (1.0 / 1680 - s / 1188)))) / n;
}

/// x ln(x / mean) + mean - x.
double deviance(double x, double mean) {
  if (x == 0) return mean;
  const double excess = x - mean;
  const bool close = std::abs(excess) < mean / 2;
  return x * (close ? std::log1p(excess / mean) : std::log(x / mean)) - excess;
}

/// ln P(X = k) for a binomial X, in saddle-point form. A difference of log-factorials would lose
/// ten digits at a billion trials.
double log_binomial(double n, double chance, double k) {
  const double exponent = -deviance(k, n * chance) - deviance(n - k, n * (1 - chance));
  if (k == 0 || k == n) return exponent;
  return exponent + stirling_error(n) - stirling_error(k) - stirling_error(n - k) +
         std::log(n / (kTwoPi * k * (n - k))) / 2;
}

/// ln(1 + r(0) + r(0) r(1) + ...) for falling ratios below 1.
template <typename Ratio>
double log_series(Ratio ratio) {
  double term = 1;
  double sum = 1;
  for (Count step = 0; term > sum * kNegligible; ++step) {
    term *= ratio(real(step));
    sum += term;
  }
  return std::log(sum);
}

/// Legendre's continued fraction for ln Q(a, x), which converges in a few steps wherever Q is too
/// small for a double.
double log_far_gamma_tail(double a, double x) {
  constexpr int kDepth = 40;
  double rest = 0;
  for (int i = kDepth; i >= 1; --i) rest = i * (a - i) / (x - a + 2 * i + 1 + rest);
  return a * std::log(x) - x - log_gamma(a) - std::log(x - a + 1 + rest);
}

Count fewest_both(const TwoByTwo& table) {
  return std::max(table.first + table.second, table.total) - table.total;
}

/// The same baskets with the second event negated, which swaps the tails.
TwoByTwo mirrored(const TwoByTwo& table) {
  return {table.total, table.first, table.total - table.second, table.first - table.both};
}

TwoByTwo with_both(TwoByTwo table, Count both) {
  table.both = both;
  return table;
}

double expected_both(const TwoByTwo& table) {
  return real(table.first) * real(table.second) / real(table.total);
}

/// The upper tail from a count above its expectation, where the terms fall.
double log_falling_tail(const TwoByTwo& table) {
  const double first_only = real(table.first - table.both);
  const double second_only = real(table.second - table.both);
  const double both = real(table.both);
  const double neither = real(table.total + table.both - table.first - table.second);
  return log_hypergeometric(table) + log_series([&](double i) {
           return (first_only - i) * (second_only - i) / ((both + i + 1) * (neither + i + 1));
         });
}

}  // namespace

double log_add(double a, double b) {
  const double high = std::max(a, b);
  return high == kNever ? kNever : high + std::log1p(std::exp(std::min(a, b) - high));
}

double log_choose(double n, double k) {
  return log_gamma(n + 1) - log_gamma(k + 1) - log_gamma(n - k + 1);
}

double log_chi2_tail(double chi2, double degrees) {
  constexpr double kSmallestTrusted = 1e-280;
  if (std::isinf(chi2)) return kNever;
  const double a = degrees / 2;
  const double x = chi2 / 2;
  // Far below the mean the tail is 1 to the last digit, and Boost would overflow on the way.
  if (x <= 0 || (x < a && deviance(a, x) > 50)) return 0;
  const double tail = boost::math::gamma_q(a, x, DoublePolicy());
  return tail > kSmallestTrusted ? std::log(tail) : log_far_gamma_tail(a, x);
}

double log_hypergeometric(const TwoByTwo& table) {
  // In a fixed order, so that the test gives the same bits for A, B as for B, A.
  const auto [rare, common] = std::minmax(table.first, table.second);
  if (rare == 0 || common == table.total) return 0;
  const double chance = real(rare) / real(table.total);
  return log_binomial(real(common), chance, real(table.both)) +
         log_binomial(real(table.total - common), chance, real(rare - table.both)) -
         log_binomial(real(table.total), chance, real(rare));
}

double log_fisher_greater(const TwoByTwo& table) {
  if (table.both <= fewest_both(table)) return 0;
  if (real(table.both) > expected_both(table)) return log_falling_tail(table);
  return log_complement(log_falling_tail(mirrored(with_both(table, table.both - 1))));
}

double log_fisher_less(const TwoByTwo& table) { return log_fisher_greater(mirrored(table)); }

double log_fisher_two_sided(const TwoByTwo& table) {
  if (table.total == 0) return 0;
  const TwoByTwo upper = real(table.both) >= expected_both(table) ? table : mirrored(table);
  // Tables that are equally likely must count as such in spite of rounding.
  constexpr double kTie = 1e-9;
  const double ceiling = log_hypergeometric(upper) + kTie;
  const auto mode =
      static_cast<Count>(real(upper.first + 1) * real(upper.second + 1) / real(upper.total + 2));
  if (log_hypergeometric(with_both(upper, mode)) <= ceiling) return 0;
  // Below the mode the chances rise: find the first count that is likelier than the table's.
  const auto is_likelier = [&](Count both) {
    return log_hypergeometric(with_both(upper, both)) > ceiling;
  };
  Count low = fewest_both(upper);
  Count high = is_likelier(low) ? low : mode;
  // It is about as far below the mode as the table's count is above, so the search starts there.
  const Count above = upper.both - std::min(upper.both, mode);
  Count trial = mode - std::min(mode, above);
  for (Count step = 1; low < high; step *= 2) {
    if (trial < low || trial >= high) trial = low + (high - low) / 2;
    if (is_likelier(trial)) {
      high = trial;
      trial -= std::min(trial, step);
    } else {
      low = trial + 1;
      trial += step;
    }
  }
  const double near_tail = log_fisher_greater(upper);
  if (low == fewest_both(upper)) return near_tail;
  return std::min(0.0, log_add(near_tail, log_fisher_less(with_both(upper, low - 1))));
}

double log_binomial_greater(Count trials, double chance, Count successes) {
  if (successes > trials) return kNever;
  if (successes == 0 || chance >= 1) return 0;
  if (chance <= 0) return kNever;
  const double n = real(trials);
  const double k = real(successes);
  const double odds = chance / (1 - chance);
  if (k > n * chance) {
    return log_binomial(n, chance, k) +
           log_series([&](double i) { return (n - k - i) / (k + i + 1) * odds; });
  }
  return log_complement(log_binomial_less(trials, chance, successes - 1));
}

double log_binomial_less(Count trials, double chance, Count successes) {
  if (successes >= trials || chance <= 0) return 0;
  if (chance >= 1) return kNever;
  const double n = real(trials);
  const double k = real(successes);
  const double odds = (1 - chance) / chance;
  if (k < n * chance) {
    return log_binomial(n, chance, k) +
           log_series([&](double i) { return (k - i) / (n - k + i + 1) * odds; });
  }
  return log_complement(log_binomial_greater(trials, chance, successes + 1));
}

}  // namespace tallyset::statistics
