#include "search/ranking/itemsets.hpp"

#include <algorithm>
#include <vector>

#include "base/tuning.hpp"

namespace tallyset {
namespace {

/// The required items of one family after another, kept in label order.
class SortedPrefix {
 public:
  explicit SortedPrefix(const Ranks& ranks) : ranks_(ranks) {}

  /// Moves on to the next family, writes its required items, and returns their end.
  Item* advance(std::uint32_t kept, ItemSpan added, Item* out) {
    std::size_t size = 0;
    for (const Entry entry : std::span(entries_).first(size_)) {
      entries_[size] = entry;
      size += entry.depth < kept ? 1 : 0;
    }
    size_ = kept + added.size();
    if (entries_.size() < size_) entries_.resize(size_);
    const bool insert = added.size() <= tuning::kMostInsertions;
    for (const Item item : added) {
      const Entry entry{ranks_[item], static_cast<std::uint32_t>(size), item};
      std::size_t at = size++;
      for (; insert && at > 0 && entries_[at - 1].rank > entry.rank; --at) {
        entries_[at] = entries_[at - 1];
      }
      entries_[at] = entry;
    }
    const std::span entries = std::span(entries_).first(size_);
    if (!insert) std::ranges::sort(entries, {}, &Entry::rank);
    for (const Entry& entry : entries) *out++ = entry.item;
    return out;
  }

 private:
  struct Entry {
    std::uint32_t rank;
    /// Its place in the order in which items were added.
    std::uint32_t depth;
    Item item;
  };

  const Ranks& ranks_;
  std::vector<Entry> entries_;
  std::size_t size_ = 0;
};

Item* copy_with(ItemSpan sorted, Item added, const Ranks& ranks, Item* out) {
  const std::uint32_t rank = ranks[added];
  std::size_t before = 0;
  for (std::size_t at = 0; at < sorted.size(); ++at) {
    const std::size_t later = ranks[sorted[at]] > rank ? 1 : 0;
    out[at + later] = sorted[at];
    before += 1 - later;
  }
  out[before] = added;
  return out + sorted.size() + 1;
}

}  // namespace

Extent extent_of(const SetBatch& batch) {
  Extent extent;
  for (const Family& family : batch.families) {
    const std::size_t sets = std::size_t{1} << family.optional;
    extent += {sets, sets * (family.kept + family.added) + sets / 2 * family.optional};
  }
  return extent;
}

void resize(Itemsets& sets, Extent extent, bool with_bounds) {
  sets.sets.offsets.resize(extent.sets + 1);
  sets.sets.items.resize(extent.items);
  sets.counts.resize(extent.sets);
  sets.bounds.resize(with_bounds ? extent.sets : 0);
}

void expand_batch(const SetBatch& batch, const Ranks& ranks, Itemsets& sets, Extent place) {
  if (!sets.bounds.empty()) std::ranges::copy(batch.bounds, sets.bounds.data() + place.sets);
  SortedPrefix prefix(ranks);
  const Item* next = batch.items.data();
  Item* const items = sets.sets.items.data();
  Item* out = items + place.items;
  std::uint64_t* ends = sets.sets.offsets.data() + place.sets + 1;
  Count* counts = sets.counts.data() + place.sets;
  for (const Family& family : batch.families) {
    const Item* const first = out;
    out = prefix.advance(family.kept, {next, family.added}, out);
    next += family.added;
    ends[0] = static_cast<std::uint64_t>(out - items);
    std::size_t done = 1;
    for (std::uint32_t j = 0; j < family.optional; ++j, ++next, done *= 2) {
      const Item* from = first;
      for (std::size_t set = 0; set < done; from = items + ends[set++]) {
        out = copy_with({from, items + ends[set]}, *next, ranks, out);
        ends[done + set] = static_cast<std::uint64_t>(out - items);
      }
    }
    ends += done;
    counts = std::fill_n(counts, done, family.count);
  }
}

void assign_batch(const SetBatch& batch, LabelRanks& ranks, Itemsets& sets) {
  resize(sets, extent_of(batch), !batch.bounds.empty());
  expand_batch(batch, *ranks.covering(batch.items), sets, {});
}

Frame sets_frame(Itemsets found, Count basket_count, bool bounds) {
  Buffer<double> supports(found.counts.size());
  std::ranges::transform(found.counts, supports.begin(), [&](Count count) {
    return static_cast<double>(count) / static_cast<double>(basket_count);
  });
  Frame frame;
  frame.columns.push_back({"items", std::move(found.sets)});
  frame.columns.push_back({"count", std::move(found.counts)});
  frame.columns.push_back({"support", std::move(supports)});
  const auto add_bound = [&](const char* name, Count Interval::*end) {
    Buffer<Count> values(found.bounds.size());
    std::ranges::transform(found.bounds, values.begin(), end);
    frame.columns.push_back({name, std::move(values)});
  };
  if (bounds) {
    add_bound("lower", &Interval::lower);
    add_bound("upper", &Interval::upper);
  }
  return frame;
}

}  // namespace tallyset
