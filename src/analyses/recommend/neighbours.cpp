#include "analyses/recommend/neighbours.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace tallyset::recommend {
namespace {

/// An item's regression costs the square of its neighbours, and more than this many add little. A
/// rare item has fewer, since it has few baskets to tell them apart by.
constexpr double kMostNeighbours = 64;
constexpr double kFewestNeighbours = 8;
constexpr double kNeighboursPerBasket = 0.25;

/// Only common items can be seen to avoid each other, and only these many are tried.
constexpr std::size_t kAvoidableItems = 128;
/// Small baskets alone keep any two items apart a little. To avoid each other, they must meet less
/// than this share of the expected times.
constexpr double kAvoidingShare = 0.5;

constexpr Item kItemsPerCheckpoint = 64;
/// With more, the pass over the pairs would be all that each task does.
constexpr std::size_t kMostTasks = 8;

double variance(const Evidence& evidence, Item item) {
  return evidence.count(item) * (1 - evidence.count(item) / evidence.total());
}

/// The strongest candidates that each item has been offered, in a heap whose top is the weakest.
class Shortlists {
 public:
  explicit Shortlists(const Evidence& evidence, Context& context)
      : bars_(evidence.item_count(), 0), sizes_(evidence.item_count(), 0) {
    for (Item item = 0; item < evidence.item_count(); ++item) {
      const double room = kFewestNeighbours + kNeighboursPerBasket * evidence.count(item);
      starts_.push_back(starts_.back() + static_cast<std::size_t>(std::min(room, kMostNeighbours)));
    }
    context.require_memory(starts_.back() * (sizeof(Candidate) + sizeof(Item)), "the neighbours");
    candidates_.resize(starts_.back());
  }

  void offer(Item item, Item neighbour, double strength) {
    if (static_cast<float>(strength) <= bars_[item]) return;
    Candidate* const heap = &candidates_[starts_[item]];
    const std::size_t room = starts_[item + 1] - starts_[item];
    if (sizes_[item] == room) std::pop_heap(heap, heap + sizes_[item]--, is_stronger);
    heap[sizes_[item]++] = {static_cast<float>(strength), neighbour};
    std::push_heap(heap, heap + sizes_[item], is_stronger);
    if (sizes_[item] == room) bars_[item] = heap->strength;
  }

  [[nodiscard]] ItemLists lists() const {
    ItemLists lists;
    for (std::size_t item = 0; item < sizes_.size(); ++item) {
      for (const Candidate& each : std::span(candidates_).subspan(starts_[item], sizes_[item])) {
        lists.items.push_back(each.item);
      }
      std::sort(lists.items.data() + lists.offsets.back(), lists.items.data() + lists.items.size());
      lists.offsets.push_back(lists.items.size());
    }
    return lists;
  }

 private:
  struct Candidate {
    float strength;
    Item item;
  };
  static constexpr auto is_stronger = [](const Candidate& one, const Candidate& other) {
    return one.strength != other.strength ? one.strength > other.strength : one.item < other.item;
  };

  /// The strength that a candidate must exceed.
  std::vector<float> bars_;
  std::vector<std::uint32_t> sizes_;
  std::vector<std::size_t> starts_{0};
  Buffer<Candidate> candidates_;
};

}  // namespace

double spread(const Evidence& evidence, Item item) {
  return variance(evidence, item) + kPriorBaskets;
}

double noise(const Evidence& evidence, Item one, Item other) {
  return std::sqrt(variance(evidence, one) * variance(evidence, other) / evidence.total());
}

ItemLists choose_neighbours(const Evidence& evidence, Context& context) {
  // Each pair needs only products of these.
  struct Factors {
    double share;
    double noise;
    double scale;
  };
  std::vector<Factors> factors;
  for (Item item = 0; item < evidence.item_count(); ++item) {
    factors.push_back({evidence.count(item) / evidence.total(),
                       std::sqrt(variance(evidence, item) / std::sqrt(evidence.total())),
                       1 / std::sqrt(spread(evidence, item))});
  }
  const bool has_facts = !evidence.dictionary().facts().empty();
  Shortlists shortlists(evidence, context);
  // Every task goes through all the pairs, and keeps the shortlists of its own items. So each list
  // gets its offers in one order, which settles ties.
  const std::size_t tasks = std::bit_floor(std::min<std::size_t>(
      {context.threads(), kMostTasks, evidence.item_count() / kItemsPerCheckpoint / 4 + 1}));
  context.parallel_for(tasks, [&](std::size_t task, unsigned /*worker*/) {
    const auto owns = [&](Item item) {
      return ((item / kItemsPerCheckpoint) & (tasks - 1)) == task;
    };
    for (Item item = 0; item < evidence.item_count(); ++item) {
      if (item % kItemsPerCheckpoint == 0) context.checkpoint();
      if (factors[item].noise == 0) continue;
      const auto offer = [&](Item other, double departure) {
        if (departure <= 0 || factors[other].noise == 0) return;
        if (has_facts && evidence.dictionary().by_construction(item, other)) return;
        if (owns(item)) shortlists.offer(item, other, departure * factors[other].scale);
        if (owns(other)) shortlists.offer(other, item, departure * factors[item].scale);
      };
      evidence.for_each_partner(item, [&](Item other, double count) {
        offer(other, count - evidence.count(item) * factors[other].share -
                         factors[item].noise * factors[other].noise);
      });
      for (Item other = 0; other < std::min<std::size_t>(item, kAvoidableItems); ++other) {
        const double expected = evidence.count(item) * factors[other].share;
        const double noise = factors[item].noise * factors[other].noise;
        if (kAvoidingShare * expected <= noise) continue;
        const double count = evidence.count(item, other);
        if (count < kAvoidingShare * expected - noise) offer(other, expected - count - noise);
      }
    }
  });
  return shortlists.lists();
}

}  // namespace tallyset::recommend
