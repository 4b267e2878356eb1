#include "search/ranking/itemsets.hpp"

#include <algorithm>
#include <vector>

#include "base/tuning.hpp"
#include "platform/compiler.hpp"
#include "sets/emitter.hpp"

namespace tallyset {
namespace {

/// How many sets ahead to ask for memory that is read in a scattered order.
constexpr std::size_t kLookAhead = 8;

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

void prefetch_set(const Itemsets& sets, std::span<const std::uint32_t> positions, std::size_t at) {
  if (at + 2 * kLookAhead >= positions.size()) return;
  prefetch_read(&sets.sets.offsets[positions[at + 2 * kLookAhead]]);
  prefetch_read(&sets.counts[positions[at + kLookAhead]]);
  prefetch_read(sets.sets[positions[at + kLookAhead]].data());
}

std::size_t task_count(std::span<const std::uint32_t> positions) {
  return (positions.size() + tuning::kSetsPerTask - 1) / tuning::kSetsPerTask;
}

std::span<const std::uint32_t> task_positions(std::span<const std::uint32_t> positions,
                                              std::size_t task) {
  const std::size_t first = task * tuning::kSetsPerTask;
  return positions.subspan(first, std::min(tuning::kSetsPerTask, positions.size() - first));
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

Itemsets gather(const Itemsets& sets, std::span<const std::uint32_t> positions, Context& context) {
  std::vector<Extent> places(task_count(positions) + 1);
  context.parallel_for(task_count(positions), [&](std::size_t task, unsigned /*worker*/) {
    Extent extent;
    for (const std::uint32_t set : task_positions(positions, task)) {
      extent += {1, sets.sets[set].size()};
    }
    places[task + 1] = extent;
  });
  for (std::size_t task = 1; task < places.size(); ++task) places[task] += places[task - 1];

  const bool with_bounds = !sets.bounds.empty();
  context.require_memory(places.back().bytes(with_bounds), "the sorted sets");
  Itemsets picked{.stats = sets.stats};
  resize(picked, places.back(), with_bounds);
  context.parallel_for(task_count(positions), [&](std::size_t task, unsigned /*worker*/) {
    Extent place = places[task];
    for (const std::uint32_t set : task_positions(positions, task)) {
      prefetch_set(sets, positions, place.sets);
      std::ranges::copy(sets.sets[set], picked.sets.items.data() + place.items);
      picked.counts[place.sets] = sets.counts[set];
      if (with_bounds) picked.bounds[place.sets] = sets.bounds[set];
      place += {1, sets.sets[set].size()};
      picked.sets.offsets[place.sets] = place.items;
    }
  });
  return picked;
}

void replay(const Itemsets& sets, std::span<const std::uint32_t> positions, Sink& sink,
            Context& context) {
  context.begin_phase("writing");
  const Task emit_sets = [&](std::size_t task, Emitter& emitter) {
    constexpr std::size_t kNanosecondsPerSet = 30;
    std::size_t at = task * tuning::kSetsPerTask;
    for (const std::uint32_t set : task_positions(positions, task)) {
      prefetch_set(sets, positions, at++);
      emitter.set_prefix(sets.sets[set]);
      if (sets.bounds.empty()) {
        emitter.emit(sets.counts[set]);
      } else {
        emitter.emit_bounded(sets.counts[set], sets.bounds[set]);
      }
    }
    emitter.should_fork(tuning::kSetsPerTask * kNanosecondsPerSet);
  };
  emit_in_order(task_count(positions), emit_sets, {}, sink, context);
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
