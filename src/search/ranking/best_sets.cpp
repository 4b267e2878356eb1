#include "search/ranking/best_sets.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/tuning.hpp"
#include "search/ranking/collector.hpp"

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

}  // namespace

/// Lanes drop the families below the bar, and pass on the small ones whole. The others, which may
/// be vast, wait for the commit, which knows the latest bar.
class BestSets::FilterLane final : public Lane {
 public:
  explicit FilterLane(BestSets& best) : best_(best) {}

  void prepare(const SetBatch& batch) override {
    constexpr std::size_t kMostOptionalToHold = 5;
    lists_.clear();
    counts_.clear();
    const Bar bar = best_.latest_bar();
    const Intake intake = best_.intake_;
    const auto is_wanted = [=](const Family& family) {
      return bar.lets_in(family.count, family.kept + family.added) &&
             family.count <= intake.max_count;
    };
    const auto is_small = [=](const Family& family) {
      const std::size_t size = family.kept + family.added;
      return family.optional <= kMostOptionalToHold && size >= intake.min_size &&
             size + family.optional <= intake.max_size;
    };
    const auto stays = [&](const Family& family, ItemSpan required, ItemSpan optional) {
      if (!is_wanted(family)) return false;
      if (is_small(family)) return true;
      lists_.push_back(required);
      lists_.push_back(optional);
      counts_.push_back(family.count);
      return false;
    };
    const bool all_stay = std::ranges::all_of(batch.families, [&](const Family& family) {
      return is_wanted(family) && is_small(family);
    });
    small_ =
        HeldBatch(all_stay ? SetBatch{batch.families, batch.items} : filter_.select(batch, stays));
    passed_over_ = batch.families.size() - small_.families.size();
  }

  void commit() override {
    best_.take(std::move(small_));
    const std::shared_ptr<const Ranks> ranks = best_.ranks_.covering(lists_.items);
    for (std::size_t family = 0; family < counts_.size(); ++family) {
      if (!best_.bar_.lets_in(counts_[family], lists_[2 * family].size())) continue;
      const std::span optional(lists_.items.data() + lists_.offsets[2 * family + 1],
                               lists_[2 * family + 1].size());
      std::ranges::sort(optional, {}, [&](Item item) { return (*ranks)[item]; });
      best_.take_family(lists_[2 * family], optional, counts_[family]);
    }
    best_.take_members();
    best_.seen_ += passed_over_;
    if (best_.full() && best_.seen_ > best_.intake_.budget) throw OverBudget();
  }

 private:
  BestSets& best_;
  FamilyFilter filter_;
  HeldBatch small_;
  /// Each large family's required items, then its optional ones.
  ItemLists lists_;
  std::vector<Count> counts_;
  std::size_t passed_over_ = 0;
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
    stats_ = source.search(sized, *this, context_);
    return true;
  } catch (const OverBudget&) {
    return false;
  }
}

BestSets::Bar BestSets::latest_bar() {
  const std::lock_guard lock(bar_mutex_);
  return bar_;
}

void BestSets::raise_bar(Bar bar) {
  const std::lock_guard lock(bar_mutex_);
  if (bar_.lets_in(bar.count, bar.size)) bar_ = bar;
}

Count BestSets::least_count() {
  if (full()) raise_bar({held_.cut(wanted_).count});
  return bar_.count;
}

// Members of one size compare as their optional items do, so they are taken best first, and a
// family of 2^40 costs no more than `wanted_` of them.
void BestSets::take_family(ItemSpan required, ItemSpan optional, Count count) {
  std::vector<std::size_t> choice;
  std::size_t taken = 0;
  for (std::size_t extra = intake_.min_size - std::min(intake_.min_size, required.size());
       extra <= optional.size() && required.size() + extra <= intake_.max_size; ++extra) {
    const auto size = static_cast<std::uint32_t>(required.size() + extra);
    choice.resize(extra);
    std::iota(choice.begin(), choice.end(), 0);
    do {
      if (taken == wanted_ || !bar_.lets_in(count, size)) return;
      const bool follows = taken++ != 0 && !members_.empty();
      const auto kept = static_cast<std::uint32_t>(follows ? required.size() : 0);
      members_.push_back({count, kept, size - kept, 0});
      member_items_.insert(member_items_.end(), required.begin() + kept, required.end());
      for (const std::size_t position : choice) member_items_.push_back(optional[position]);
      if (members_.size() == tuning::kSetsPerTask) take_members();
    } while (next_choice(choice, optional.size()));
  }
}

void BestSets::take_members() {
  if (members_.empty()) return;
  HeldBatch batch({members_, member_items_});
  members_.clear();
  member_items_.clear();
  take(std::move(batch));
}

void BestSets::take(HeldBatch batch) {
  context_.checkpoint();
  seen_ += batch.extent.sets;
  held_.add(std::move(batch));
  const std::size_t slack = std::max(wanted_, tuning::kSetsPerTask);
  if (!full() || held_.size() - wanted_ < slack) return;
  held_.drop_below(least_count(), context_);
  if (held_.size() - wanted_ < slack / 2) return;

  // Too many sets tie with the last.
  const auto best = sort_sets(std::move(held_), wanted_, ranks_, context_);
  raise_bar({best->count(wanted_ - 1), best->item_count(wanted_ - 1)});
  Collector collector(/*with_bounds=*/false, 0, context_);
  best->replay(collector, context_);
  held_ = std::move(collector).take();
}

std::unique_ptr<OrderedSets> BestSets::finish() && {
  // Sorting a few sets too many costs less than dropping them first.
  if (full() && held_.size() - wanted_ > wanted_ / 3) held_.drop_below(least_count(), context_);
  return sort_sets(std::move(held_), wanted_, ranks_, context_);
}

}  // namespace tallyset
