#include "analyses/dependence/significance.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "platform/compiler.hpp"
#include "tallyset/deduce.hpp"
#include "theory/tails.hpp"

namespace tallyset {
namespace {

using statistics::TwoByTwo;

constexpr double kDefaultAlpha = 0.05;

/// Bernstein's exponent for the table's distance from independence. Unlike chi-squared it is not
/// impressed by one basket in a cell where a thousandth was expected.
double promise(const TwoByTwo& table, double inverse_total) {
  const double first = static_cast<double>(table.first) * inverse_total;
  const double second = static_cast<double>(table.second) * inverse_total;
  const double expected = static_cast<double>(table.first) * second;
  const double gap = std::abs(static_cast<double>(table.both) - expected);
  return gap == 0 ? 0 : gap * gap / (expected * (1 - first) * (1 - second) + gap * (1.0 / 3));
}

/// Crosses each item with each cell of the other items, which finds dependence in sparse data, and
/// with their parity, which finds it when it is spread over all cells. Gives the most promising.
TwoByTwo best_split(std::span<const Count> cells) {
  const Count total = std::accumulate(cells.begin(), cells.end(), Count{0});
  const double inverse_total = 1 / static_cast<double>(total);
  TwoByTwo best{};
  double best_promise = -1;
  const auto consider = [&](const TwoByTwo& table) {
    if (const double its_promise = promise(table, inverse_total); its_promise > best_promise) {
      best = table;
      best_promise = its_promise;
    }
  };
  for (std::size_t bit = 1; bit < cells.size(); bit *= 2) {
    const auto next = [bit](std::size_t cell) { return ((cell | bit) + 1) & ~bit; };
    TwoByTwo parity{.total = total, .first = 0, .second = 0, .both = 0};
    for (std::size_t cell = 0; cell < cells.size(); cell = next(cell)) {
      parity.first += cells[cell];
      if (has_odd_parity(cell)) continue;
      parity.second += cells[cell] + cells[cell | bit];
      parity.both += cells[cell];
    }
    consider(parity);
    for (std::size_t cell = 0; cell < cells.size(); cell = next(cell)) {
      const Count others = cells[cell] + cells[cell | bit];
      if (others != 0) consider({total, parity.first, others, cells[cell]});
    }
  }
  return best;
}

/// ln of the number of splits that the exact test chooses among.
double log_splits(std::size_t size) {
  return size == 2 ? 0 : std::log(static_cast<double>(size * ((std::size_t{1} << (size - 1)) + 1)));
}

/// ln of a p that is valid at any level and for any expected cells.
double log_exact_p(std::span<const Count> cells, std::size_t size) {
  if (size == 2) return statistics::log_fisher_two_sided(pair_table(cells));
  return statistics::log_fisher_two_sided(best_split(cells)) + log_splits(size);
}

/// A value just below the first one at which `passes` turns true.
template <typename Passes>
double just_below_first(Passes passes) {
  constexpr int kHalvings = 20;
  double low = 0;
  double high = 1;
  while (!passes(high)) high *= 2;
  for (int step = 0; step < kHalvings; ++step) {
    const double middle = (low + high) / 2;
    (passes(middle) ? high : low) = middle;
  }
  return low * (1 - 1e-9);
}

}  // namespace

double log_chi2_p(double chi2, std::size_t size, std::optional<double> degrees) {
  return statistics::log_chi2_tail(chi2, degrees.value_or(degrees_of_freedom(size)));
}

Significance::Significance(const DependenceOptions& options, Items items)
    : log_alpha_(std::log(options.alpha.value_or(kDefaultAlpha))),
      corrects_(options.correction != Correction::kNone),
      degrees_(options.df),
      log_corrections_(kMaxTableItems + 1),
      least_chi2_(kMaxTableItems + 1) {
  // The parts 1/2, 1/4, ... end at the largest size, and are scaled to add up to 1.
  const std::size_t largest =
      std::min(items.in_pairs, std::max<std::size_t>(items.in_larger_sets, 2));
  const double log_sum = std::log1p(-std::exp2(1 - static_cast<double>(largest)));
  for (std::size_t size = 2; size <= std::min(largest, kMaxTableItems); ++size) {
    if (corrects_) {
      const auto among = static_cast<double>(size == 2 ? items.in_pairs : items.in_larger_sets);
      const auto chosen = static_cast<double>(size);
      log_corrections_[size] =
          statistics::log_choose(among, chosen) + (chosen - 1) * std::numbers::ln2 + log_sum;
    }
    least_chi2_[size] = -1;
  }
}

double Significance::least_chi2(std::size_t size) const {
  const double known = least_chi2_[size].load(std::memory_order_relaxed);
  if (known >= 0) return known;
  return least_chi2_[size] = just_below_first([&](double chi2) {
           return log_chi2_p(chi2, size, degrees_) + log_corrections_[size] <= log_alpha_;
         });
}

// An item can fall on the baskets in at most C(n, n/2) ways, so no exact p is below one in that
// many.
std::size_t Significance::largest_size(Count basket_count) const {
  const auto baskets = static_cast<double>(basket_count);
  const double room = log_alpha_ + statistics::log_choose(baskets, std::floor(baskets / 2)) + 1e-6;
  if (!corrects_ || log_splits(kMaxTableItems) <= room) return kUnlimited;
  std::size_t size = kMaxTableItems;
  while (size > 1 && log_splits(size) + log_corrections_[size] > room) --size;
  return size;
}

bool Significance::passes_pair(const TwoByTwo& table) const {
  const auto real = [](Count count) { return static_cast<double>(count); };
  const double total = real(table.total);
  const double both = real(table.both);
  const double expected = real(table.first) * real(table.second) / total;
  const double variance =
      expected * (1 - real(table.first) / total) * (1 - real(table.second) / total);
  const double chi2 = (both - expected) * (both - expected) / variance;
  if (!(chi2 >= least_chi2(2))) return false;
  const double log_level = log_alpha_ - log_corrections_[2];
  // least_chi2 is a hair low, so only the values just above it need their p.
  if (chi2 < least_chi2(2) * 1.001 + 1e-5 && log_chi2_p(chi2, 2, degrees_) > log_level)
    return false;
  if (!corrects_) return true;

  // Two-sided, p is the upper tail and at most `expected` + 1 lower counts that are no likelier
  // than this one. Chernoff's bound covers the tail, and so each of those counts.
  const double log_chernoff = both - expected - both * std::log(both / expected);
  if (log_chernoff < log_level && log_chernoff + std::log(expected + 2) <= log_level) return true;
  const double log_own = statistics::log_hypergeometric(table);
  if (log_own > log_level) return false;
  // Each count above this one is less likely than the last by this ratio or more.
  const double rest = real(table.total + table.both - table.first - table.second) + 1;
  const double step =
      real(table.first - table.both) * real(table.second - table.both) / ((both + 1) * rest);
  if (step < 1 && log_own + std::log(1 / (1 - step) + expected + 1) <= log_level) return true;
  return statistics::log_fisher_two_sided(table) <= log_level;
}

std::optional<double> Significance::correct_one_sided(double log_p, std::size_t size) const {
  const double log_corrected = std::min(0.0, log_p + std::numbers::ln2) + log_corrections_[size];
  return log_corrected <= log_alpha_ ? std::optional(log_corrected) : std::nullopt;
}

std::optional<double> Significance::test(std::span<const Count> cells, double chi2) const {
  const auto size = static_cast<std::size_t>(std::countr_zero(cells.size()));
  if (chi2 < least_chi2(size)) return std::nullopt;
  const double log_exact = corrects_ ? log_exact_p(cells, size) : -HUGE_VAL;
  if (log_exact + log_corrections_[size] > log_alpha_) return std::nullopt;
  const double log_corrected =
      std::max(log_exact, log_chi2_p(chi2, size, degrees_)) + log_corrections_[size];
  return log_corrected <= log_alpha_ ? std::optional(log_corrected) : std::nullopt;
}

}  // namespace tallyset
