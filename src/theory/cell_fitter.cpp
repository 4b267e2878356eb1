#include "theory/cell_fitter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace tallyset {
namespace {

/// Fitting stops when every margin is this close, or else after so many visits to cells, but never
/// before the least sweeps.
constexpr double kTolerance = 1e-5;
constexpr std::size_t kCellVisits = 8000;
constexpr std::size_t kLeastSweeps = 6;
/// Scaling up less than this could overflow.
constexpr double kNegligible = 1e-200;
constexpr std::size_t kCellsPerCheckpoint = std::size_t{1} << 14U;

/// Calls `visit(subset)` for each subset of `mask`, rising.
template <typename Visit>
void for_each_subset(std::uint32_t mask, Visit visit) {
  std::uint32_t subset = 0;
  do {
    visit(subset);
    subset = (subset - mask) & mask;
  } while (subset != 0);
}

}  // namespace

void CellFitter::fit(std::span<double> cells, std::span<const Interval> supports,
                     std::size_t most_items, OpenSets open_sets) {
  cells_ = cells;
  supports_ = supports;
  open_sets_ = open_sets;
  classify(most_items);
  scale_to_all();
  // Holding down the small sets lowers the larger ones too, so each size has its turn.
  bool held = false;
  for (std::size_t at = 0; at < open_.size(); ++at) {
    held |= hold_below_bound(open_[at]);
    const bool ends_size =
        at + 1 == open_.size() || std::popcount(open_[at + 1]) != std::popcount(open_[at]);
    if (held && ends_size) {
      scale_to_all();
      held = false;
    }
  }
}

void CellFitter::classify(std::size_t most_items) {
  const auto all = static_cast<Mask>(cells_.size() - 1);
  known_.assign(cells_.size(), 0);
  known_[0] = 1;
  open_.clear();
  for (Mask set = 1; set <= all; ++set) {
    bool subsets_known = static_cast<std::size_t>(std::popcount(set)) <= most_items;
    for (Mask rest = set; rest != 0 && subsets_known; rest &= rest - 1) {
      subsets_known = known_[set ^ (rest & -rest)] != 0;
    }
    known_[set] = subsets_known && supports_[set].exact() ? 1 : 0;
    if (subsets_known && known_[set] == 0) open_.push_back(set);
  }
  std::ranges::sort(open_, {}, [](Mask set) { return std::pair(std::popcount(set), set); });

  // The tables of the largest known sets imply those of the others.
  margins_.clear();
  targets_.clear();
  for (Mask set = 0; set <= all; ++set) {
    bool largest = known_[set] != 0;
    for (Mask rest = all ^ set; rest != 0 && largest; rest &= rest - 1) {
      largest = known_[set | (rest & -rest)] == 0;
    }
    if (largest) append_margin(set, static_cast<double>(supports_[set].lower));
  }
}

void CellFitter::append_margin(Mask items, double support) {
  margins_.push_back({items, targets_.size()});
  for_each_subset(items, [&](Mask subset) {
    targets_.push_back(subset == items ? support : static_cast<double>(supports_[subset].lower));
  });
  const std::span<double> table = std::span(targets_).subspan(margins_.back().first_target);
  for (std::size_t bit = 1; bit < table.size(); bit *= 2) {
    for (std::size_t cell = 0; cell < table.size(); ++cell) {
      if ((cell & bit) == 0) table[cell] -= table[cell | bit];
    }
  }
  for (double& cell : table) cell = std::max(cell, 0.0);
}

// If the true support is log-logistic around the model's m, with the scale s, then its median given
// that it is at most u is m / (1 + 2 (m / u)^(1/s))^s. As s shrinks that becomes the lesser of m
// and u, which has the most entropy.
bool CellFitter::hold_below_bound(Mask items) {
  constexpr double kWorthAMargin = 0.97;
  double support = 0;
  for_each_subset(static_cast<Mask>(cells_.size() - 1) ^ items,
                  [&](Mask others) { support += cells_[items | others]; });
  const auto lower = static_cast<double>(supports_[items].lower);
  const double room = static_cast<double>(supports_[items].upper) - lower;
  const double modelled = (support - lower) / room;
  double share = modelled;
  if (std::popcount(items) == 2)
    share *= std::sqrt(open_sets_.lifts[std::countr_zero(items)] *
                       open_sets_.lifts[std::bit_width(items) - 1]);
  if (share <= 0) return false;
  double held = std::min(share, 1.0);
  if (const double spread = open_sets_.spread; spread > 0) {
    const double odds = std::pow(std::min(share, 1 / share), 1 / spread);
    held /= std::pow(share < 1 ? 1 + 2 * odds : 2 + odds, spread);
  }
  if (modelled <= 1 && held >= kWorthAMargin * modelled && modelled >= kWorthAMargin * held)
    return false;
  append_margin(items, lower + room * held);
  return true;
}

double CellFitter::scale_to(const Margin& margin) {
  const Mask others = static_cast<Mask>(cells_.size() - 1) ^ margin.items;
  const double* target = &targets_[margin.first_target];
  double error = 0;
  for_each_subset(margin.items, [&](Mask present) {
    double* const cells = &cells_[present];
    double sum = 0;
    for_each_subset(others, [&](Mask rest) { sum += cells[rest]; });
    const double wanted = *target++;
    if (sum < kNegligible) return;
    const double factor = wanted / sum;
    error = std::max(error, std::abs(factor - 1));
    for_each_subset(others, [&](Mask rest) { cells[rest] *= factor; });
  });
  return error;
}

// The margins that were chosen for open sets may be at odds, so the known ones have the last word.
void CellFitter::scale_to_all() {
  const std::size_t sweeps =
      std::max(kLeastSweeps, kCellVisits / (margins_.size() * cells_.size()));
  double error = 1;
  for (std::size_t sweep = 0; sweep < sweeps && error > kTolerance; ++sweep) {
    error = 0;
    for (std::size_t at = margins_.size(); at-- > 0;) {
      if (cells_.size() >= kCellsPerCheckpoint) context_->checkpoint();
      error = std::max(error, scale_to(margins_[at]));
    }
  }
}

}  // namespace tallyset
