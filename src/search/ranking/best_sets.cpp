#include "search/ranking/best_sets.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>

#include "base/tuning.hpp"

namespace tallyset {
namespace {

/// Stops the search.
struct OverBudget {};

/// Moves to the next rising choice of positions below `limit` in lexicographic order, if any.
bool next_choice(std::vector<std::size_t>& choice, std::size_t limit) {
  std::size_t at = choice.size();
  while (at > 0 && choice[at - 1] == limit - (choice.size() - at) - 1) --at;
  if (at == 0) return false;
  std::iota(choice.begin() + static_cast<std::ptrdiff_t>(at) - 1, choice.end(), choice[at - 1] + 1);
  return true;
}

/// Grows a buffer only after asking for the memory.
template <typename T>
void reserve_more(Buffer<T>& buffer, std::size_t more, Context& context) {
  if (buffer.size() + more <= buffer.capacity()) return;
  const std::size_t capacity = 2 * (buffer.size() + more);
  context.require_memory(capacity * sizeof(T), "the top sets");
  buffer.reserve(capacity);
}

}  // namespace

/// Lanes drop the families of too low a count, and expand the small ones. The others, which may be
/// vast, wait for the commit, which knows the latest cut.
class BestSets::FilterLane final : public Lane {
 public:
  explicit FilterLane(BestSets& best) : best_(best) {}

  void prepare(const SetBatch& batch) override {
    constexpr std::size_t kMostOptionalToExpand = 5;
    lists_.clear();
    counts_.clear();
    small_families_.clear();
    small_items_.clear();
    seen_ = batch.families.size();
    const Count lowest = best_.last_count_.load(std::memory_order_relaxed);
    const Intake intake = best_.intake_;
    // The required items that have not changed since the last small family.
    std::uint32_t kept = 0;
    batch.for_each_family([&](ItemSpan required, ItemSpan optional, std::size_t index) {
      const Family& family = batch.families[index];
      kept = std::min(kept, family.kept);
      if (family.count < lowest || family.count > intake.max_count) return;
      if (optional.size() > kMostOptionalToExpand || required.size() < intake.min_size ||
          required.size() + optional.size() > intake.max_size) {
        lists_.push_back(required);
        lists_.push_back(optional);
        counts_.push_back(family.count);
        return;
      }
      const auto size = static_cast<std::uint32_t>(required.size());
      small_families_.push_back({family.count, kept, size - kept, family.optional});
      for (; kept < size; ++kept) small_items_.push_back(required[kept]);
      for (const Item item : optional) small_items_.push_back(item);
    });
    assign_batch({small_families_, small_items_}, best_.ranks_, expanded_);
  }

  [[nodiscard]] std::size_t held_bytes() const override {
    return Extent{expanded_.counts.size(), expanded_.sets.items.size()}.bytes(false);
  }

  void commit() override {
    best_.take_sets(expanded_);
    const std::shared_ptr<const Ranks> ranks = best_.ranks_.covering(lists_.items);
    for (std::size_t family = 0; family < counts_.size(); ++family) {
      if (!best_.may_enter(counts_[family], lists_[2 * family].size())) continue;
      best_.take_family(sorted_list(2 * family, *ranks), sorted_list(2 * family + 1, *ranks),
                        counts_[family], *ranks);
    }
    best_.seen_ += seen_;
    if (best_.full() && best_.seen_ > best_.intake_.budget) throw OverBudget();
  }

 private:
  ItemSpan sorted_list(std::size_t list, const Ranks& ranks) {
    const std::span items(lists_.items.data() + lists_.offsets[list], lists_[list].size());
    std::ranges::sort(items, {}, [&](Item item) { return ranks[item]; });
    return items;
  }

