#include <algorithm>
#include <bit>
#include <limits>
#include <utility>
#include <vector>

#include "base/distribute.hpp"
#include "base/tuning.hpp"
#include "baskets/label_order.hpp"
#include "search/ranking/ordered_sets.hpp"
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

  /// `values` are sorted by their first keys.
  void break_ties(std::span<Keyed> values) const { break_ties(values, first_ranks_); }

 private:
  [[nodiscard]] std::uint64_t with_ranks(std::uint64_t key, ItemSpan items, std::size_t first,
                                         std::size_t count) const {
    for (std::size_t at = first; at < first + count; ++at) {
      key = key << rank_bits_ | (at < items.size() ? ranks_[items[at]] : 0U);
    }
    return key;
  }

  /// The keys cover the items before `depth`.
  void break_ties(std::span<Keyed> values, std::size_t depth) const {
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
    sort_keyed(values);
    break_ties(values, depth + count);
  }

  const ItemLists& sets_;
  std::span<const Count> counts_;
  const Ranks& ranks_;
  std::size_t rank_bits_;
  std::size_t size_bits_ = 0;
  std::size_t first_ranks_ = 0;
  Count highest_ = 0;
};

Buffer<std::uint32_t> first_positions(const Itemsets& sets, std::size_t top, const Ranks& ranks,
                                      Context& context) {
  constexpr std::size_t kLength = 4 * tuning::kSetsPerTask;
  const std::size_t size = sets.counts.size();
  context.require_memory(size * kSortBytesPerSet, "sorting");
  const SetOrder order(sets, ranks);
  Buffer<Keyed> values(size);
  for_each_run(size, kLength, context, [&](Run run, unsigned /*worker*/) {
    for (auto set = static_cast<std::uint32_t>(run.first); set < run.end; ++set) {
      values[set] = {order.first_key(set), set};
    }
  });
  sort_keyed(values, &context);

  // A task ends where the key changes.
  std::vector<std::size_t> ends;
  for (std::size_t end = 0; end < std::min(top, size); ends.push_back(end)) {
    end = std::min(end + kLength, size);
    while (end < size && values[end].key == values[end - 1].key) ++end;
  }
  Buffer<std::uint32_t> positions(ends.empty() ? 0 : ends.back());
  context.parallel_for(ends.size(), [&](std::size_t task, unsigned /*worker*/) {
    const std::span<Keyed> part = bucket_span(values, ends, task);
    order.break_ties(part);
    std::ranges::transform(part, positions.data() + (part.data() - values.data()),
                           &Keyed::position);
  });
  positions.resize(std::min(top, size));
  return positions;
}

}  // namespace

std::unique_ptr<OrderedSets> sort_sets(HeldSets held, std::size_t top, LabelRanks& ranks,
                                       Context& context) {
  if (held.size() > std::numeric_limits<std::uint32_t>::max()) {
    throw LimitError(
        compose("cannot sort more than 4294967295 sets; raise the threshold or use {@top}"));
  }
  if (auto packed = sort_packed_sets(held, top, ranks, context)) return packed;
  Itemsets sets = std::move(held).expand(ranks, context);
  Buffer<std::uint32_t> positions =
      first_positions(sets, top, *ranks.covering(sets.sets.items), context);
  return sets_at(std::move(sets), std::move(positions));
}

}  // namespace tallyset
