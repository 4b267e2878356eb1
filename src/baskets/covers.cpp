#include "baskets/covers.hpp"

#include <algorithm>

#include "base/tuning.hpp"

namespace tallyset {
namespace {

using Row = Covers::Row;

constexpr std::size_t kRowsPerCheckpoint = 1U << 16U;

/// Moves the rows that are also in `others` to the front, and returns their number. `others` is
/// the longer list, so it is crossed in doubling steps.
std::size_t keep_shared(std::span<Row> rows, std::span<const Row> others) {
  std::size_t kept = 0;
  for (const Row row : rows) {
    std::size_t step = 1;
    while (step < others.size() && others[step] < row) step *= 2;
    const auto window = others.first(std::min(step, others.size()));
    others = others.subspan(std::ranges::lower_bound(window, row) - window.begin());
    if (others.empty()) break;
    if (others[0] == row) rows[kept++] = row;
  }
  return kept;
}

std::size_t keep_marked(std::span<Row> rows, const kernels::Word* bitmap) {
  std::size_t kept = 0;
  for (const Row row : rows) {
    rows[kept] = row;
    kept += (bitmap[row / 64] >> (row % 64)) & 1U;
  }
  return kept;
}

}  // namespace

Covers::Covers(const Dataset& data, Context& context)
    : basket_count_(data.basket_count()),
      words_((basket_count_ + 63) / 64),
      bitmap_items_(
          data.dictionary().frequent_size(basket_count_ / tuning::kCoverBitmapRarity + 1)) {
  for (const Count count : data.dictionary().counts().subspan(bitmap_items_)) {
    lists_.offsets.push_back(lists_.offsets.back() + count);
  }
  context.require_memory(
      bitmap_items_ * words_ * sizeof(kernels::Word) + lists_.offsets.back() * sizeof(Row),
      "the baskets of each item");
  bitmaps_.resize(bitmap_items_ * words_, 0);
  lists_.items.resize(lists_.offsets.back());

  Buffer<std::uint64_t> next = lists_.offsets;
  for (std::size_t row = 0; row < basket_count_; ++row) {
    if (row % kRowsPerCheckpoint == 0) context.checkpoint();
    for (const Item item : data.baskets()[row]) {
      if (has_bitmap(item)) {
        bitmaps_[item * words_ + row / 64] |= kernels::Word{1} << (row % 64);
      } else {
        lists_.items[next[item - bitmap_items_]++] = static_cast<Row>(row);
      }
    }
  }
}

Count CoverCounter::support(ItemSpan items) {
  return covers_->has_bitmap(items[0]) ? support_by_bitmaps(items) : support_by_rows(items);
}

Count CoverCounter::support_by_bitmaps(ItemSpan items) {
  words_.resize(covers_->words());
  const kernels::Word* cover = covers_->bitmap(items[0]);
  for (const Item item : items.subspan(1, items.size() - 2)) {
    kernels_->and_into(cover, covers_->bitmap(item), words_.size(), words_.data());
    cover = words_.data();
  }
  return kernels_->and_count(cover, covers_->bitmap(items.back()), words_.size());
}

Count CoverCounter::support_by_rows(ItemSpan items) {
  const auto rarest = covers_->rows(items[0]);
  rows_.resize(rarest.size());
  std::ranges::copy(rarest, rows_.begin());
  for (const Item item : items.subspan(1)) {
    rows_.resize(covers_->has_bitmap(item) ? keep_marked(rows_, covers_->bitmap(item))
                                           : keep_shared(rows_, covers_->rows(item)));
  }
  return rows_.size();
}

}  // namespace tallyset
