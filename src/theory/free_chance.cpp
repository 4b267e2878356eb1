#include <algorithm>
#include <cmath>
#include <vector>

#include "tallyset/sizes.hpp"

namespace tallyset {
namespace {

/// Items of one share, whose cells need only be counted and not listed.
struct Group {
  double share;
  std::size_t items;
};

/// Sums over the cells. The union bound gives the lower chance. The product gives the upper one,
/// because the counts of a multinomial are negatively associated.
class CellSums {
 public:
  explicit CellSums(Count basket_count) : baskets_(static_cast<double>(basket_count)) {}

  /// Adds `cells` cells of this chance, and those that negate up to `depth` more items of `groups`.
  void add(std::span<const Group> groups, std::size_t depth, double log_chance, double cells) {
    const double empty = std::exp(baskets_ * std::log1p(-std::exp(log_chance)));
    expected_empty_ += cells * empty;
    log_all_filled_ += cells * std::log1p(-empty);
    for (; depth > 0 && !groups.empty() && !hopeless(); groups = groups.subspan(1)) {
      const auto [share, items] = groups[0];
      const double log_odds = std::log1p(-share) - std::log(share);
      double ways = cells;
      for (std::size_t absent = 1; absent <= std::min(items, depth); ++absent) {
        ways *= static_cast<double>(items - absent + 1) / static_cast<double>(absent);
        add(groups.subspan(1), depth - absent, log_chance + static_cast<double>(absent) * log_odds,
            ways);
      }
    }
  }

  [[nodiscard]] ChanceBounds chance() const {
    const double upper = std::exp(log_all_filled_);
    return {std::clamp(1 - expected_empty_, 0.0, upper), upper};
  }

 private:
  /// Both bounds are 0 to the last digit, whatever cells follow.
  [[nodiscard]] bool hopeless() const { return log_all_filled_ < -750; }

  double baskets_;
  double expected_empty_ = 0;
  double log_all_filled_ = 0;
};

}  // namespace

ChanceBounds free_chance(std::span<const double> shares, Count basket_count, std::size_t depth) {
  if (basket_count == 0) return {0, 0};
  std::vector<Group> groups;
  double log_all_present = 0;
  for (const double share : shares) {
    if (share <= 0 || share >= 1) return {0, 0};
    if (groups.empty() || groups.back().share != share) groups.push_back({share, 0});
    ++groups.back().items;
    log_all_present += std::log(share);
  }
  CellSums sums(basket_count);
  sums.add(groups, depth, log_all_present, 1);
  return sums.chance();
}

}  // namespace tallyset
