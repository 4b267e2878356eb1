#include "baskets/holders.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <optional>
#include <vector>

#include "baskets/covers.hpp"
#include "baskets/items.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

/// Intersects covers, with the scratch space of one thread.
class HolderFinder {
 public:
  HolderFinder(const Covers& covers, const std::vector<std::optional<Item>>& own_items)
      : covers_(&covers), own_items_(&own_items) {}

  /// Valid until the next call.
  const Buffer<Covers::Row>& find(ItemSpan set) {
    rows_.clear();
    items_.clear();
    for (const Item item : set) {
      const std::optional<Item>& own = (*own_items_)[item];
      if (!own) return rows_;
      items_.push_back(*own);
    }
    std::ranges::sort(items_, std::greater<>());
    if (items_.empty()) {
      rows_.resize(covers_->basket_count());
      std::iota(rows_.begin(), rows_.end(), 0);
    } else if (covers_->has_bitmap(items_.front())) {
      intersect_bitmaps();
    } else {
      filter_rarest();
    }
    return rows_;
  }

 private:
  void intersect_bitmaps() {
    for (std::size_t at = 0; at < covers_->words(); ++at) {
      kernels::Word word = ~kernels::Word{0};
      for (const Item item : items_) word &= covers_->bitmap(item)[at];
      for (; word != 0; word &= word - 1) {
        rows_.push_back(static_cast<Covers::Row>(at * 64) + std::countr_zero(word));
      }
    }
  }

  void filter_rarest() {
    for (const Covers::Row row : covers_->rows(items_.front())) {
      const auto holds = [&](Item item) {
        return covers_->has_bitmap(item)
                   ? ((covers_->bitmap(item)[row / 64] >> (row % 64)) & 1U) != 0
                   : std::ranges::binary_search(covers_->rows(item), row);
      };
      if (std::all_of(items_.begin() + 1, items_.end(), holds)) rows_.push_back(row);
    }
  }

  const Covers* covers_;
  const std::vector<std::optional<Item>>* own_items_;
  std::vector<Item> items_;
  Buffer<Covers::Row> rows_;
};

}  // namespace

ItemLists baskets_holding(const ItemLists& sets, const Dictionary& dictionary, const Source& data,
                          Context& context) {
  const Covers* const covers = covers_of(data, context);
  if (covers == nullptr) throw UsageError("an index holds no baskets; give the data");
  std::vector<std::optional<Item>> own_items(item_limit(sets.items));
  for (Item item = 0; item < own_items.size(); ++item) {
    own_items[item] = data.dictionary().find(dictionary.label(item));
  }
  context.begin_phase("finding the baskets of each set");
  std::vector<HolderFinder> finders(context.threads(), HolderFinder(*covers, own_items));
  // The lengths are found first, so that a result past the memory limit is refused unbuilt.
  ItemLists holders;
  holders.offsets.resize(sets.size() + 1, 0);
  context.parallel_for(sets.size(), [&](std::size_t set, unsigned worker) {
    holders.offsets[set + 1] = finders[worker].find(sets[set]).size();
  });
  std::partial_sum(holders.offsets.begin(), holders.offsets.end(), holders.offsets.begin());
  context.require_memory(holders.offsets.back() * sizeof(Item),
                         "a matrix of " + std::to_string(holders.offsets.back()) + " entries");
  holders.items.resize(holders.offsets.back());
  context.parallel_for(sets.size(), [&](std::size_t set, unsigned worker) {
    std::ranges::copy(finders[worker].find(sets[set]), holders.items.data() + holders.offsets[set]);
  });
  return holders;
}

}  // namespace tallyset
