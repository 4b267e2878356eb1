#include "search/ranking/pair_limits.hpp"

#include <algorithm>
#include <cmath>

#include "base/real.hpp"
#include "search/ranking/top_trials.hpp"

namespace tallyset {
namespace {

/// The steps of counting that any data may take: a few seconds once, or a blink each time.
constexpr double kStepsOnce = 1e10;
constexpr double kStepsOften = 1e8;
/// Large data may take as many as baskets of a thousand items would.
constexpr double kStepsPerEntry = 500;
constexpr std::size_t kMostFrequentPairs = 100'000;
constexpr std::size_t kRowsPerCheckpoint = 4096;

}  // namespace

double frequent_share(const Source& source, Count min_count) {
  double all = 0;
  double frequent = 0;
  for (const Count count : source.dictionary().counts()) {
    all += real(count);
    frequent += count >= min_count ? real(count) : 0;
  }
  return all == 0 ? 1 : frequent / all;
}

double pairs_met(const Baskets& rows, std::size_t item_count, Context& context) {
  const bool counts_all = item_count == kUnlimited;
  double pairs = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (row % kRowsPerCheckpoint == 0) context.checkpoint();
    const auto is_counted = [&](Item item) { return item < item_count; };
    const double size = counts_all
                            ? real(rows[row].size())
                            : static_cast<double>(std::ranges::count_if(rows[row], is_counted));
    pairs += real(rows.weight(row)) * (size * (size - 1) / 2);
  }
  return pairs;
}

// Pairs are counted in the baskets or from bitmaps, whichever takes fewer steps.
Count count_with_quick_pairs(const Source& source, Count floor, PairCounting counting,
                             Context& context) {
  const Dictionary& dictionary = source.dictionary();
  if (source.data() == nullptr) return floor;
  double entries = 0;
  for (const Count count : dictionary.counts()) entries += real(count);
  const double most = std::max(counting == PairCounting::kOnce ? kStepsOnce : kStepsOften,
                               kStepsPerEntry * entries);
  const auto suits_bitmaps = [&](Count min_count) {
    const double items = real(dictionary.frequent_size(min_count));
    return items * items / 2 * std::ceil(real(source.basket_count()) / 64) <= most;
  };
  if (suits_bitmaps(floor) || pairs_met(source.data()->baskets(), kUnlimited, context) <= most)
    return floor;
  Count low = floor;
  Count high = dictionary.counts()[0] + 1;
  while (low < high) {
    const Count middle = low + (high - low) / 2;
    if (suits_bitmaps(middle) ||
        pairs_met(source.data()->baskets(), dictionary.frequent_size(middle), context) <= most) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

Count count_with_affordable_pairs(const Source& source, Count floor, Context& context) {
  if (source.data() == nullptr) return floor;
  const Count quick = count_with_quick_pairs(source, floor, PairCounting::kOnce, context);
  return count_with_few_pairs(*source.data(), {}, quick, kMostFrequentPairs, context);
}

}  // namespace tallyset
