#include "analyses/tables/named_set.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "tallyset/error.hpp"

namespace tallyset {

std::vector<Item> named_set(const Dictionary& dictionary, std::span<const std::string> labels) {
  if (labels.empty()) throw UsageError("no item was named; name one or more");
  std::vector<Item> items;
  items.reserve(labels.size());
  for (const std::string& label : labels) items.push_back(dictionary.require(label));
  const auto ranks = dictionary.label_ranks(std::size_t{std::ranges::max(items)} + 1);
  std::ranges::sort(items, {}, [&](Item item) { return ranks[item]; });
  if (const auto repeat = std::ranges::adjacent_find(items); repeat != items.end()) {
    throw UsageError("the item " + quote(dictionary.label(*repeat)) +
                     " is named twice; name each item once");
  }
  return items;
}

std::vector<Item> subset_without(ItemSpan items, std::uint64_t left_out) {
  std::vector<Item> subset;
  for (std::size_t j = 0; j < items.size(); ++j) {
    if (((left_out >> j) & 1U) == 0) subset.push_back(items[j]);
  }
  return subset;
}

}  // namespace tallyset
