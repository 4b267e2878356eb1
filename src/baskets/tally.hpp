#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/dictionary.hpp"
#include "tallyset/labels.hpp"

namespace tallyset {

/// Counts the baskets that hold a label, as one worker meets them.
struct Tally {
  std::uint32_t count;
  /// The last basket that held it. Workers number the baskets they meet from 1.
  std::uint32_t basket;

  /// Counts the label unless it is a repeat, and says whether it did.
  bool add(std::uint32_t in_basket) {
    if (basket == in_basket) [[unlikely]]
      return false;
    basket = in_basket;
    ++count;
    return true;
  }
};

[[noreturn]] void refuse_long_label(std::string_view label);

/// Throws LimitError when it is longer than kMaxLabelBytes.
inline void check_label(std::string_view label) {
  if (label.size() > kMaxLabelBytes) refuse_long_label(label);
}

/// Throws LimitError when there are more than kMaxBaskets.
void check_basket_count(std::size_t baskets);

/// The dictionary of those `entries` whose count is not 0. `items` receives each entry's item.
/// The entries are left in no particular state.
Dictionary number_items(std::span<DictionaryEntry> entries, Buffer<Item>& items, Context& context);

/// Cuts lists into runs of about equal work, and gives the first list of each run and then their
/// number.
std::vector<std::size_t> split_lists(const ItemLists& lists);

}  // namespace tallyset
