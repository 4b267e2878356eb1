#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tallyset/dictionary.hpp"

namespace tallyset {

/// One more than the largest of `items`, or 0.
inline std::size_t item_limit(ItemSpan items) {
  Item largest = 0;
  for (const Item item : items) largest = std::max(largest, item);
  return items.empty() ? 0 : std::size_t{largest} + 1;
}

/// For each item below `size`, whether it is one of `items`, which all are.
inline std::vector<bool> item_flags(ItemSpan items, std::size_t size) {
  std::vector<bool> flags(size);
  for (const Item item : items) flags[item] = true;
  return flags;
}

/// Puts the items in rising order, without repeats.
void sort_distinct(std::vector<Item>& items);

/// The labels' items, rising and without repeats. An unknown label is a UsageError.
std::vector<Item> find_items(const Dictionary& dictionary, std::span<const std::string> labels);

/// Appends the list of those `items` whose bit is set in `mask`.
void push_selected(ItemSpan items, std::uint64_t mask, ItemLists& lists);

}  // namespace tallyset
