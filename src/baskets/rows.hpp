#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/bits.hpp"
#include "tallyset/context.hpp"
#include "tallyset/dataset.hpp"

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

/// Whether the weights add up to more than the 32-bit counts of the search kernels hold.
inline bool is_heavy(const Baskets& baskets) {
  return !baskets.weights.empty() && baskets.total_weight() >= ~std::uint32_t{0};
}

/// Baskets that are not heavy, as rows. When their items below `item_limit` mostly repeat, equal
/// rows are merged; otherwise the result borrows `baskets`, unless they have weights.
Rows prepare_rows(const Baskets& baskets, Item item_limit, Context& context);

/// Each distinct basket once, in order of first appearance, with its items rising and its weights
/// added up. Values and the rows of weight 0 are dropped.
Baskets merge_equal_rows(const Baskets& baskets, Context& context);

/// The number of baskets that hold each of the first `item_count` items.
std::vector<Count> count_items(const Baskets& baskets, std::size_t item_count, Context& context);

inline constexpr Item kLeftOut = ~Item{0};

/// The rows that hold two or more items once item i has become numbers[i]. An item is left out
/// when that is kLeftOut or missing. Values are dropped.
Baskets renumber_items(const Baskets& baskets, ItemSpan numbers, Context& context);

/// The baskets that hold all of `items`, which are distinct.
Baskets select_baskets(const Baskets& baskets, ItemSpan items, Context& context);

}  // namespace tallyset
