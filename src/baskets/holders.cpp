#include "baskets/holders.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "baskets/covers.hpp"
#include "baskets/items.hpp"
#include "tallyset/error.hpp"

namespace tallyset {

ItemLists baskets_holding(const ItemLists& sets, const Dictionary& dictionary, const Source& data,
                          Context& context) {
  const Covers* const covers = data.covers(context);
  if (covers == nullptr) throw UsageError("an index holds no baskets; give the data");
  std::vector<std::optional<Item>> own_items(item_limit(sets.items));
  for (Item item = 0; item < own_items.size(); ++item) {
    own_items[item] = data.dictionary().find(dictionary.key(item));
  }
  context.begin_phase("finding the baskets of each set");
  std::vector<CoverCounter> counters(context.threads(), CoverCounter(*covers, context.isa()));
  const auto find = [&](std::size_t set, unsigned worker) -> std::span<const Covers::Row> {
    std::vector<Item> items;
    for (const Item item : sets[set]) {
      const std::optional<Item> own = own_items[item];
      if (!own) return {};
      items.push_back(*own);
    }
    return counters[worker].rows(items);
  };
  // The lengths are found first, so that a result past the memory limit is refused unbuilt.
  ItemLists holders;
  holders.offsets.resize(sets.size() + 1, 0);
  context.parallel_for(sets.size(), [&](std::size_t set, unsigned worker) {
    holders.offsets[set + 1] = find(set, worker).size();
  });
  std::partial_sum(holders.offsets.begin(), holders.offsets.end(), holders.offsets.begin());
  context.require_memory(holders.offsets.back() * sizeof(Item),
                         "a matrix of " + std::to_string(holders.offsets.back()) + " entries");
  holders.items.resize(holders.offsets.back());
  context.parallel_for(sets.size(), [&](std::size_t set, unsigned worker) {
    std::ranges::copy(find(set, worker), holders.items.data() + holders.offsets[set]);
  });
  return holders;
}

}  // namespace tallyset
