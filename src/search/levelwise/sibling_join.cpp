#include "search/levelwise/sibling_join.hpp"

#include <algorithm>
#include <array>

namespace tallyset {
namespace {

/// Counting first has a cost for each set, which this many later siblings repay.
constexpr std::size_t kSiblingsToCountFirst = 6;

}  // namespace

SiblingJoin::SiblingJoin(std::span<const LevelLinks* const> levels, Counter& counter,
                         Count least_support, unsigned worker, Isa isa)
    : levels_(levels),
      level_(*levels.back()),
      parents_(*levels[level_.size - 1]),
      counter_(counter),
      local_counter_(dynamic_cast<LocalCounter*>(&counter)),
      least_support_(least_support),
      worker_(worker),
      kernels_(kernels::join_kernels(isa)),
      prefix_(level_.size) {}

void SiblingJoin::add(std::span<const Positions> runs, Candidates& candidates) {
  const Work work = select_sets(runs);
  has_supports_ = should_count_first(work);
  if (has_supports_) {
    counted_ += work.pairs;
    count_first();
  }
  kernels::JoinJob job{level_.items.data(),
                       level_.parents.data(),
                       level_.subsets.data(),
                       parents_.children.data(),
                       sets_,
                       work.listed_pairs > 0};
  if (has_supports_) {
    job.offsets = frequent_.partners.offsets.data();
    job.siblings = frequent_.partners.items.data();
    job.sibling_items = frequent_items_.data();
    job.supports = frequent_.counts.data();
  }
  make_room(candidates, sets_.size(), has_supports_ ? frequent_.counts.size() : work.pairs);
  kernels_.join(job, candidates);
}

void SiblingJoin::finish(Candidates& candidates) {
  const std::size_t groups = candidates.group_count;
  find_items({candidates.parents.data(), groups}, level_.size, candidates.prefixes.data());
  if (has_supports_ || groups == 0) return;
  counted_ += candidates.count();
  counter_.count({level_.size,
                  {candidates.prefixes.data(), groups * level_.size},
                  {candidates.offsets.data(), groups + 1},
                  {candidates.items.data(), candidates.count()}},
                 {candidates.supports.data(), candidates.count()}, worker_);
}

/// Lists in sets_ those that have a later sibling.
SiblingJoin::Work SiblingJoin::select_sets(std::span<const Positions> runs) {
  std::size_t most = 0;
  for (const Positions run : runs) most += run.end - run.begin;
  sets_.resize(most);
  std::size_t selected = 0;
  Work work;
  for (const Positions run : runs) {
    for (std::uint32_t set = run.begin; set < run.end; ++set) {
      const std::size_t later = parents_.children[level_.parents[set]].end - set - 1;
      sets_[selected] = set;
      selected += later > 0 ? 1 : 0;
      work.pairs += later;
      work.listed_pairs += later * (level_.items[set] >= kernels::kMaskedItems ? 1 : 0);
    }
  }
  sets_.resize(selected);
  return work;
}

bool SiblingJoin::should_count_first(Work work) {
  // Joining by masks is cheaper still than counting.
  if (least_support_ == 0 || counter_.remote_batch_size() > 0 ||
      work.listed_pairs <= kSiblingsToCountFirst * sets_.size()) {
    return false;
  }
  // The last set has the commonest first item.
  find_items({&sets_.back(), 1}, level_.size, prefix_.data());
  return counter_.is_cheap(prefix_[0]);
}

/// Fills frequent_ and frequent_items_, and keeps only the sets that have something there.
void SiblingJoin::count_first() {
  frequent_.partners.clear();
  frequent_.counts.clear();
  Buffer<std::uint32_t>& siblings = frequent_.partners.items;
  for (std::size_t at = 0; at < sets_.size();) {
    const std::uint32_t set = sets_[at];
    const std::size_t size = parents_.children[level_.parents[set]].end - set;
    const std::size_t leading = std::min(size - 1, sets_.size() - at);
    const std::size_t before = siblings.size();
    find_items({&level_.parents[set], 1}, parents_.size, prefix_.data());
    count_siblings({{prefix_.data(), parents_.size}, {&level_.items[set], size}, leading});
    for (std::uint32_t& sibling : std::span(siblings).subspan(before)) sibling += set;
    at += leading;
  }
  grow(frequent_items_, siblings.size());
  std::ranges::transform(siblings, frequent_items_.begin(),
                         [&](std::uint32_t sibling) { return level_.items[sibling]; });
  Buffer<std::uint64_t>& offsets = frequent_.partners.offsets;
  std::size_t kept = 0;
  for (std::size_t at = 0, begin = 0; at < sets_.size(); ++at) {
    const std::size_t end = offsets[at + 1];
    sets_[kept] = sets_[at];
    offsets[kept + 1] = end;
    kept += end != begin ? 1 : 0;
    begin = end;
  }
  sets_.resize(kept);
}

void SiblingJoin::count_siblings(const SiblingBatch& batch) {
  if (local_counter_ != nullptr) {
    return local_counter_->count_siblings(batch, least_support_, frequent_, worker_);
  }
  Buffer<Count> supports(batch.items.size());
  for (std::uint32_t first = 0; first < batch.leading; ++first) {
    const ItemSpan later = batch.items.subspan(first + 1);
    const std::array offsets{0U, static_cast<std::uint32_t>(later.size())};
    prefix_.back() = batch.items[first];
    counter_.count({prefix_.size(), prefix_, offsets, later}, {supports.data(), later.size()},
                   worker_);
    for (std::uint32_t at = 0; at < later.size(); ++at) {
      if (supports[at] < least_support_) continue;
      frequent_.partners.items.push_back(first + 1 + at);
      frequent_.counts.push_back(supports[at]);
    }
    frequent_.partners.offsets.push_back(frequent_.counts.size());
  }
}

/// Writes the items of each of some sets of `size` items, end to end.
void SiblingJoin::find_items(std::span<const std::uint32_t> sets, std::size_t size, Item* items) {
  grow(ancestors_, sets.size());
  std::uint32_t* const ancestors = ancestors_.data();
  const std::uint32_t* from = sets.data();
  for (std::size_t depth = size; depth > 0; --depth, from = ancestors) {
    const Item* const last_items = levels_[depth]->items.data();
    const std::uint32_t* const parents = levels_[depth]->parents.data();
    for (std::size_t at = 0; at < sets.size(); ++at) {
      const std::uint32_t set = from[at];
      items[at * size + depth - 1] = last_items[set];
      ancestors[at] = parents[set];
    }
  }
}

}  // namespace tallyset
