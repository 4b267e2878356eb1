#include "search/ranking/ordered_sets.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/tuning.hpp"
#include "platform/compiler.hpp"

namespace tallyset {
namespace {

class PickedSets final : public OrderedSets {
 public:
  PickedSets(Itemsets sets, Buffer<std::uint32_t> positions)
      : sets_(std::move(sets)), positions_(std::move(positions)) {}

  [[nodiscard]] std::size_t size() const override { return positions_.size(); }
  [[nodiscard]] Count count(std::size_t place) const override {
    return sets_.counts[positions_[place]];
  }
  [[nodiscard]] std::size_t item_count(std::size_t place) const override {
    return sets_.sets[positions_[place]].size();
  }

 private:
  [[nodiscard]] bool has_bounds() const override { return !sets_.bounds.empty(); }

  /// Calls `visit(place, position)`, and fetches the scattered sets ahead.
  template <typename Visit>
  void for_each(Run places, const Visit& visit) const {
    constexpr std::size_t kLookAhead = 16;
    const std::size_t last = positions_.size() - 1;
    for (std::size_t place = places.first; place < places.end; ++place) {
      prefetch_read(&sets_.sets.offsets[positions_[std::min(place + 2 * kLookAhead, last)]]);
      const std::uint32_t ahead = positions_[std::min(place + kLookAhead, last)];
      prefetch_read(&sets_.counts[ahead]);
      prefetch_read(sets_.sets[ahead].data());
      prefetch_read(std::to_address(sets_.sets[ahead].end()));
      visit(place, positions_[place]);
    }
  }

  void emit(Run places, Emitter& emitter) const override {
    for_each(places, [&](std::size_t /*place*/, std::uint32_t set) {
      emitter.set_prefix(sets_.sets[set]);
      if (has_bounds()) return emitter.emit_bounded(sets_.counts[set], sets_.bounds[set]);
      emitter.emit(sets_.counts[set]);
    });
  }

  void copy(Run places, std::size_t first_item, Itemsets& out) const override {
    for_each(places, [&](std::size_t place, std::uint32_t set) {
      std::ranges::copy(sets_.sets[set], out.sets.items.data() + first_item);
      out.sets.offsets[place + 1] = first_item += sets_.sets[set].size();
      out.counts[place] = sets_.counts[set];
      if (has_bounds()) out.bounds[place] = sets_.bounds[set];
    });
  }

  Itemsets sets_;
  Buffer<std::uint32_t> positions_;
};

}  // namespace

std::unique_ptr<OrderedSets> sets_at(Itemsets sets, Buffer<std::uint32_t> positions) {
  return std::make_unique<PickedSets>(std::move(sets), std::move(positions));
}

void OrderedSets::replay(Sink& sink, Context& context) const {
  constexpr std::size_t kNanosecondsPerSet = 20;
  constexpr std::size_t kLength = tuning::kSetsPerTask;
  const Task emit_sets = [&](std::size_t task, Emitter& emitter) {
    emit({task * kLength, std::min(size(), (task + 1) * kLength)}, emitter);
    emitter.should_fork(kLength * kNanosecondsPerSet);
  };
  emit_in_order((size() + kLength - 1) / kLength, emit_sets, {}, sink, context);
}

Itemsets OrderedSets::gather(Context& context) const {
  constexpr std::size_t kLength = tuning::kSetsPerTask;
  std::vector<std::size_t> first_items(size() / kLength + 2);
  for_each_run(size(), kLength, context, [&](Run run, unsigned /*worker*/) {
    std::size_t items = 0;
    for (std::size_t place = run.first; place < run.end; ++place) items += item_count(place);
    first_items[run.first / kLength + 1] = items;
  });
  std::partial_sum(first_items.begin(), first_items.end(), first_items.begin());

  const Extent extent{size(), first_items.back()};
  context.require_memory(extent.bytes(has_bounds()), "the sorted sets");
  Itemsets sets;
  resize(sets, extent, has_bounds());
  for_each_run(size(), kLength, context, [&](Run run, unsigned /*worker*/) {
    copy(run, first_items[run.first / kLength], sets);
  });
  return sets;
}

}  // namespace tallyset
