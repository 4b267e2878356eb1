#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <string>

#include "kernels/inclusion_exclusion.hpp"
#include "tallyset/deduce.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

/// The smallest cell of even depth and that of odd depth.
std::array<Count, 2> smallest_cells(std::span<const Count> cells, std::size_t depth) {
  std::array<Count, 2> smallest{cells[0], std::numeric_limits<Count>::max()};
  for (std::size_t position = 1; position < cells.size(); ++position) {
    const auto absent = static_cast<std::size_t>(std::popcount(position));
    if (absent <= depth) smallest[absent % 2] = std::min(smallest[absent % 2], cells[position]);
  }
  return smallest;
}

}  // namespace

void require_table_size(std::size_t items) {
  if (items <= kMaxTableItems) return;
  throw LimitError("a table of " + std::to_string(items) + " items has 2^" + std::to_string(items) +
                   " cells; the limit is " + std::to_string(kMaxTableItems) +
                   " items, so ask for smaller sets");
}

void quick_inclusion_exclusion(std::span<Count> values, Isa isa) {
  kernels::inclusion_exclusion_kernels(isa).subtract_subsets(values.data(), values.size());
}

Interval deduction_bounds(std::span<const Count> cells, std::size_t depth) {
  if (cells.size() == 1) return {cells[0], cells[0]};
  const auto [even, odd] = smallest_cells(cells, depth);
  return {cells[0] - even, cells[0] + odd};
}

void expect_independent(std::span<const Count> item_counts, Count basket_count,
                        std::vector<double>& expected) {
  const auto total = static_cast<double>(basket_count);
  expected.resize(std::size_t{1} << item_counts.size());
  expected[0] = total;
  std::size_t filled = 1;
  for (const Count count : item_counts) {
    const double present = static_cast<double>(count) / std::max(total, 1.0);
    const double absent = static_cast<double>(basket_count - count) / std::max(total, 1.0);
    for (std::size_t position = 0; position < filled; ++position) {
      expected[filled + position] = expected[position] * absent;
      expected[position] *= present;
    }
    filled *= 2;
  }
}

double chi_squared(std::span<const Count> cells, std::span<const double> expected) {
  double sum = 0;
  for (std::size_t position = 0; position < cells.size(); ++position) {
    const double gap = static_cast<double>(cells[position]) - expected[position];
    if (expected[position] > 0) sum += gap * gap / expected[position];
  }
  return sum;
}

double degrees_of_freedom(std::size_t items) {
  return std::ldexp(1.0, static_cast<int>(items)) - static_cast<double>(items) - 1;
}

double entropy(std::span<const Count> cells) {
  double total = 0;
  for (const Count cell : cells) total += static_cast<double>(cell);
  double sum = 0;
  for (const Count cell : cells) {
    const double share = static_cast<double>(cell) / total;
    if (cell != 0) sum -= share * std::log(share);
  }
  return sum;
}

}  // namespace tallyset
