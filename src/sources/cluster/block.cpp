// A block is a run of layers, each a weight and packed baskets that count that many times. A
// basket with 13 = 0b1101 copies lies in the layers of weight 1, 4 and 8, so a counter that knows
// nothing of weights still does work that follows the distinct baskets.

#include <algorithm>
#include <bit>

#include "base/hashing.hpp"
#include "base/tuning.hpp"
#include "baskets/items.hpp"
#include "sources/cluster/wire.hpp"
#include "tallyset/cluster.hpp"

namespace tallyset::cluster {
namespace {

/// Compares baskets as sets, since their items come in any order.
class BasketMatcher {
 public:
  explicit BasketMatcher(const ItemLists& baskets)
      : baskets_(baskets), holder_(item_limit(baskets.items), baskets.size()) {}

  [[nodiscard]] std::uint64_t hash(std::size_t basket) const {
    std::uint64_t sum = 0;
    for (const Item item : baskets_[basket]) {
      const std::uint64_t spread = (std::uint64_t{item} + 1) * kHashMultiplier;
      sum += (spread ^ (spread >> 32U)) * spread;
    }
    return sum * kHashMultiplier;
  }

  bool equal(std::size_t basket, std::size_t other) {
    if (baskets_[basket].size() != baskets_[other].size()) return false;
    for (const Item item : baskets_[basket]) holder_[item] = basket;
    return std::ranges::all_of(baskets_[other], [&](Item item) { return holder_[item] == basket; });
  }

 private:
  const ItemLists& baskets_;
  /// For each item, the last basket that was seen to hold it.
  Buffer<std::size_t> holder_;
};

/// Numbers of copies that add up, over equal baskets, to how many there are. Each slot remembers
/// only its latest basket, so a collision costs a merge and never a search.
Buffer<Count> count_copies(const ItemLists& baskets) {
  struct Slot {
    std::uint64_t hash;
    std::size_t basket;
  };
  const auto slot_bits =
      std::min<unsigned>(std::bit_width(baskets.size()) + 2, tuning::kClusterMergeSlotBits);
  Buffer<Slot> slots(std::size_t{1} << slot_bits, Slot{0, 0});
  Buffer<Count> copies(baskets.size(), 0);
  BasketMatcher matcher(baskets);
  for (std::size_t basket = 0; basket < baskets.size(); ++basket) {
    const std::uint64_t hash = matcher.hash(basket);
    Slot& slot = slots[hash >> (64U - slot_bits)];
    if (slot.hash != hash || !matcher.equal(basket, slot.basket)) slot = {hash, basket};
    ++copies[slot.basket];
  }
  return copies;
}

void put_layer(std::string& block, Count weight, const ItemLists& baskets) {
  if (baskets.size() == 0) return;
  put_number(block, weight);
  put_bytes(block, pack_baskets(baskets));
}

std::string make_block(const ItemLists& baskets, Context& context) {
  const Buffer<Count> copies = count_copies(baskets);
  std::size_t layered_items = 0;
  Count weights = 0;
  for (std::size_t basket = 0; basket < baskets.size(); ++basket) {
    layered_items += baskets[basket].size() * std::popcount(copies[basket]);
    weights |= copies[basket];
  }

  std::string block;
  if (layered_items * tuning::kClusterMergeGain > baskets.items.size()) {
    put_layer(block, 1, baskets);
    return block;
  }
  ItemLists layer;
  for (Count weight = 1; weight <= weights; weight *= 2) {
    context.checkpoint();
    layer.clear();
    for (std::size_t basket = 0; basket < baskets.size(); ++basket) {
      if ((copies[basket] & weight) != 0) layer.push_back(baskets[basket]);
    }
    put_layer(block, weight, layer);
  }
  return block;
}

}  // namespace

std::vector<std::string> make_blocks(const ItemLists& baskets, Context& context) {
  if (baskets.items.empty()) return {};
  if (first_pair_key(item_limit(baskets.items)) <= tuning::kClusterBlockPairs) {
    return {make_block(baskets, context)};
  }
  std::vector<std::string> blocks;
  ItemLists part;
  std::uint64_t pairs = 0;
  for (std::size_t basket = 0; basket < baskets.size(); ++basket) {
    part.push_back(baskets[basket]);
    pairs += first_pair_key(baskets[basket].size());
    if (pairs >= tuning::kClusterBlockPairs || basket + 1 == baskets.size()) {
      blocks.push_back(make_block(part, context));
      part.clear();
      pairs = 0;
    }
  }
  return blocks;
}

}  // namespace tallyset::cluster
