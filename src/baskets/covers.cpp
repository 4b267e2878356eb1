#include "baskets/covers.hpp"

#include <algorithm>
#include <vector>

#include "base/tuning.hpp"
#include "baskets/row_parts.hpp"

namespace tallyset {
namespace {

using Row = Covers::Row;
using Word = Covers::Word;

constexpr std::size_t kCoveredRowsPerCheckpoint = 1U << 16U;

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

std::size_t keep_marked(std::span<Row> rows, const Word* bitmap) {
  std::size_t kept = 0;
  for (const Row row : rows) {
    rows[kept] = row;
    kept += (bitmap[row / 64] >> (row % 64)) & 1U;
  }
  return kept;
}

const Word* draw(std::span<const Row> rows, std::size_t words, Buffer<Word>& bitmap) {
  bitmap.assign(words, 0);
  for (const Row row : rows) bitmap[row / 64] |= Word{1} << (row % 64);
  return bitmap.data();
}

Count weigh(Word bits, std::span<const Count> weights) {
  Count total = 0;
  for_each_bit({&bits, 1}, [&](std::size_t row) { total += weights[row]; });
  return total;
}

}  // namespace

Covers::Covers(const Dataset& data, Context& context)
    : data_(&data),
      kernels_(&kernels::bit_kernels(context.isa())),
      words_((data.row_count() + 63) / 64),
      places_(data.dictionary().size()) {
  const std::span<const Count> counts = data.dictionary().counts();
  std::vector<Count> lengths(counts.begin(), counts.end());
  if (!data.weights().empty()) {
    std::ranges::fill(lengths, 0);
    for (const Item item : data.baskets().items) ++lengths[item];
  }
  const auto common = [&](Count rows) { return rows > row_count() / tuning::kCoverBitmapRarity; };
  for (Item item = 0; item < lengths.size(); ++item) {
    if (common(lengths[item])) places_[item] = static_cast<std::uint32_t>(bitmap_count_++);
  }
  for (Item item = 0; item < lengths.size(); ++item) {
    if (common(lengths[item])) continue;
    places_[item] = static_cast<std::uint32_t>(bitmap_count_ + lists_.size());
    lists_.offsets.push_back(lists_.offsets.back() + lengths[item]);
  }
  context.require_memory(
      bitmap_count_ * words_ * sizeof(Word) + lists_.offsets.back() * sizeof(Row),
      "the baskets of each item");
  bitmaps_.resize(bitmap_count_ * words_, 0);
  lists_.items.resize(lists_.offsets.back());

  fill(context);
}

// Each part of the rows has whole words of the bitmaps to itself, and a stretch of each list.
void Covers::fill(Context& context) {
  const Baskets& rows = data_->baskets();
  const std::size_t length = rows_per_part(rows, places_.size(), context);
  std::vector<Buffer<std::uint64_t>> next((rows.size() + length - 1) / length + 1);
  next[0].assign(places_.size(), 0);
  for (Item item = 0; item < places_.size(); ++item) {
    if (!has_bitmap(item)) next[0][item] = lists_.offsets[places_[item] - bitmap_count_];
  }
  if (next.size() > 2) {
    for_each_run(rows.size(), length, context, [&](Run run, unsigned /*worker*/) {
      Buffer<std::uint64_t>& held = next[run.first / length + 1];
      held.assign(places_.size(), 0);
      for (auto at = rows.offsets[run.first]; at < rows.offsets[run.end]; ++at)
        ++held[rows.items[at]];
    });
    for (std::size_t part = 1; part < next.size(); ++part) {
      for (Item item = 0; item < places_.size(); ++item) next[part][item] += next[part - 1][item];
    }
  }
  for_each_run(rows.size(), length, context, [&](Run run, unsigned /*worker*/) {
    std::uint64_t* const places = next[run.first / length].data();
    for (std::size_t row = run.first; row < run.end; ++row) {
      if (row % kCoveredRowsPerCheckpoint == 0) context.checkpoint();
      for (const Item item : rows[row]) {
        if (has_bitmap(item)) {
          bitmaps_[places_[item] * words_ + row / 64] |= Word{1} << (row % 64);
        } else {
          lists_.items[places[item]++] = static_cast<Row>(row);
        }
      }
    }
  });
}

const Word* Covers::bitmap(Item item, Buffer<Word>& spare) const {
  return has_bitmap(item) ? bitmap(item) : draw(rows(item), words_, spare);
}

Count Covers::count_both(const Word* left, const Word* right) const {
  if (data_->weights().empty()) return kernels_->and_count(left, right, words_);
  Count total = 0;
  for (std::size_t word = 0; word < words_; ++word) {
    total += weigh(left[word] & right[word], data_->weights().subspan(word * 64));
  }
  return total;
}

Count Covers::count(std::span<const Word> bits, std::size_t first_word) const {
  const std::size_t length = std::min(bits.size() * 64, row_count() - first_word * 64);
  const std::size_t whole = length / 64;
  const Word last = length % 64 == 0 ? 0 : bits[whole] & ((Word{1} << (length % 64)) - 1);
  if (data_->weights().empty()) {
    return kernels_->and_count(bits.data(), bits.data(), whole) + std::popcount(last);
  }
  const std::span<const Count> weights = data_->weights().subspan(first_word * 64);
  Count total = weigh(last, weights.subspan(whole * 64));
  for_each_bit(bits.first(whole), [&](std::size_t row) { total += weights[row]; });
  return total;
}

Count CoverCounter::support(ItemSpan items) {
  if (items.empty()) return covers_->basket_count();
  if (!intersect_lists(items)) {
    return covers_->count_both(intersect_bitmaps(items.subspan(1)), covers_->bitmap(items[0]));
  }
  if (covers_->data().weights().empty()) return rows_.size();
  Count total = 0;
  for (const Row row : rows_) total += covers_->weight(row);
  return total;
}

std::span<const Row> CoverCounter::rows(ItemSpan items) {
  if (intersect_lists(items)) return rows_;
  rows_.clear();
  for_each_bit({intersect_bitmaps(items), covers_->words()},
               [&](std::size_t row) { rows_.push_back(static_cast<Row>(row)); });
  return rows_;
}

std::span<const Word> CoverCounter::bitmap(ItemSpan items) {
  const std::size_t words = covers_->words();
  return {intersect_lists(items) ? draw(rows_, words, words_) : intersect_bitmaps(items), words};
}

bool CoverCounter::intersect_lists(ItemSpan items) {
  const auto length = [&](Item item) {
    return covers_->has_bitmap(item) ? kUnlimited : covers_->rows(item).size();
  };
  const auto rarest = std::ranges::min_element(items, {}, length);
  if (rarest == items.end() || covers_->has_bitmap(*rarest)) return false;
  rows_.resize(length(*rarest));
  std::ranges::copy(covers_->rows(*rarest), rows_.begin());
  for (const Item item : items) {
    if (item == *rarest) continue;
    rows_.resize(covers_->has_bitmap(item) ? keep_marked(rows_, covers_->bitmap(item))
                                           : keep_shared(rows_, covers_->rows(item)));
  }
  return true;
}

const Word* CoverCounter::intersect_bitmaps(ItemSpan items) {
  words_.resize(covers_->words());
  if (items.empty()) {
    std::ranges::fill(words_, ~Word{0});
    if (!words_.empty()) words_.back() >>= words_.size() * 64 - covers_->row_count();
    return words_.data();
  }
  const Word* cover = covers_->bitmap(items[0]);
  for (const Item item : items.subspan(1)) {
    kernels_->and_into(cover, covers_->bitmap(item), words_.size(), words_.data());
    cover = words_.data();
  }
  return cover;
}

}  // namespace tallyset
