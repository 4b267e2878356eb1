#include "kernels/words.hpp"

#include <array>
#include <utility>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/words.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {
namespace {

HWY_INLINE auto has_more_rows(WordVector rows, WordVector too_few) {
  return is_less(too_few, hn::PopulationCount(rows));
}

WordSplit split(const WordColumns& from, std::uint32_t column, Word min_count, bool guarded,
                Word* masks, Item* items, Item* perfect) {
  const WordColumns columns = from;
  const auto cover = hn::Set(kWords, columns.masks[column]);
  const auto too_few = hn::Set(kWords, min_count - 1);
  const auto narrowed = [&](std::size_t at, std::size_t end) HWY_ATTR {
    return hn::IfThenElseZero(first_lanes(kWords, end - at),
                              hn::And(cover, hn::LoadU(kWords, columns.masks + at)));
  };
  const std::size_t end = guarded ? columns.size : 0;
  for (std::size_t at = column + 1; at < end; at += hn::Lanes(kWords)) {
    if (!hn::AllFalse(kWords, hn::Eq(narrowed(at, end), cover))) return {true, 0, 0, 0, 0};
  }
  std::size_t perfect_count = 0;
  std::size_t size = 0;
  for (std::size_t at = 0; at < column; at += hn::Lanes(kWords)) {
    const auto rows = narrowed(at, column);
    const auto their_items = hn::LoadU(kHalves, columns.items + at);
    const auto whole = hn::Eq(rows, cover);
    const auto kept = hn::AndNot(whole, has_more_rows(rows, too_few));
    compress_halves(their_items, whole, perfect + perfect_count);
    perfect_count += hn::CountTrue(kWords, whole);
    compress_halves(their_items, kept, items + size);
    size += compress_to(kWords, rows, kept, masks + size);
  }
  const std::size_t candidates = size;
  for (std::size_t at = column + 1; at < end; at += hn::Lanes(kWords)) {
    const auto rows = narrowed(at, end);
    size += compress_to(kWords, rows, has_more_rows(rows, too_few), masks + size);
  }
  return {false, static_cast<std::uint16_t>(hwy::PopCount(columns.masks[column])),
          static_cast<std::uint32_t>(perfect_count), static_cast<std::uint32_t>(candidates),
          static_cast<std::uint32_t>(size)};
}

WordPivot pivot(Word* masks, Item* items, std::uint32_t candidates, std::uint32_t size,
                Word min_count) {
  Word rows = masks[0];
  std::uint32_t leading = 1;
  for (std::uint32_t at = 1; at < candidates; ++at) {
    if (hwy::PopCount(rows & masks[at]) < min_count) continue;
    rows &= masks[at];
    std::swap(masks[at], masks[leading]);
    std::swap(items[at], items[leading]);
    ++leading;
  }
  std::uint32_t guard = candidates;
  while (guard < size && hwy::PopCount(rows & masks[guard]) < min_count) ++guard;
  return {leading, static_cast<std::uint32_t>(hwy::PopCount(rows)), guard < size};
}

/// The columns that hold all of some rows, and those that hold enough of them, a bit for each.
struct Overlaps {
  std::uint32_t whole = 0;
  std::uint32_t frequent = 0;
};

/// Compares whole vectors of columns, so bits past `size` mean nothing.
HWY_INLINE Overlaps overlaps(const Word* masks, std::size_t size, WordVector rows,
                             WordVector too_few) {
  Overlaps found;
  for (std::size_t at = 0; at < size; at += hn::Lanes(kWords)) {
    const auto shared = hn::And(rows, hn::LoadU(kWords, masks + at));
    found.whole |= static_cast<std::uint32_t>(bits_from_lanes(kWords, hn::Eq(shared, rows)) << at);
    found.frequent |=
        static_cast<std::uint32_t>(bits_from_lanes(kWords, has_more_rows(shared, too_few)) << at);
  }
  return found;
}

/// Whether any guard holds all the rows, and whether any holds enough of them.
HWY_INLINE Overlaps guard_overlaps(const WordSearch& search, WordVector rows, WordVector too_few) {
  auto whole = hn::FirstN(kWords, 0);
  auto frequent = whole;
  for (std::size_t at = search.bits; at < search.size; at += hn::Lanes(kWords)) {
    const auto shared = hn::IfThenElseZero(first_lanes(kWords, search.size - at),
                                           hn::And(rows, hn::LoadU(kWords, search.masks + at)));
    whole = hn::Or(whole, hn::Eq(shared, rows));
    frequent = hn::Or(frequent, has_more_rows(shared, too_few));
  }
  return {hn::AllFalse(kWords, whole) ? 0U : 1U, hn::AllFalse(kWords, frequent) ? 0U : 1U};
}

enum class Wanted { kFrequent, kClosed, kMaximal };

// Most searches are a handful of sets, whose branches no processor could predict. So the recursion
// is one loop over a stack, which always writes a result and a node, and keeps those that count.
template <Wanted kWanted>
std::size_t find(const WordSearch& request, Subset* found) {
  const WordSearch search = request;
  const std::uint32_t all = (1U << search.bits) - 1;
  const auto too_few = hn::Set(kWords, search.min_count - 1);
  // For each node of the path: its rows, its prefix, every column that holds all its rows, and
  // the children still to visit. Apart, they are read back as they were stored, which is quickest.
  std::array<Word, kMostSubsetBits + 2> rows_of{0, ~Word{0}};
  std::array<std::uint32_t, kMostSubsetBits + 2> required_of{};
  std::array<std::uint32_t, kMostSubsetBits + 2> closure_of{};
  std::array<std::uint32_t, kMostSubsetBits + 2> children_of{0, all};
  std::size_t count = 0;
  for (std::size_t top = 1; top != 0;) {
    const std::size_t parent = top;
    const std::uint32_t left = children_of[parent];
    const std::size_t child = hwy::Num0BitsBelowLS1Bit_Nonzero32(left);
    const std::uint32_t siblings = left & (left - 1);
    const std::uint32_t bit = left ^ siblings;
    children_of[parent] = siblings;
    top -= siblings == 0 ? 1 : 0;

    const Word rows = rows_of[parent] & search.masks[child];
    const auto cover = hn::Set(kWords, rows);
    const Overlaps columns = overlaps(search.masks, search.bits, cover, too_few);
    const std::uint32_t closure = closure_of[parent] | bit | (columns.whole & (bit - 1));
    std::uint32_t required = required_of[parent] | bit;
    std::uint32_t covers = 0;
    std::uint32_t extends = 0;
    if constexpr (kWanted != Wanted::kFrequent) {
      const Overlaps guards = guard_overlaps(search, cover, too_few);
      required = closure;
      covers = (columns.whole & all & ~closure) | guards.whole;
      if constexpr (kWanted == Wanted::kMaximal) {
        extends = (columns.frequent & all & ~closure) | guards.frequent;
      }
    }
    found[count] = {static_cast<std::uint16_t>(required),
                    static_cast<std::uint16_t>(closure ^ required),
                    static_cast<std::uint32_t>(hwy::PopCount(rows))};
    count += (covers | extends) == 0 ? 1 : 0;

    std::uint32_t children = columns.frequent & (bit - 1) & ~closure;
    children &=
        -static_cast<std::uint32_t>(hwy::PopCount(closure | children) >= search.least_items);
    children &= -static_cast<std::uint32_t>(hwy::PopCount(required) < search.most_items);
    children &= -static_cast<std::uint32_t>(covers == 0);
    if constexpr (kWanted == Wanted::kFrequent) {
      // The first child has no candidates, so it needs no step of its own.
      const std::size_t first = hwy::Num0BitsBelowLS1Bit_Nonzero32(children | bit);
      found[count] = {static_cast<std::uint16_t>(required | 1U << first),
                      static_cast<std::uint16_t>(closure ^ required),
                      static_cast<std::uint32_t>(hwy::PopCount(rows & search.masks[first]))};
      count += children != 0 ? 1 : 0;
      children &= children - 1;
    }
    rows_of[top + 1] = rows;
    required_of[top + 1] = required;
    closure_of[top + 1] = closure;
    children_of[top + 1] = children;
    top += children != 0 ? 1 : 0;
  }
  return count;
}

constexpr WordKernels kWordKernels{split, pivot, find<Wanted::kFrequent>, find<Wanted::kClosed>,
                                   find<Wanted::kMaximal>};

}  // namespace
}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tallyset::kernels {

const WordKernels& word_kernels(Isa isa) { return *TALLYSET_KERNEL(isa, kWordKernels); }

}  // namespace tallyset::kernels
#endif
