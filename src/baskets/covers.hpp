#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/bits.hpp"
#include "tallyset/context.hpp"
#include "tallyset/dataset.hpp"
#include "tallyset/source.hpp"

namespace tallyset {

/// Calls `visit(row)` for each bit that is set, rising.
template <typename Visit>
void for_each_bit(std::span<const kernels::Word> bits, const Visit& visit) {
  for (std::size_t word = 0; word < bits.size(); ++word) {
    for (kernels::Word left = bits[word]; left != 0; left &= left - 1) {
      visit(word * 64 + static_cast<std::size_t>(std::countr_zero(left)));
    }
  }
}

/// The rows that hold each item: a bitmap for a common item and a list for a rare one, so that
/// memory follows the non-zeros. Immutable. The data must outlive it.
class Covers {
 public:
  using Row = std::uint32_t;
  using Word = kernels::Word;

  Covers(const Dataset& data, Context& context);

  [[nodiscard]] const Dataset& data() const { return *data_; }
  [[nodiscard]] std::size_t row_count() const { return data_->row_count(); }
  [[nodiscard]] Count basket_count() const { return data_->basket_count(); }
  [[nodiscard]] Count weight(std::size_t row) const { return data_->baskets().weight(row); }
  /// The length of a bitmap. Its bits past the last row are clear.
  [[nodiscard]] std::size_t words() const { return words_; }

  [[nodiscard]] bool has_bitmap(Item item) const { return places_[item] < bitmap_count_; }
  [[nodiscard]] const Word* bitmap(Item item) const {
    return bitmaps_.data() + places_[item] * words_;
  }
  /// Any item's bitmap. A rare item's is drawn in `spare`.
  const Word* bitmap(Item item, Buffer<Word>& spare) const;
  /// Rising. Only for an item without a bitmap.
  [[nodiscard]] std::span<const Row> rows(Item item) const {
    return lists_[places_[item] - bitmap_count_];
  }
  [[nodiscard]] bool holds(Item item, Row row) const {
    return has_bitmap(item) ? ((bitmap(item)[row / 64] >> (row % 64)) & 1U) != 0
                            : std::ranges::binary_search(rows(item), row);
  }
  /// Calls `visit(row)` for each row that holds the item, rising.
  template <typename Visit>
  void for_each_row(Item item, const Visit& visit) const {
    if (has_bitmap(item)) return for_each_bit({bitmap(item), words_}, visit);
    for (const Row row : rows(item)) visit(row);
  }

  /// The baskets in the rows that are set in both of two whole bitmaps.
  [[nodiscard]] Count count_both(const Word* left, const Word* right) const;
  /// The baskets in the rows that are set in `bits`, the part of a bitmap from `first_word` on.
  /// Bits past the last row are ignored.
  [[nodiscard]] Count count(std::span<const Word> bits, std::size_t first_word = 0) const;

 private:
  void fill(Context& context);

  const Dataset* data_;
  const kernels::BitKernels* kernels_;
  std::size_t words_;
  /// An item's number among the bitmaps, or `bitmap_count_` more than its number among the lists.
  Buffer<std::uint32_t> places_;
  std::size_t bitmap_count_ = 0;
  Buffer<Word> bitmaps_;
  ItemLists lists_;
};

/// Intersects covers, with the scratch space of one thread. Items are distinct and in any order,
/// and a result is valid until the next call.
class CoverCounter {
 public:
  CoverCounter(const Covers& covers, Isa isa)
      : covers_(&covers), kernels_(&kernels::bit_kernels(isa)) {}

  /// The number of baskets that hold all of `items`.
  Count support(ItemSpan items);
  /// The rows that hold all of `items`, rising.
  std::span<const Covers::Row> rows(ItemSpan items);
  /// The same as a bitmap.
  std::span<const Covers::Word> bitmap(ItemSpan items);

 private:
  /// When one of the items has a list, leaves the rows of all in `rows_` and returns true.
  bool intersect_lists(ItemSpan items);
  /// For items that all have bitmaps.
  const Covers::Word* intersect_bitmaps(ItemSpan items);

  const Covers* covers_;
  const kernels::BitKernels* kernels_;
  Buffer<Covers::Word> words_;
  Buffer<Covers::Row> rows_;
};

}  // namespace tallyset
