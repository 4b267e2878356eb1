#include "sources/index/estimator.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "platform/compiler.hpp"

namespace tallyset {
namespace {

/// Fewer baskets show no habits, so their estimate is the plain count of most entropy.
constexpr Count kLeastBasketsForHabits = 2 * kLeastBasketsInClass;

}  // namespace

// It compares the log odds ratio of each pair of common items with the size mix's, and takes the
// mean square of the differences less what chance adds to it. Only shortfalls say how far below a
// bound to go, so they count twice and excesses as 0. An infrequent pair counts only if the
// mix has it frequent, and then as if it were just below the threshold.
double Estimator::measure_spread() {
  constexpr Item kCommonItems = 40;
  // About that of a logistic distribution.
  constexpr double kScalePerDeviation = 0.6;
  // Even the counts of unrelated items vary.
  constexpr double kLeastSpread = 0.15;
  const std::span<const Count> counts = sets_->item_counts();
  const Count baskets = sets_->basket_count();
  if (baskets < kLeastBasketsForHabits) return 0;
  const auto items = std::min<std::size_t>(
      kCommonItems, sets_->head().dictionary.frequent_size(sets_->min_count()));
  double squares = 0;
  double pairs = 0;
  for (Item rarer = 1; rarer < items; ++rarer) {
    for (Item other = 0; other < rarer; ++other) {
      const std::array pair{rarer, other};
      if (counts[other] == baskets || sets_->head().dictionary.by_construction(rarer, other))
        continue;
      const Interval support = reader_->rough_support(pair);
      mix_.expect_cells(pair, expected_);
      const auto both = static_cast<double>(support.upper);
      if (!support.exact() && expected_[3] <= both) continue;
      const double first = static_cast<double>(counts[rarer]) - both;
      const double second = static_cast<double>(counts[other]) - both;
      const std::array cells{static_cast<double>(baskets) - first - second - both, first, second,
                             both};
      double difference = 0;
      for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        const double seen = std::max(cells[cell], 0.0) + 1;
        difference += (has_odd_parity(cell) ? -1 : 1) * std::log(seen / (expected_[cell] + 1));
        squares -= 1 / (expected_[cell] + 1);
      }
      if (difference < 0) squares += 2 * difference * difference;
      ++pairs;
    }
  }
  const double deviation = squares > 0 ? std::sqrt(squares / pairs) : 0;
  return std::max(kLeastSpread, kScalePerDeviation * deviation);
}

// It looks up every pair of the item with a frequent one, which among closed sets is a search each.
double Estimator::lift_of(Item item) {
  Habits& habits = sets_->habits();
  if (sets_->basket_count() < kLeastBasketsForHabits) return 1;
  if (item >= habits.lifts.size() || sets_->item_counts()[item] < sets_->min_count() ||
      sets_->is_closed())
    return 1;
  return habits.lifts[item].get([&] {
    return mix_.infrequent_lift(item, [&](Item other) {
      return reader_->rough_support(std::array{std::max(item, other), std::min(item, other)});
    });
  });
}

std::span<const double> Estimator::cells(ItemSpan items) {
  const std::size_t all = low_bits(items.size());
  context_->require_memory((all + 1) * (sizeof(Interval) + 3 * sizeof(double)), "an estimate");
  lifts_.clear();
  for (const Item item : items) lifts_.push_back(lift_of(item));
  const CellFitter::OpenSets open_sets{
      sets_->habits().spread.get([this] { return measure_spread(); }), lifts_};
  mix_.expect_cells(items, expected_);
  if (items.size() > kMostTightlyBoundedItems) {
    // A larger table is fitted to its pairs alone, and a huge one to its items.
    constexpr std::size_t kMostItemsWithPairs = 16;
    const std::size_t most_items = items.size() <= kMostItemsWithPairs ? 2 : 1;
    fitter_.fit(expected_, reader_->subset_supports(items), most_items, open_sets);
    return expected_;
  }
  const ConjunctionBounds& bounds = reader_->conjunctions(items);
  supports_.resize(all + 1);
  for (std::size_t present = 0; present <= all; ++present) {
    supports_[present] = bounds.at(present, 0);
    if (bounds.at(present, all ^ present).upper == 0) expected_[present] = 0;
  }
  fitter_.fit(expected_, supports_, items.size(), open_sets);
  return expected_;
}

std::vector<double> Estimator::table(ItemSpan items) {
  std::vector<Item> falling(items.begin(), items.end());
  std::ranges::sort(falling, std::greater{});
  return as_table(cells(falling), falling, items);
}

}  // namespace tallyset
