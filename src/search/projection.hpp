#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/tuning.hpp"
#include "baskets/rows.hpp"
#include "kernels/columns.hpp"
#include "kernels/entries.hpp"
#include "tallyset/context.hpp"

namespace tallyset {

using kernels::ItemCount;

/// One worker's view of some rows, flattened to entries: an item and the slot of its row. Passes
/// over entries have no branch that depends on a row's length. Slots number the chosen rows from
/// 0, padded like Rows so that each word of slots has one weight.
class alignas(64) Projection {
 public:
  explicit Projection(Context& context);

  /// Chooses the rows with these rising numbers, and their items below `item_limit`.
  void select(const Rows& rows, std::span<const std::uint32_t> numbers, Item item_limit);
  /// Chooses rows [begin, end). `begin` is a multiple of 64.
  void select_range(const Rows& rows, std::size_t begin, std::size_t end, Item item_limit);

  [[nodiscard]] std::size_t slot_count() const { return slot_count_; }
  /// As Rows::shifts.
  [[nodiscard]] const Buffer<Word>& shifts() const { return shifts_; }

  /// The items that at least `min_count` baskets hold, in no fixed order. The list is the caller's
  /// to change until the next call.
  std::span<ItemCount> frequent_items(std::uint32_t min_count);

  /// Whether the rows are at most 64 baskets, so that an item's column is one word.
  [[nodiscard]] bool fits_a_word() const { return slot_count_ <= kWordBits && shifts_.empty(); }
  /// As frequent_items for such rows, which also finds column_of each item in the list.
  std::span<ItemCount> frequent_words(std::uint32_t min_count);
  [[nodiscard]] Word column_of(Item item) const { return columns_[item]; }

  /// Fills column j of `matrix` with the slots that hold items[j].
  void fill_columns(ItemSpan items, const kernels::BitMatrix& matrix);
  /// The same for the first `columns` items, with a last column for all others. Also sets bit j in
  /// the `stride` words of row s of `rows` if slot s holds items[j].
  void fill_bit_rows(ItemSpan items, std::size_t columns, const kernels::BitMatrix& matrix,
                     Word* rows, std::size_t stride);
  /// Makes row s of `out` list the positions j for which slot s holds items[j].
  void fill_rows(ItemSpan items, Rows& out);

  /// Calls `visit(items, slots, size)` for each block of entries, in slot order.
  template <typename Visit>
  void for_each_block(Visit&& visit) {
    if (whole_) return visit(items_.data(), slots_.data(), size_);
    Cursor cursor;
    for (bool first = true; cursor.run < runs_.size(); first = false) {
      gather(cursor);
      whole_ = first && cursor.run == runs_.size();
      visit(items_.data(), slots_.data(), size_);
    }
  }

 private:
  struct Cursor {
    std::size_t run = 0;
    std::size_t row = 0;
  };

  void start(Item item_limit);
  void gather(Cursor& cursor, std::size_t most_scattered = tuning::kScatteredEntries);
  /// As for_each_block, for the entries of `items` alone, which it gives as positions in `items`.
  template <typename Visit>
  void for_each_block_of(ItemSpan items, Visit&& visit);

  Context& context_;
  const kernels::EntryKernels& kernels_;
  /// Stretches of rows with consecutive slots.
  std::vector<kernels::GatherJob> runs_;
  std::size_t slot_count_ = 0;
  Buffer<Word> shifts_;
  Item item_limit_ = 0;

  Buffer<Item> items_;
  Buffer<std::uint32_t> slots_;
  std::size_t size_ = 0;
  /// Whether the block in hand has all the entries.
  bool whole_ = false;

  /// Numbers for each item; all zero between calls.
  Buffer<std::uint32_t> by_item_;
  Buffer<std::uint16_t> narrow_by_item_;
  Buffer<Word> wide_by_item_;

  Buffer<Word> columns_;
  Buffer<ItemCount> frequent_;
};

/// One Projection for each of the context's threads.
std::vector<Projection> make_projections(Context& context);

/// For each item below `item_limit`, the rising numbers of the rows that hold it. Several
/// projections share the work among the context's threads.
void find_occurrences(const Rows& rows, Item item_limit, std::span<Projection> projections,
                      Context& context, ItemLists& occurrences);

}  // namespace tallyset
