#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/bits.hpp"
#include "tallyset/context.hpp"
#include "tallyset/types.hpp"

namespace tallyset {

using kernels::Word;

inline constexpr std::size_t kWordBits = 64;

inline std::size_t words_for(std::size_t bits) { return (bits + kWordBits - 1) / kWordBits; }

/// Lists of items that each stand for a power of two of baskets. A row of weight 5 is stored as
/// one of weight 1 and one of weight 4; rows of one weight are adjacent, and empty rows pad them
/// to a multiple of 64. So all the rows in one word of a bit column weigh the same.
struct Rows {
  /// Null when the rows are in `owned`.
  const ItemLists* borrowed = nullptr;
  ItemLists owned;
  /// Empty when each row is one basket. Otherwise row r weighs 2^shifts[r / 64].
  Buffer<Word> shifts;

  [[nodiscard]] const ItemLists& lists() const { return borrowed != nullptr ? *borrowed : owned; }
  [[nodiscard]] std::size_t size() const { return lists().size(); }
};

/// The baskets as rows. When their items below `item_limit` mostly repeat, equal rows are merged;
/// otherwise the result borrows `baskets`.
Rows prepare_rows(const ItemLists& baskets, Item item_limit, Context& context);

/// The number of baskets that hold each of the first `item_count` items.
std::vector<Count> count_items(const ItemLists& baskets, std::size_t item_count);

/// The baskets that hold all of `items`, which are distinct.
ItemLists select_baskets(const ItemLists& baskets, ItemSpan items, Context& context);

}  // namespace tallyset
