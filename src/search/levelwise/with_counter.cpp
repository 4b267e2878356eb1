#include "search/levelwise/with_counter.hpp"

#include "baskets/rows.hpp"

namespace tallyset {

WithCounter::WithCounter(Counter& all, const Baskets& baskets, std::size_t item_count,
                         const SearchOptions& options, Context& context)
    : all_(all),
      item_count_(item_count),
      min_count_(options.min_count),
      holding_(select_baskets(baskets, options.with, context)),
      within_(make_counter(holding_, item_count, context)) {}

void WithCounter::add_hopeless_items(std::vector<Item>& items) const {
  const std::vector<Count> counts = count_items(holding_, item_count_);
  for (Item item = 0; item < item_count_; ++item) {
    if (counts[item] < min_count_) items.push_back(item);
  }
}

PairCounts WithCounter::count_pairs(std::size_t item_count, Count min_count) {
  // Every pair that is frequent with W is frequent, and both lists fall.
  PairCounts pairs = within_->count_pairs(item_count, min_count);
  const PairCounts all = all_.count_pairs(item_count, min_count);
  for (std::size_t first = 0; first < item_count; ++first) {
    std::size_t from = all.partners.offsets[first];
    for (auto at = pairs.partners.offsets[first]; at < pairs.partners.offsets[first + 1]; ++at) {
      while (all.partners.items[from] != pairs.partners.items[at]) ++from;
      pairs.counts[at] = all.counts[from];
    }
  }
  return pairs;
}

void WithCounter::count(const CandidateBatch& batch, std::span<Count> supports, unsigned worker) {
  Buffer<Count> with(supports.size());
  within_->count(batch, with, worker);
  all_.count(batch, supports, worker);
  for (std::size_t at = 0; at < supports.size(); ++at) {
    if (with[at] < min_count_) supports[at] = 0;
  }
}

}  // namespace tallyset
