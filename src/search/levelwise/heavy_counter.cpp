#include "search/levelwise/heavy_counter.hpp"

#include <algorithm>
#include <bit>
#include <deque>
#include <functional>
#include <utility>
#include <vector>

namespace tallyset {
namespace {

class HeavyCounter final : public Counter {
 public:
  HeavyCounter(const Baskets& baskets, std::size_t item_count, Context& context)
      : context_(context) {
    const int bits = std::max(1, 32 - static_cast<int>(std::bit_width(baskets.size())));
    const Count heaviest = std::ranges::max(baskets.weights);
    for (int shift = 0; shift < 64 && (heaviest >> shift) != 0; shift += bits) {
      context.require_memory(baskets.items.size() * sizeof(Item), "the weighted baskets");
      Digit& digit = digits_.emplace_back(Digit{.shift = shift});
      for (std::size_t row = 0; row < baskets.size(); ++row) {
        const Count weight = (baskets.weights[row] >> shift) & ((Count{1} << bits) - 1);
        if (weight == 0) continue;
        digit.baskets.push_back(baskets[row]);
        digit.baskets.weights.push_back(weight);
      }
      digit.counter = make_counter(digit.baskets, item_count, context);
    }
  }

  PairCounts count_pairs(std::size_t item_count, Count min_count) override {
    // A pair that is rare under one digit may be frequent in the sum.
    std::vector<PairCounts> parts;
    for (const Digit& digit : digits_) parts.push_back(digit.counter->count_pairs(item_count, 1));
    PairCounts pairs;
    Buffer<Count> sums(item_count, 0);
    std::vector<Item> partners;
    for (std::size_t item = 0; item < item_count; ++item) {
      context_.checkpoint();
      partners.clear();
      for (std::size_t place = 0; place < parts.size(); ++place) {
        const ItemLists& lists = parts[place].partners;
        for (auto at = lists.offsets[item]; at < lists.offsets[item + 1]; ++at) {
          if (sums[lists.items[at]] == 0) partners.push_back(lists.items[at]);
          sums[lists.items[at]] += parts[place].counts[at] << digits_[place].shift;
        }
      }
      std::ranges::sort(partners, std::greater());
      for (const Item partner : partners) {
        const Count sum = std::exchange(sums[partner], 0);
        if (sum < min_count) continue;
        pairs.partners.items.push_back(partner);
        pairs.counts.push_back(sum);
      }
      pairs.partners.offsets.push_back(pairs.counts.size());
    }
    return pairs;
  }

  void count(const CandidateBatch& batch, std::span<Count> supports, unsigned worker) override {
    std::ranges::fill(supports, 0);
    Buffer<Count> part(supports.size(), 0);
    for (const Digit& digit : digits_) {
      digit.counter->count(batch, part, worker);
      for (std::size_t at = 0; at < supports.size(); ++at) supports[at] += part[at] << digit.shift;
    }
  }

 private:
  struct Digit {
    int shift = 0;
    Baskets baskets;
    std::unique_ptr<Counter> counter;
  };

  Context& context_;
  /// A deque, since each counter refers to its digit's baskets.
  std::deque<Digit> digits_;
};

}  // namespace

std::unique_ptr<Counter> make_heavy_counter(const Baskets& baskets, std::size_t item_count,
                                            Context& context) {
  return std::make_unique<HeavyCounter>(baskets, item_count, context);
}

}  // namespace tallyset