  BestSets& best_;
  /// Each large family's required items, then its optional ones.
  ItemLists lists_;
  std::vector<Count> counts_;
  std::vector<Family> small_families_;
  std::vector<Item> small_items_;
  Itemsets expanded_;
  std::size_t seen_ = 0;
};

std::unique_ptr<Sink::Lane> BestSets::open_lane() { return std::make_unique<FilterLane>(*this); }

bool BestSets::offer(const Source& source, const SearchOptions& options, Intake intake) {
  intake_ = intake;
  seen_ = 0;
  SearchOptions sized = options;
  sized.min_size = intake.min_size;
  sized.max_size = intake.max_size;
  sized.bounds = false;
  try {
    sets_.stats = source.search(sized, *this, context_);
    return true;
  } catch (const OverBudget&) {
    return false;
  }
}

bool BestSets::may_enter(Count count, std::size_t size) const {
  const Count last = last_count_.load(std::memory_order_relaxed);
  return size <= intake_.max_size && (count > last || (count == last && size <= last_size_));
}

// Members of one size compare as their optional items do, so they are taken best first, and a
// family of 2^40 costs no more than `wanted_` of them.
void BestSets::take_family(ItemSpan required, ItemSpan optional, Count count, const Ranks& ranks) {
  std::vector<std::size_t> choice;
  std::vector<Item> chosen;
  std::size_t taken = 0;
  for (std::size_t extra = intake_.min_size - std::min(intake_.min_size, required.size());
       extra <= optional.size(); ++extra) {
    choice.resize(extra);
    std::iota(choice.begin(), choice.end(), 0);
    do {
      if (taken++ == wanted_ || !may_enter(count, required.size() + extra)) return;
      chosen.clear();
      for (const std::size_t position : choice) chosen.push_back(optional[position]);
      take_set(required, chosen, count, ranks);
    } while (next_choice(choice, optional.size()));
  }
}

void BestSets::take_set(ItemSpan required, ItemSpan chosen, Count count, const Ranks& ranks) {
  reserve_more(sets_.sets.items, required.size() + chosen.size(), context_);
  reserve_more(sets_.sets.offsets, 1, context_);
  reserve_more(sets_.counts, 1, context_);
  const auto rank = [&](Item item) { return ranks[item]; };
  std::ranges::merge(required, chosen, std::back_inserter(sets_.sets.items), {}, rank, rank);
  sets_.sets.offsets.push_back(sets_.sets.items.size());
  sets_.counts.push_back(count);
  if (++seen_ % tuning::kSetsPerTask == 0) context_.checkpoint();
  cut_if_due();
}

void BestSets::take_sets(const Itemsets& more) {
  ItemLists& lists = sets_.sets;
  reserve_more(lists.items, more.sets.items.size(), context_);
  reserve_more(lists.offsets, more.counts.size(), context_);
  reserve_more(sets_.counts, more.counts.size(), context_);
  Extent end{size(), lists.items.size()};
  resize(sets_, {end.sets + more.counts.size(), end.items + more.sets.items.size()}, false);
  for (std::size_t set = 0; set < more.counts.size(); ++set) {
    const ItemSpan items = more.sets[set];
    if (!may_enter(more.counts[set], items.size())) continue;
    std::ranges::copy(items, lists.items.data() + end.items);
    sets_.counts[end.sets] = more.counts[set];
    end += {1, items.size()};
    lists.offsets[end.sets] = end.items;
    ++seen_;
  }
  resize(sets_, end, false);
  cut_if_due();
}

void BestSets::cut_if_due() {
  if (full() && size() - wanted_ >= std::max(wanted_, tuning::kSetsPerTask)) {
    drop_lower_counts();
    if (size() - wanted_ >= std::max(wanted_, tuning::kSetsPerTask) / 2) keep_only_the_best();
  }
}

Count BestSets::drop_lower_counts() {
  Buffer<Count> counts = sets_.counts;
  const auto last = counts.begin() + static_cast<std::ptrdiff_t>(wanted_ - 1);
  std::ranges::nth_element(counts, last, std::greater());
  if (last_count_.exchange(*last, std::memory_order_relaxed) != *last) last_size_ = kUnlimited;
  ItemLists& lists = sets_.sets;
  std::size_t kept = 0;
  std::size_t end = 0;
  for (std::size_t set = 0, from = 0; set < counts.size(); ++set) {
    const std::size_t to = lists.offsets[set + 1];
    if (sets_.counts[set] >= *last) {
      for (; from < to; ++from) lists.items[end++] = lists.items[from];
      sets_.counts[kept++] = sets_.counts[set];
      lists.offsets[kept] = end;
    }
    from = to;
  }
  resize(sets_, {kept, end}, false);
  return *last;
}

Buffer<std::uint32_t> BestSets::best_positions() {
  // Sorting a few sets too many costs less than dropping them first.
  if (full() && size() - wanted_ > wanted_ / 4) drop_lower_counts();
  Buffer<std::uint32_t> positions = sorted_positions(sets_, ranks_, context_);
  positions.resize(std::min(wanted_, size()));
  return positions;
}

void BestSets::keep_only_the_best() {
  sets_ = gather(sets_, best_positions(), context_);
  last_count_.store(sets_.counts.back(), std::memory_order_relaxed);
  last_size_ = sets_.sets[wanted_ - 1].size();
}

OrderedSets BestSets::finish() && {
  Buffer<std::uint32_t> positions = best_positions();
  return {std::move(sets_), std::move(positions)};
}

}  // namespace tallyset
