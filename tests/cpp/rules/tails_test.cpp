#include "theory/tails.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace tallyset::statistics {
namespace {

// A long double reaches 1e-4900, so these plain sums go far below the range of a double.

long double log_factorial(Count n) {
  return std::lgamma(static_cast<long double>(n) + 1);
}  // NOLINT(concurrency-mt-unsafe)
long double log_ways(Count n, Count k) {
  return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
}

void expect_log_of(double actual, long double chance) {
  const auto expected = static_cast<double>(std::log(chance));
  EXPECT_NEAR(actual, expected, 1e-10 * (1 - expected));
}

TEST(Tails, ChiSquaredEqualsItsClosedForms) {
  for (const double chi2 : {1e-3, 0.5, 7.2, 90.0, 1280.0, 1400.0, 5000.0, 20000.0}) {
    const long double half = chi2 / 2;
    expect_log_of(log_chi2_tail(chi2, 1), std::erfc(std::sqrt(half)));
    for (const Count degrees : {2U, 4U, 26U, 120U, 1000U}) {
      long double tail = 0;
      for (Count i = 0; i < degrees / 2; ++i) {
        tail += std::exp(static_cast<long double>(i) * std::log(half) - half - log_factorial(i));
      }
      expect_log_of(log_chi2_tail(chi2, static_cast<double>(degrees)), tail);
    }
  }
}

TEST(Tails, FisherEqualsTheSumOverAllTables) {
  for (unsigned seed = 0; seed < 600; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto cell = [&] { return Count{random() % (seed % 10 == 0 ? 3000 : 2 + seed % 13)}; };
    TwoByTwo table{.both = cell()};
    table.first = table.both + cell();
    table.second = table.both + cell();
    table.total = table.first + table.second - table.both + cell();
    const auto chance = [&](Count both) {
      return std::exp(log_ways(table.first, both) +
                      log_ways(table.total - table.first, table.second - both) -
                      log_ways(table.total, table.second));
    };
    long double greater = 0;
    long double less = 0;
    long double two_sided = 0;
    const long double own = chance(table.both);
    for (Count both = 0; both <= std::min(table.first, table.second); ++both) {
      if (table.first + table.second > table.total + both) continue;
      const long double term = chance(both);
      if (both >= table.both) greater += term;
      if (both <= table.both) less += term;
      if (term <= own * (1 + 1e-12L)) two_sided += term;
    }
    expect_log_of(log_fisher_greater(table), greater);
    expect_log_of(log_fisher_less(table), less);
    expect_log_of(log_fisher_two_sided(table), two_sided);
  }
}

TEST(Tails, KeepTheirDigitsAmongBillionsOfBaskets) {
  // Two baskets each, and the same two: one pair among all pairs.
  constexpr Count kTotal = 3'000'000'000;
  expect_log_of(log_fisher_greater({kTotal, 2, 2, 2}), 2.0L / kTotal / (kTotal - 1));
}

TEST(Tails, BinomialEqualsItsSum) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const Count trials = 1 + random() % 1000;
    const Count successes = random() % (trials + 1);
    const double chance = static_cast<double>(1 + random() % 99) / 100;
    long double greater = 0;
    long double less = 0;
    for (Count k = 0; k <= trials; ++k) {
      const long double term = std::exp(log_ways(trials, k)) *
                               std::pow(static_cast<long double>(chance), k) *
                               std::pow(1.0L - chance, trials - k);
      if (k >= successes) greater += term;
      if (k <= successes) less += term;
    }
    expect_log_of(log_binomial_greater(trials, chance, successes), greater);
    expect_log_of(log_binomial_less(trials, chance, successes), less);
  }
}

}  // namespace
}  // namespace tallyset::statistics
