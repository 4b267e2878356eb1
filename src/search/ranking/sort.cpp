#include <algorithm>
#include <bit>
#include <limits>
#include <utility>
#include <vector>

#include "base/distribute.hpp"
#include "base/tuning.hpp"
#include "baskets/label_order.hpp"
#include "search/ranking/itemsets.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kKeyBits = 64;

/// Sorts sets by packing what decides their order into 64-bit keys: first the count's distance
/// from the highest, the size and as many ranks as fit, then, among equal keys, the next ranks.
class SetOrder {
 public:
  SetOrder(const Itemsets& sets, const Ranks& ranks)
      : sets_(sets.sets),
        counts_(sets.counts),
        ranks_(ranks),
        rank_bits_(std::bit_width(ranks.size() | 1U)) {
    std::size_t largest = 0;
    for (std::size_t set = 0; set < sets_.size(); ++set) {
      largest = std::max(largest, sets_[set].size());
      highest_ = std::max(highest_, counts_[set]);
    }
    size_bits_ = std::bit_width(largest);
    const std::size_t head_bits = std::bit_width(highest_) + size_bits_;
    if (head_bits > kKeyBits) throw LimitError("these counts are too large to sort");
    first_ranks_ = std::min(largest, (kKeyBits - head_bits) / rank_bits_);
  }

  [[nodiscard]] std::uint64_t first_key(std::uint32_t set) const {
    const std::uint64_t head = (highest_ - counts_[set]) << size_bits_ | sets_[set].size();
    return with_ranks(head, sets_[set], 0, first_ranks_);
  }

  /// `values` hold their first keys.
  void sort(std::span<Keyed> values) const { sort_from(values, first_ranks_); }

 private:
  [[nodiscard]] std::uint64_t with_ranks(std::uint64_t key, ItemSpan items, std::size_t first,
                                         std::size_t count) const {
    for (std::size_t at = first; at < first + count; ++at) {
      key = key << rank_bits_ | (at < items.size() ? ranks_[items[at]] : 0U);
    }
    return key;
  }

  /// The keys cover the items before `depth`.
  void sort_from(std::span<Keyed> values, std::size_t depth) const {
    if (values.size() <= tuning::kFewSets) {
      std::ranges::sort(values, {}, &Keyed::key);
    } else {
      sort_keyed(values);
    }
    for (std::size_t first = 0, last = 0; first < values.size(); first = last) {
      while (last < values.size() && values[last].key == values[first].key) ++last;
      if (last - first > 1) break_tie(values.subspan(first, last - first), depth);
    }
  }

  void break_tie(std::span<Keyed> values, std::size_t depth) const {
    // Past this, comparing whole sets keeps the recursion shallow.
    constexpr std::size_t kDeepest = 128;
    if (depth > kDeepest) {
      const auto rank = [&](Item item) { return ranks_[item]; };
      std::ranges::sort(values, [&](const Keyed& left, const Keyed& right) {
        return std::ranges::lexicographical_compare(sets_[left.position], sets_[right.position], {},
                                                    rank, rank);
      });
      return;
    }
    const std::size_t count = kKeyBits / rank_bits_;
    for (Keyed& value : values) value.key = with_ranks(0, sets_[value.position], depth, count);
    sort_from(values, depth + count);
  }

  const ItemLists& sets_;
  std::span<const Count> counts_;
  const Ranks& ranks_;
  std::size_t rank_bits_;
  std::size_t size_bits_ = 0;
  std::size_t first_ranks_ = 0;
  Count highest_ = 0;
};

}  // namespace

Buffer<std::uint32_t> sorted_positions(const Itemsets& sets, LabelRanks& ranks, Context& context) {
  const std::size_t size = sets.counts.size();
  if (size > std::numeric_limits<std::uint32_t>::max()) {
    throw LimitError(
        compose("cannot sort more than 4294967295 sets; raise the threshold or use {@top}"));
  }
  context.require_memory(size * (sizeof(Keyed) + sizeof(std::uint32_t) + 2), "sorting");
  const std::shared_ptr<const Ranks> table = ranks.covering(sets.sets.items);
  const SetOrder order(sets, *table);
  Buffer<Keyed> values(size);
  std::vector<std::size_t> ends = {size};
  if (size > tuning::kSetsPerSortTask) {
    const auto key_of = [&](std::size_t set) {
      return order.first_key(static_cast<std::uint32_t>(set));
    };
    const Splitters<std::uint64_t> cuts(size, key_of);
    ends = distribute(
        size, Splitters<std::uint64_t>::kBuckets, &context,
        [&](std::size_t set) { return cuts.bucket_of(key_of(set)); },
        [&](std::size_t set, std::size_t place) {
          values[place] = {key_of(set), static_cast<std::uint32_t>(set)};
        });
  } else {
    for (std::uint32_t set = 0; set < size; ++set) values[set] = {order.first_key(set), set};
  }
  Buffer<std::uint32_t> positions(size);
  context.parallel_for(ends.size(), [&](std::size_t bucket, unsigned /*worker*/) {
    const std::span<Keyed> part = bucket_span(values, ends, bucket);
    order.sort(part);
    std::ranges::transform(part, positions.data() + (part.data() - values.data()),
                           &Keyed::position);
  });
  return positions;
}

}  // namespace tallyset
