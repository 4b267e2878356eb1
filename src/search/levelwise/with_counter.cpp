#include "search/levelwise/with_counter.hpp"

namespace tallyset {

PairCounts WithCounter::count_pairs(std::size_t item_count, Count min_count) {
  // Every pair that is frequent with W is frequent, and both lists fall. But `all_` may lack the
  // pairs of items that the search leaves out, whose counts nobody reads.
  PairCounts pairs = within_.count_pairs(item_count, min_count);
  const PairCounts all = all_.count_pairs(item_count, min_count);
  for (std::size_t first = 0; first < item_count; ++first) {
    std::size_t from = all.partners.offsets[first];
    const std::size_t end = all.partners.offsets[first + 1];
    for (auto at = pairs.partners.offsets[first]; at < pairs.partners.offsets[first + 1]; ++at) {
      while (from < end && all.partners.items[from] > pairs.partners.items[at]) ++from;
      if (from < end) pairs.counts[at] = all.counts[from];
    }
  }
  return pairs;
}

void WithCounter::count(const CandidateBatch& batch, std::span<Count> supports, unsigned worker) {
  Buffer<Count> with(supports.size());
  within_.count(batch, with, worker);
  all_.count(batch, supports, worker);
  for (std::size_t at = 0; at < supports.size(); ++at) {
    if (with[at] < min_count_) supports[at] = 0;
  }
}

}  // namespace tallyset
