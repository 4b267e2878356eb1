#include "search/ranking/held_sets.hpp"

#include <bit>
#include <utility>

namespace tallyset {

HeldBatch::HeldBatch(const SetBatch& batch)
    : families(batch.families.begin(), batch.families.end()),
      items(batch.items.begin(), batch.items.end()),
      bounds(batch.bounds.begin(), batch.bounds.end()),
      extent(extent_of(batch)) {
  for (const Family& family : families) {
    lowest = std::min(lowest, family.count);
    highest = std::max(highest, family.count);
  }
}

void HeldSets::add(HeldBatch batch) {
  if (batch.families.empty()) return;
  extent_ += batch.extent;
  lowest_ = std::min(lowest_, batch.lowest);
  highest_ = std::max(highest_, batch.highest);
  has_bounds_ = !batch.bounds.empty();
  batches_.push_back(std::move(batch));
}

// A histogram of the counts narrows their range. Most cuts lie just above the lowest count, so the
// first one has a bin for each count there, and its last bin takes the rest.
HeldSets::Cut HeldSets::cut(std::size_t commonest) const {
  constexpr unsigned kBinBits = 11;
  constexpr Count kBins = Count{1} << kBinBits;
  std::vector<std::size_t> bins;
  Count low = lowest_;
  Count high = highest_;
  for (unsigned shift = 0;;) {
    bins.assign(kBins + 1, 0);
    for (const HeldBatch& batch : batches_) {
      for (const Family& family : batch.families) {
        const std::size_t sets = family.count < low ? 0 : std::size_t{1} << family.optional;
        bins[std::min((family.count - low) >> shift, kBins)] += sets;
      }
    }
    std::size_t above = 0;
    Count bin = kBins;
    for (; above + bins[bin] < commonest; --bin) above += bins[bin];
    low += bin << shift;
    if (bin < kBins && shift == 0) return {low, above};
    if (bin < kBins) high = low + (Count{1} << shift) - 1;
    shift = std::bit_width((high - low) >> kBinBits);
  }
}

void HeldSets::drop_below(Count count, Context& context) {
  std::vector<FamilyFilter> filters(context.threads());
  context.parallel_for(batches_.size(), [&](std::size_t at, unsigned worker) {
    if (batches_[at].lowest >= count) return;
    const auto stays = [&](const Family& family, auto&&...) { return family.count >= count; };
    batches_[at] = HeldBatch(filters[worker].select(batches_[at].view(), stays));
  });
  HeldSets all = std::exchange(*this, {});
  for (HeldBatch& batch : all.batches_) add(std::move(batch));
}

void HeldSets::drain(const std::function<void(const SetBatch&, Extent)>& expand,
                     Context& context) && {
  std::vector<Extent> places{{}};
  for (const HeldBatch& batch : batches_) places.push_back(Extent(places.back()) += batch.extent);
  context.parallel_for(batches_.size(), [&](std::size_t at, unsigned /*worker*/) {
    const HeldBatch batch = std::move(batches_[at]);
    expand(batch.view(), places[at]);
  });
}

Itemsets HeldSets::expand(LabelRanks& ranks, Context& context) && {
  context.require_memory(extent_.bytes(has_bounds_), "the sets");
  Itemsets sets;
  resize(sets, extent_, has_bounds_);
  const auto expand_one = [&](const SetBatch& batch, Extent place) {
    expand_batch(batch, *ranks.covering(batch.items), sets, place);
  };
  std::move(*this).drain(expand_one, context);
  return sets;
}

}  // namespace tallyset
