#include "sources/index/kept_items.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace tallyset {

std::vector<Item> items_except(const Dictionary& dictionary, ItemSpan without) {
  std::vector<Item> kept;
  for (Item item = 0; item < dictionary.size(); ++item) {
    if (!std::ranges::binary_search(without, item)) kept.push_back(item);
  }
  return kept;
}

Dataset keep_items(const Dataset& data, ItemSpan kept, Context& context) {
  constexpr Item kDropped = std::numeric_limits<Item>::max();
  const Baskets& all = data.baskets();
  context.require_memory(all.items.size() * sizeof(Item) + all.values.size() * sizeof(double) +
                             2 * all.size() * sizeof(Count),
                         "a copy of the data");
  std::vector<Item> numbers(data.dictionary().size(), kDropped);
  for (Item number = 0; number < kept.size(); ++number) numbers[kept[number]] = number;
  Baskets baskets;
  baskets.weights = all.weights;
  for (std::size_t row = 0; row < all.size(); ++row) {
    for (std::size_t at = all.offsets[row]; at < all.offsets[row + 1]; ++at) {
      if (numbers[all.items[at]] == kDropped) continue;
      baskets.items.push_back(numbers[all.items[at]]);
      if (!all.values.empty()) baskets.values.push_back(all.values[at]);
    }
    baskets.offsets.push_back(baskets.items.size());
  }
  return {data.dictionary().select(kept), std::move(baskets), data.settings()};
}

}  // namespace tallyset
