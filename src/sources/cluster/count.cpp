#include <algorithm>
#include <numeric>
#include <utility>

#include "sources/cluster/wire.hpp"
#include "tallyset/cluster.hpp"
#include "tallyset/counter.hpp"

namespace tallyset::cluster {
namespace {

/// Lists every pair that occurs, since one that is rare here may be frequent over all blocks.
std::vector<Slice> count_pairs(std::size_t item_count, std::string_view block, Context& context) {
  Buffer<Item> numbers(item_count);
  std::iota(numbers.begin(), numbers.end(), Item{0});
  Baskets baskets;
  unpack_baskets(block, numbers, 2, baskets);
  const PairCounts pairs = make_counter(baskets, item_count, context)->count_pairs(item_count, 1);
  const ItemLists& partners = pairs.partners;
  std::vector<Slice> slices;
  SliceWriter writer(slices);
  for (std::size_t item = 0; item < partners.size(); ++item) {
    for (auto place = partners.offsets[item + 1]; place-- > partners.offsets[item];) {
      writer.add(first_pair_key(item) + partners.items[place], pairs.counts[place]);
    }
  }
  return slices;
}

/// Keeps the numbers of the items that some candidate holds, and leaves out the rest.
Buffer<Item> items_in_use(const CandidateBatch& batch, std::size_t item_count) {
  Buffer<Item> numbers(item_count, kNoItem);
  for (const ItemSpan items : {batch.prefixes, batch.extensions}) {
    for (const Item item : items) {
      if (item >= item_count) fail_damaged();
      numbers[item] = item;
    }
  }
  return numbers;
}

std::vector<Slice> count_candidates(const CandidateBatch& batch, std::size_t item_count,
                                    std::string_view block, Context& context) {
  if (batch.offsets.empty() || !std::ranges::is_sorted(batch.offsets) ||
      batch.offsets.back() != batch.extensions.size() ||
      batch.prefixes.size() != (batch.offsets.size() - 1) * batch.prefix_size) {
    fail_damaged();
  }
  Buffer<Count> totals(batch.extensions.size(), 0);
  Baskets baskets;
  unpack_baskets(block, items_in_use(batch, item_count), batch.prefix_size + 1, baskets);
  make_counter(baskets, item_count, context)->count(batch, totals, 0);
  std::vector<Slice> slices;
  SliceWriter writer(slices);
  for (std::size_t i = 0; i < totals.size(); ++i) writer.add(i, totals[i]);
  return slices;
}

}  // namespace

std::vector<Slice> count_block(std::string_view request, std::string_view block, Context& context) {
  WireReader reader(request);
  const std::size_t item_count = reader.number();
  const std::size_t prefix_size = reader.number();
  const Buffer<Item> prefixes = reader.array();
  const Buffer<std::uint32_t> offsets = reader.array();
  const Buffer<Item> extensions = reader.array();
  if (item_count > kNoItem) fail_damaged();
  if (prefix_size == 0) return count_pairs(item_count, block, context);
  return count_candidates({prefix_size, prefixes, offsets, extensions}, item_count, block, context);
}

SliceSum::SliceSum() : totals_(kSliceKeys, 0) {}

void SliceSum::add(std::string_view counts) {
  for_each_count(counts, [&](std::uint32_t place, Count count) {
    if (totals_[place] == 0) touched_.push_back(place);
    totals_[place] += count;
  });
}

std::string SliceSum::take(Count min_count) {
  std::erase_if(touched_, [&](std::uint32_t place) {
    if (totals_[place] >= min_count) return false;
    totals_[place] = 0;
    return true;
  });
  std::ranges::sort(touched_);
  std::vector<Slice> slices;
  SliceWriter writer(slices);
  for (const std::uint32_t place : touched_) writer.add(place, std::exchange(totals_[place], 0));
  touched_.clear();
  return slices.empty() ? std::string() : std::move(slices.front().counts);
}

}  // namespace tallyset::cluster
