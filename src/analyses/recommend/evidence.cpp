#include "analyses/recommend/evidence.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <numeric>
#include <utility>

#include "base/runs.hpp"
#include "baskets/row_parts.hpp"
#include "baskets/rows.hpp"

namespace tallyset::recommend {
namespace {

/// Baskets up to the median size, or up to this one, always count in full.
constexpr std::size_t kLeastUsualSize = 4;
/// A full basket weighs this much. One that would weigh less than 1, at over 500 times the usual
/// size, is left out: it is no customer's choice, and its pairs could outnumber all the others.
constexpr Count kFullWeight = 16;

constexpr std::size_t kEvidenceItemsPerTask = 32;
constexpr std::size_t kLookupsPerTask = 1024;

std::size_t median_size(const Baskets& baskets, std::span<const std::uint32_t> sizes) {
  std::vector<Count> by_size;
  Count total = 0;
  for (std::size_t row = 0; row < sizes.size(); ++row) {
    if (sizes[row] >= by_size.size()) by_size.resize(sizes[row] + 1);
    by_size[sizes[row]] += baskets.weight(row);
    total += baskets.weight(row);
  }
  Count passed = 0;
  for (std::size_t size = 0; size < by_size.size(); ++size) {
    passed += by_size[size];
    if (2 * passed >= total) return size;
  }
  return 0;
}

/// Weighs each basket by the power of two nearest to `full * sqrt(usual size / its size)`.
Baskets weigh_by_size(const Dataset& data, std::span<const char> usable, Count full,
                      Context& context) {
  const Baskets& baskets = data.baskets();
  context.require_memory(baskets.items.size() * sizeof(Item) + baskets.size() * 3 * sizeof(Count),
                         "the baskets to learn from");
  const auto is_kept = [&](Item item) { return item < usable.size() && usable[item] != 0; };
  const auto takes_room = [&, has_tags = data.dictionary().has_tags()](Item item) {
    return (item >= usable.size() || usable[item] != 0) &&
           !(has_tags && data.dictionary().is_tag(item));
  };
  const std::size_t length = rows_per_part(baskets, 0, context);
  Buffer<std::uint32_t> sizes(baskets.size());
  Baskets weighed;
  weighed.offsets.resize(baskets.size() + 1);
  for_each_run(baskets.size(), length, context, [&](Run run, unsigned /*worker*/) {
    for (std::size_t row = run.first; row < run.end; ++row) {
      sizes[row] = static_cast<std::uint32_t>(std::ranges::count_if(baskets[row], takes_room));
      weighed.offsets[row + 1] = std::ranges::count_if(baskets[row], is_kept);
    }
  });
  const std::size_t usual = std::max(kLeastUsualSize, median_size(baskets, sizes));
  weighed.weights.resize(baskets.size());
  for (std::size_t row = 0; row < baskets.size(); ++row) {
    Count weight = full;
    for (std::size_t limit = 2 * usual; sizes[row] > limit; limit *= 4) weight /= 2;
    weighed.weights[row] = weight * baskets.weight(row);
    // A row that weighs nothing stays, but empty.
    const std::uint64_t kept = weighed.weights[row] == 0 ? 0 : weighed.offsets[row + 1];
    weighed.offsets[row + 1] = weighed.offsets[row] + kept;
  }
  weighed.items.resize(weighed.offsets.back());
  for_each_run(baskets.size(), length, context, [&](Run run, unsigned /*worker*/) {
    for (std::size_t row = run.first; row < run.end; ++row) {
      if (weighed.weights[row] == 0) continue;
      std::ranges::copy_if(baskets[row], weighed.items.data() + weighed.offsets[row], is_kept);
    }
  });
  return weighed;
}

/// Sets of one size as a CandidateBatch, each of them once.
struct Batch {
  std::size_t prefix_size;
  std::vector<Item> prefixes = {};
  std::vector<std::uint32_t> offsets = {0};
  std::vector<Item> extensions = {};
  std::vector<Count> supports = {};

