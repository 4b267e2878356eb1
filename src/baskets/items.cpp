#include "baskets/items.hpp"

namespace tallyset {

void sort_distinct(std::vector<Item>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

std::vector<Item> find_items(const Dictionary& dictionary, std::span<const std::string> labels) {
  std::vector<Item> items;
  items.reserve(labels.size());
  for (const std::string& label : labels) items.push_back(dictionary.require(label));
  sort_distinct(items);
  return items;
}

void push_selected(ItemSpan items, std::uint64_t mask, ItemLists& lists) {
  for (std::size_t j = 0; j < items.size(); ++j) {
    if (((mask >> j) & 1U) != 0) lists.items.push_back(items[j]);
  }
  lists.offsets.push_back(lists.items.size());
}

}  // namespace tallyset
