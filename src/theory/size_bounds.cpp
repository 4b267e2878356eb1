#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "platform/compiler.hpp"
#include "tallyset/sizes.hpp"

namespace tallyset {
namespace {

constexpr Count kSaturated = std::numeric_limits<Count>::max();

Count saturating_sum(Count left, Count right) { return left + std::min(right, kSaturated - left); }

Count binomial(Count from, Count chosen) {
  if (chosen > from) return 0;
  UInt128 ways = 1;
  for (Count step = 0; step < std::min(chosen, from - chosen); ++step) {
    ways = ways * (from - step) / (step + 1);
    if (ways >= kSaturated) return kSaturated;
  }
  return static_cast<Count>(ways);
}

/// The greatest number in [low, high] that `fits`, given that those which fit come first.
template <typename Fits>
Count greatest(Count low, Count high, Fits fits) {
  while (low < high) {
    const Count middle = high - (high - low) / 2;
    if (fits(middle)) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

/// Writes `sets` as C(m_k, k) + C(m_(k-1), k-1) + ... with falling m, and sums `term(m_i, i)`.
template <typename Term>
Count sum_over_cascade(Count sets, std::size_t size, Term term) {
  Count sum = 0;
  for (Count chosen = size; chosen > 0 && sets > 0; --chosen) {
    const Count from = greatest(chosen, saturating_sum(sets, chosen),
                                [&](Count trial) { return binomial(trial, chosen) <= sets; });
    sum = saturating_sum(sum, term(from, chosen));
    sets -= binomial(from, chosen);
  }
  return sum;
}

}  // namespace

Count cells_within_depth(Count size, std::size_t depth) {
  Count cells = 0;
  for (Count absent = 0; absent <= std::min<Count>(size, depth) && cells != kSaturated; ++absent) {
    cells = saturating_sum(cells, binomial(size, absent));
  }
  return cells;
}

std::size_t largest_free_size(Count basket_count, Count min_count, std::size_t depth) {
  if (min_count > basket_count) return 0;
  const Count room = std::min(saturating_sum(basket_count - min_count, 1), kSaturated - 1);
  const auto log2_room = static_cast<std::size_t>(std::bit_width(room)) - 1;
  if (depth > log2_room) return log2_room;
  return greatest(0, room, [&](Count size) { return cells_within_depth(size, depth) <= room; });
}

double approximate_free_size(Count basket_count, std::size_t depth) {
  if (basket_count == 0) return 0;
  const auto baskets = static_cast<double>(basket_count);
  if (depth == kUnlimited) return std::log2(baskets);
  const auto level = static_cast<double>(depth);
  if (depth == 1) return baskets + 1;
  return std::exp((std::lgamma(level + 1) + std::log(baskets)) / level) + level;
}

Count kruskal_katona_bound(Count sets, std::size_t size) {
  return sum_over_cascade(sets, size,
                          [](Count from, Count chosen) { return binomial(from, chosen + 1); });
}

Count kruskal_katona_total(Count sets, std::size_t size) {
  return sum_over_cascade(sets, size, [](Count from, Count chosen) {
    // C(m, i+1) + ... + C(m, m), read from the other end of the row.
    return from > chosen ? cells_within_depth(from, from - chosen - 1) : 0;
  });
}

}  // namespace tallyset
