#include "search/ranking/top_trials.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>

#include "base/pair_map.hpp"
#include "base/real.hpp"
#include "baskets/rows.hpp"
#include "search/ranking/pair_limits.hpp"
#include "tallyset/counter.hpp"

namespace tallyset {
namespace {

/// The pairs of this many items take a few milliseconds to count.
constexpr std::size_t kSampledItems = 1500;

}  // namespace

Count count_with_few_pairs(const Dataset& data, ItemSpan with, Count trial, std::size_t most_pairs,
                           Context& context) {
  const std::size_t items = data.dictionary().frequent_size(trial);
  const std::size_t step = items / kSampledItems;
  if (step < 2) return trial;
  const Baskets holding = with.empty() ? Baskets() : select_baskets(data.baskets(), with, context);
  const Baskets& baskets = with.empty() ? data.baskets() : holding;
  // Each frequent pair takes `trial` of the pairs that baskets hold.
  if (pairs_met(baskets, kUnlimited, context) / real(trial) < 100 * real(most_pairs)) return trial;

  std::vector<Item> numbers(items, kLeftOut);
  for (std::size_t item = 0; item < items; item += step) {
    numbers[item] = static_cast<Item>(item / step);
  }
  const Baskets sample = renumber_items(baskets, numbers, context);
  const std::size_t sampled = items / step + 1;
  Buffer<Count> counts = make_counter(sample, sampled, context)->count_pairs(sampled, trial).counts;
  const std::size_t allowed = most_pairs / (step * step);
  if (counts.size() <= allowed) return trial;
  std::ranges::nth_element(counts, counts.begin() + allowed, std::greater());
  return counts[allowed] + 1;
}

// Swapping an item for an unused twin keeps a set's count, size and kind. A non-derivable or free
// set holds two twins at most, and a frequent set above the least size can shed all but one. So a
// set with a later twin than these has `wanted` better variants.
std::vector<Item> spare_twins(const Dataset& data, const SearchOptions& options, std::size_t wanted,
                              Context& context) {
  const Dictionary& dictionary = data.dictionary();
  const std::size_t frequent = dictionary.frequent_size(options.min_count);
  if (options.kind == Kind::kClosed || options.kind == Kind::kMaximal ||
      options.border != Border::kNone || wanted >= frequent || options.min_size >= frequent) {
    return {};
  }
  const std::size_t needed =
      wanted + options.min_size + options.with.size() + options.without.size() + 2;
  const std::size_t large = needed + kSampledItems;
  std::vector<std::size_t> long_rows;
  for (std::size_t row = 0; row < data.row_count(); ++row) {
    if (data.baskets()[row].size() >= large) long_rows.push_back(row);
  }
  if (long_rows.empty()) return {};

  // Each long row splits the groups so far. The twins in a large group are in long rows alone.
  std::vector<std::uint64_t> groups(dictionary.size(), 0);
  std::vector<Count> counts(dictionary.size(), 0);
  std::uint64_t next_group = 1;
  for (const std::size_t row : long_rows) {
    context.checkpoint();
    PairMap parts;
    for (const Item item : data.baskets()[row]) {
      const std::uint64_t old = groups[item];
      groups[item] = next_group + parts.insert(static_cast<std::uint32_t>(old >> 32U),
                                               static_cast<std::uint32_t>(old),
                                               static_cast<std::uint32_t>(parts.size()));
      counts[item] += data.baskets().weight(row);
    }
    next_group += parts.size();
  }
  std::vector<Item> items;
  for (Item item = 0; item < frequent; ++item) {
    if (counts[item] == dictionary.counts()[item]) items.push_back(item);
  }
  const std::vector<std::uint32_t> ranks = dictionary.label_ranks(frequent);
  std::ranges::sort(items, {}, [&](Item item) { return std::pair(groups[item], ranks[item]); });
  std::vector<Item> spare;
  for (std::size_t at = needed; at < items.size(); ++at) {
    if (groups[items[at]] == groups[items[at - needed]] &&
        std::ranges::count(options.with, items[at]) == 0) {
      spare.push_back(items[at]);
    }
  }
  return spare;
}

}  // namespace tallyset
