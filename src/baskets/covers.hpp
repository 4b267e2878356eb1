#pragma once

#include <cstdint>
#include <span>

#include "kernels/bits.hpp"
#include "tallyset/context.hpp"
#include "tallyset/dataset.hpp"
#include "tallyset/source.hpp"

namespace tallyset {

/// The baskets that hold each item: a bitmap for a common item and a list for a rare one, so that
/// memory follows the non-zeros. Immutable.
class Covers {
 public:
  using Row = std::uint32_t;

  Covers(const Dataset& data, Context& context);

  [[nodiscard]] Count basket_count() const { return basket_count_; }
  /// The length of a bitmap. Its bits past the last basket are clear.
  [[nodiscard]] std::size_t words() const { return words_; }

  /// True for the first items, which are the commonest.
  [[nodiscard]] bool has_bitmap(Item item) const { return item < bitmap_items_; }
  [[nodiscard]] const kernels::Word* bitmap(Item item) const {
    return bitmaps_.data() + item * words_;
  }
  /// Rising. Only for an item without a bitmap.
  [[nodiscard]] std::span<const Row> rows(Item item) const { return lists_[item - bitmap_items_]; }

 private:
  Count basket_count_;
  std::size_t words_;
  std::size_t bitmap_items_;
  Buffer<kernels::Word> bitmaps_;
  ItemLists lists_;
};

/// Counts supports on covers, with the scratch space of one thread.
class CoverCounter {
 public:
  CoverCounter(const Covers& covers, Isa isa)
      : covers_(&covers), kernels_(&kernels::bit_kernels(isa)) {}

  /// `items` are two or more, in falling order.
  Count support(ItemSpan items);

 private:
  Count support_by_bitmaps(ItemSpan items);
  Count support_by_rows(ItemSpan items);

  const Covers* covers_;
  const kernels::BitKernels* kernels_;
  Buffer<kernels::Word> words_;
  Buffer<Covers::Row> rows_;
};

/// The covers of a source that make_source returned, built on first use and then shared. Null for
/// any other source.
const Covers* covers_of(const Source& source, Context& context);

}  // namespace tallyset
