#include "analyses/dependence/for_size.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tallyset {
namespace {

using statistics::TwoByTwo;

/// Undoes inclusion-exclusion: position m gets the support of the set without the items of m.
std::vector<Count> subset_supports(std::span<const Count> cells) {
  std::vector<Count> supports(cells.begin(), cells.end());
  for (std::size_t bit = 1; bit < supports.size(); bit *= 2) {
    for (std::size_t mask = bit; mask < supports.size(); mask = (mask + 1) | bit) {
      supports[mask] += supports[mask ^ bit];
    }
  }
  return supports;
}

}  // namespace

std::optional<double> test_for_size(const SizeModel& model, const Significance& significance,
                                    ItemSpan items, std::span<const Count> cells, bool above) {
  const auto log_p = above ? log_p_above : log_p_below;
  if (items.size() == 2) {
    const TwoByTwo table = pair_table(cells);
    Expectation expected{model.expected(items[0], items[1])};
    // Most pairs fail even without the error, which costs as much again.
    if (!significance.correct_one_sided(log_p(table, expected), 2)) return std::nullopt;
    expected.error = model.error(items[0], items[1]);
    return significance.correct_one_sided(log_p(table, expected), 2);
  }
  const auto log_fisher = above ? statistics::log_fisher_greater : statistics::log_fisher_less;
  const std::vector<Count> supports = subset_supports(cells);
  const std::size_t whole = cells.size() - 1;
  double worst = -HUGE_VAL;
  std::vector<Item> first;
  std::vector<Item> second;
  for (std::size_t cut = 1; cut < cells.size() / 2; ++cut) {
    const TwoByTwo table{supports[whole], supports[whole ^ cut], supports[cut], supports[0]};
    worst = std::max(worst, log_fisher(table));
    if (!significance.correct_one_sided(worst, items.size())) return std::nullopt;
    first.clear();
    second.clear();
    for (std::size_t j = 0; j < items.size(); ++j) {
      (((cut >> j) & 1U) != 0 ? first : second).push_back(items[j]);
    }
    worst = std::max(worst, log_p(table, model.expected({first}, {second}, table)));
  }
  return significance.correct_one_sided(worst, items.size());
}

}  // namespace tallyset