  /// Sets come in falling order. Gives the set's place among the extensions.
  std::size_t add(const SmallSet& set) {
    const std::array items{set.first, set.second, set.third};
    const ItemSpan prefix(items.data(), prefix_size);
    if (prefixes.empty() || !std::ranges::equal(prefix, ItemSpan(prefixes).last(prefix_size))) {
      prefixes.insert(prefixes.end(), prefix.begin(), prefix.end());
      offsets.push_back(offsets.back());
    } else if (extensions.back() == items[prefix_size]) {
      return extensions.size() - 1;
    }
    extensions.push_back(items[prefix_size]);
    return offsets.back()++;
  }

  void count(Counter& counter, unsigned worker) {
    supports.resize(extensions.size());
    if (supports.empty()) return;
    counter.count({prefix_size, prefixes, offsets, extensions}, supports, worker);
  }
};

Buffer<Count> count_on_baskets(Counter& counter, std::size_t item_count,
                               std::span<const SmallSet> sets, Context& context) {
  // A set's place, with its last two items as one number that sorts the sets of one first item.
  using Entry = std::pair<std::uint64_t, std::size_t>;
  context.require_memory(sets.size() * (sizeof(Entry) + sizeof(Count)), "the rules to count");
  std::vector<std::size_t> starts(item_count + 2, 0);
  for (const SmallSet& set : sets) ++starts[set.first + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Entry> entries(sets.size());
  for (std::size_t at = 0; at < sets.size(); ++at) {
    const SmallSet& set = sets[at];
    entries[starts[set.first + 1]++] = {std::uint64_t{set.second} << 32U | set.third, at};
  }

  Buffer<Count> counts(sets.size());
  for_each_run(item_count, kEvidenceItemsPerTask, context, [&](Run run, unsigned worker) {
    for (std::size_t first = run.first; first < run.end; ++first) {
      const auto own = std::span(entries).subspan(starts[first], starts[first + 1] - starts[first]);
      std::ranges::sort(own, std::greater<>(), &Entry::first);
      std::array batches{Batch{1}, Batch{2}};
      const auto batch_of = [&](std::size_t at) -> Batch& {
        return batches[sets[at].third == SmallSet::kNoThird ? 0 : 1];
      };
      for (auto& [place, at] : own) place = batch_of(at).add(sets[at]);
      for (Batch& batch : batches) batch.count(counter, worker);
      for (const auto& [place, at] : own) counts[at] = batch_of(at).supports[place];
    }
  });
  return counts;
}

/// A set that is not frequent counts some number below the threshold.
Buffer<Count> look_up(const Source& source, std::span<const SmallSet> sets, Context& context) {
  Buffer<Count> counts(sets.size());
  std::vector<std::unique_ptr<SupportReader>> readers(context.threads());
  for_each_run(sets.size(), kLookupsPerTask, context, [&](Run run, unsigned worker) {
    if (!readers[worker]) readers[worker] = source.open_reader(context);
    for (std::size_t at = run.first; at < run.end; ++at) {
      const std::array items{sets[at].first, sets[at].second, sets[at].third};
      const std::size_t size = sets[at].third == SmallSet::kNoThird ? 2 : 3;
      counts[at] = readers[worker]->support({items.data(), size}).lower;
    }
  });
  return counts;
}

}  // namespace

SmallSet SmallSet::of(Item one, Item other) {
  return {std::max(one, other), std::min(one, other), kNoThird};
}

SmallSet SmallSet::of(Item one, Item other, Item third) {
  const Item first = std::max({one, other, third});
  const Item last = std::min({one, other, third});
  return {first, one ^ other ^ third ^ first ^ last, last};
}

Evidence::Evidence(const Source& source, std::span<const char> usable, Count min_count,
                   bool by_size, Context& context)
    : source_(source), context_(context), min_count_(min_count) {
  const Dataset* const data = source.data();
  std::vector<Count> counts;
  if (by_size && source.basket_count() <= kMaxTotalWeight / kFullWeight) {
    unit_ = 1.0 / kFullWeight;
    if (min_count > 1) min_count_ *= kFullWeight;
    weighed_ = weigh_by_size(*data, usable, kFullWeight, context);
    counter_ = make_counter(weighed_, usable.size(), context);
    counts = count_items(weighed_, usable.size(), context);
    total_ = in_baskets(weighed_.total_weight());
  } else {
    counter_ = data != nullptr ? make_counter(data->baskets(), usable.size(), context)
                               : source.open_counter(min_count_, context);
    counts.assign(source.dictionary().counts().begin(), source.dictionary().counts().end());
    total_ = in_baskets(source.basket_count());
  }
  for (Item item = 0; item < usable.size(); ++item) {
    items_.push_back(usable[item] != 0 ? in_baskets(counts[item]) : 0);
  }
  pairs_ = counter_->count_pairs(usable.size(), min_count_);
}

double Evidence::count(Item one, Item other) const {
  const Item commoner = std::min(one, other);
  double both = 0;
  count(std::max(one, other), {&commoner, 1}, &both);
  return both;
}

void Evidence::count(Item item, ItemSpan others, double* counts) const {
  const ItemSpan partners = pairs_.partners[item];
  const Count* const known = pairs_.counts.data() + pairs_.partners.offsets[item];
  const std::size_t size = partners.size();
  if (size == 0) std::fill_n(counts, others.size(), 0);
  // The binary searches go in step, so that their loads overlap.
  constexpr std::size_t kAtOnce = 16;
  for (std::size_t first = 0; size > 0 && first < others.size(); first += kAtOnce) {
    const ItemSpan wanted = others.subspan(first, std::min(kAtOnce, others.size() - first));
    // Partners are distinct and fall from below `item`. So one is at most as far from the end of
    // the list as its number, and nearer by at most the number of items that the list lacks.
    const std::size_t width = std::min({size, item - size + 1, std::size_t{wanted.back()} + 1});
    std::array<std::size_t, kAtOnce> places{};
    for (std::size_t at = 0; at < wanted.size(); ++at) {
      places[at] = size - std::clamp(std::size_t{wanted[at]} + 1, width, size);
    }
    for (std::size_t left = width; left > 1; left -= left / 2) {
      for (std::size_t at = 0; at < wanted.size(); ++at) {
        // All ones if the partner is not yet past. Compilers turn a comparison into a branch.
        const std::int64_t goes_on =
            (std::int64_t{wanted[at]} - 1 - partners[places[at] + left / 2]) >> 63;
        places[at] += left / 2 & static_cast<std::size_t>(goes_on);
      }
    }
    for (std::size_t at = 0; at < wanted.size(); ++at) {
      const std::int64_t found = (std::int64_t{partners[places[at]] ^ wanted[at]} - 1) >> 63;
      counts[first + at] = in_baskets(known[places[at]] & static_cast<Count>(found));
    }
  }
  for (std::size_t at = 0; min_count_ > 1 && at < others.size(); ++at) {
    if (counts[at] != 0) continue;
    counts[at] = std::min(expected(item, others[at]), in_baskets(min_count_ - 1));
  }
}

std::vector<double> Evidence::count(std::span<const SmallSet> triples) const {
  const Buffer<Count> counts = source_.data() != nullptr
                                   ? count_on_baskets(*counter_, item_count(), triples, context_)
                                   : look_up(source_, triples, context_);
  std::vector<double> known(counts.size());
  std::ranges::transform(counts, known.begin(),
                         [&](Count count) { return count < min_count_ ? 0 : in_baskets(count); });
  return known;
}

Buffer<Count> true_counts(const Source& source, std::span<const SmallSet> sets, Context& context) {
  if (source.data() == nullptr) return look_up(source, sets, context);
  std::size_t item_count = 0;
  for (const SmallSet& set : sets) item_count = std::max<std::size_t>(item_count, set.first + 1);
  const auto counter = make_counter(source.data()->baskets(), item_count, context);
  return count_on_baskets(*counter, item_count, sets, context);
}

}  // namespace tallyset::recommend
