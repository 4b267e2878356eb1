#pragma once

#include <span>

#include "read/parts.hpp"

namespace tallyset::reading {

/// Calls `visit(row, code, basket, weight)` for each item of each row that counts in the data.
template <typename Visit>
void for_each_entry(const Rows& rows, const Grouping& grouping, const Parts& parts,
                    const Visit& visit) {
  for (std::size_t row = 0; row < rows.count; ++row) {
    const Code basket = grouping.basket_of(row);
    const Count weight = basket == kNoValue ? 0 : parts.weight(basket);
    const Run entries = weight == 0 ? Run{} : rows.entries(row);
    for (std::size_t at = entries.first; at < entries.end; ++at) {
      if (const Code code = rows.items.cells.codes[at]; code != kNoValue)
        visit(row, code, basket, weight);
    }
  }
}

/// Fills in the `name_counts` of the items from the rows that count in the data. `item_of` gives
/// the item of each code.
void count_names(const Rows& rows, const Field& field, const Grouping& grouping, const Parts& parts,
                 std::span<const Item> item_of, std::span<ItemFacts> facts);

/// Names each item by the most frequent of its `name_counts`, and of those the first by bytes. A
/// name that another item has too, or has as its key, becomes `name (key)`.
void choose_names(const Dictionary& keys, std::span<ItemFacts> facts);

}  // namespace tallyset::reading
