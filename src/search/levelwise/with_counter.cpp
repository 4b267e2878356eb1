#include "search/levelwise/with_counter.hpp"

#include <algorithm>

#include "search/candidate_groups.hpp"
#include "search/levelwise/local_counter.hpp"

namespace tallyset {
namespace {

/// The supports of some frequent pairs, from a counter that may only be able to count them all.
Buffer<Count> count_listed_pairs(Counter& counter, const ItemLists& listed, Count min_count) {
  if (auto* const local = dynamic_cast<LocalCounter*>(&counter)) {
    return local->count_listed_pairs(listed);
  }
  // Both lists fall. But `all` may lack the pairs of items that the search leaves out, whose counts
  // nobody reads.
  const PairCounts all = counter.count_pairs(listed.size(), min_count);
  Buffer<Count> supports(listed.items.size(), 0);
  for (std::size_t first = 0; first < listed.size(); ++first) {
    std::size_t from = all.partners.offsets[first];
    const std::size_t end = all.partners.offsets[first + 1];
    for (auto at = listed.offsets[first]; at < listed.offsets[first + 1]; ++at) {
      while (from < end && all.partners.items[from] > listed.items[at]) ++from;
      if (from < end) supports[at] = all.counts[from];
    }
  }
  return supports;
}

}  // namespace

bool WithCounter::holds_all(ItemSpan prefix, Item last) const {
  return std::ranges::all_of(
      with_, [&](Item item) { return item == last || std::ranges::count(prefix, item) != 0; });
}

PairCounts WithCounter::count_pairs(std::size_t item_count, Count min_count) {
  PairCounts pairs = within_.count_pairs(item_count, min_count);
  ItemLists unknown;
  Buffer<std::uint64_t> places;
  for (Item first = 0; first < item_count; ++first) {
    for (auto at = pairs.partners.offsets[first]; at < pairs.partners.offsets[first + 1]; ++at) {
      if (holds_all({&first, 1}, pairs.partners.items[at])) continue;
      unknown.items.push_back(pairs.partners.items[at]);
      places.push_back(at);
    }
    unknown.offsets.push_back(places.size());
  }
  const Buffer<Count> supports = count_listed_pairs(all_, unknown, min_count);
  for (std::size_t at = 0; at < places.size(); ++at) pairs.counts[places[at]] = supports[at];
  return pairs;
}

void WithCounter::count(const CandidateBatch& batch, std::span<Count> supports, unsigned worker) {
  Buffer<Count> with(supports.size());
  within_.count(batch, with, worker);
  all_.count(batch, supports, worker);
  const Count* within = with.data();
  for_each_group(batch, supports, [&](ItemSpan prefix, ItemSpan items, std::span<Count> counts) {
    for (std::size_t at = 0; at < items.size(); ++at, ++within) {
      if (*within < min_count_) {
        counts[at] = 0;
      } else if (holds_all(prefix, items[at])) {
        counts[at] = *within;
      }
    }
  });
}

}  // namespace tallyset
