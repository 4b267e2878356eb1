#include "kernels/entries.hpp"

#include <algorithm>
#include <bit>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/entries.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {
namespace {

/// Lists of up to this many items stay in the second-level cache, and need no prefetching.
constexpr std::size_t kCachedItems = std::size_t{1} << 16U;

/// Both lines that a vector from there can touch.
HWY_INLINE void prefetch_vector(const Item* items) {
  prefetch_read(items);
  prefetch_read(items + 15);
}

template <bool kPrefetch>
Gathered gather_rows(const GatherJob job, std::size_t room, Item* items, std::uint32_t* slots) {
  // A row's offset is fetched this many rows ahead, and its items half as many.
  constexpr std::size_t kLookAhead = 160;
  const std::uint64_t* const offsets = job.lists->offsets.data();
  const Item* const source = job.lists->items.data();
  const std::uint32_t* const rows = job.rows;
  const std::size_t row_count = job.row_count;
  const auto limit = hn::Set(kInts, job.item_limit);
  auto slot = hn::Set(kInts, job.first_slot);
  std::size_t written = 0;
  std::size_t done = 0;
  if (kPrefetch && rows != nullptr) {
    for (const std::uint32_t row : std::span(rows, std::min(row_count, kLookAhead / 2))) {
      prefetch_vector(source + offsets[row]);
    }
  }
  for (; done < row_count; ++done, slot = hn::Add(slot, hn::Set(kInts, 1))) {
    const std::size_t row = rows == nullptr ? job.first_row + done : rows[done];
    if (kPrefetch && rows != nullptr) {
      const std::uint64_t* const range = offsets + rows[std::min(done + kLookAhead, row_count - 1)];
      prefetch_read(range);
      prefetch_read(range + 1);
      prefetch_vector(source + offsets[rows[std::min(done + kLookAhead / 2, row_count - 1)]]);
    } else if (kPrefetch) {
      prefetch_read(offsets + row + 2 * kLookAhead);
      prefetch_read(source + offsets[row] + 8 * kLookAhead);
    }
    const std::size_t end = offsets[row + 1];
    if (written + (end - offsets[row]) > room) break;
    for (std::size_t at = offsets[row]; at < end; at += hn::Lanes(kInts)) {
      const auto some = hn::LoadU(kInts, source + at);
      const auto kept = hn::And(first_lanes(kInts, end - at), hn::Lt(some, limit));
      hn::StoreU(slot, kInts, slots + written);
      written += compress_to(kInts, some, kept, items + written);
    }
  }
  return {done, written};
}

Gathered gather(const GatherJob& job, std::size_t room, Item* items, std::uint32_t* slots) {
  return job.lists->items.size() > kCachedItems ? gather_rows<true>(job, room, items, slots)
                                                : gather_rows<false>(job, room, items, slots);
}

std::size_t find_at_least(const std::uint32_t* values, std::size_t size, std::uint32_t least,
                          std::uint32_t* positions) {
  auto position = hn::Iota(kInts, 0);
  std::size_t found = 0;
  for (std::size_t at = 0; at < size; at += hn::Lanes(kInts)) {
    const auto kept = hn::AndNot(hn::Lt(hn::LoadU(kInts, values + at), hn::Set(kInts, least)),
                                 first_lanes(kInts, size - at));
    found += compress_to(kInts, position, kept, positions + found);
    position = hn::Add(position, hn::Set(kInts, static_cast<std::uint32_t>(hn::Lanes(kInts))));
  }
  return found;
}

/// An ItemCount is one lane, with the item in its low half.
template <typename Mask>
HWY_INLINE std::size_t compress_counts(WordVector items, WordVector counts, Mask kept,
                                       ItemCount* out) {
  static_assert(std::endian::native == std::endian::little && sizeof(ItemCount) == sizeof(Word));
  return compress_to(kWords, hn::Or(items, hn::ShiftLeft<32>(counts)), kept,
                     reinterpret_cast<Word*>(out));
}

std::size_t find_counts(const std::uint32_t* values, std::size_t size, std::uint32_t least,
                        ItemCount* found) {
  auto position = hn::Iota(kWords, 0);
  std::size_t count = 0;
  for (std::size_t at = 0; at < size; at += hn::Lanes(kWords)) {
    const auto some = hn::PromoteTo(kWords, hn::LoadU(kHalves, values + at));
    const auto kept =
        hn::AndNot(is_less(some, hn::Set(kWords, least)), first_lanes(kWords, size - at));
    count += compress_counts(position, some, kept, found + count);
    position = hn::Add(position, hn::Set(kWords, hn::Lanes(kWords)));
  }
  return count;
}

template <typename Cell>
std::size_t find_columns_in(const FewRows rows, std::uint32_t least, Cell* cells, ItemCount* found,
                            Word* columns) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < rows.size; ++at) {
    const Item item = rows.items[at];
    const Word slots = cells[item] | Word{1} << rows.slots[at];
    cells[item] = static_cast<Cell>(slots);
    found[count].item = item;
    count += hwy::PopCount(slots) == least ? 1 : 0;
  }
  for (ItemCount& entry : std::span(found, count)) {
    const Word slots = cells[entry.item];
    columns[entry.item] = slots;
    entry.count = static_cast<std::uint32_t>(hwy::PopCount(slots));
  }
  // One store clears a whole vector of cells, or the cell of one entry.
  if (rows.item_limit * sizeof(Cell) < rows.size * kBufferSlack / 2) {
    std::fill_n(cells, rows.item_limit, 0);
  } else {
    for (const Item item : std::span(rows.items, rows.size)) cells[item] = 0;
  }
  return count;
}

/// The same by reading every item's cell afterwards, which leaves less to do for each entry.
std::size_t scan_columns(const FewRows rows, std::uint32_t least, Word* cells, ItemCount* found,
                         Word* columns) {
  for (std::size_t at = 0; at < rows.size; ++at) cells[rows.items[at]] |= Word{1} << rows.slots[at];
  std::size_t count = 0;
  auto item = hn::Iota(kWords, 0);
  for (std::size_t at = 0; at < rows.item_limit; at += hn::Lanes(kWords)) {
    const auto some = hn::LoadU(kWords, cells + at);
    hn::StoreU(hn::Zero(kWords), kWords, cells + at);
    hn::StoreU(some, kWords, columns + at);
    const auto counts = hn::PopulationCount(some);
    count +=
        compress_counts(item, counts, is_less(hn::Set(kWords, least - 1), counts), found + count);
    item = hn::Add(item, hn::Set(kWords, hn::Lanes(kWords)));
  }
  return count;
}

std::size_t find_columns(const FewRows& rows, std::uint32_t least, const ColumnScratch& scratch,
                         ItemCount* found, Word* columns) {
  if (rows.item_limit < rows.size * hn::Lanes(kWords) / 2) {
    return scan_columns(rows, least, scratch.wide, found, columns);
  }
  return rows.row_count <= 16 ? find_columns_in(rows, least, scratch.narrow, found, columns)
                              : find_columns_in(rows, least, scratch.wide, found, columns);
}

Partition partition(std::span<const ItemCount> frequent, ItemCount child, std::uint64_t* keys,
                    Item* later) {
  const auto* const lanes = reinterpret_cast<const Word*>(frequent.data());
  const auto low_half = hn::Set(kWords, ~std::uint32_t{0});
  const auto own = hn::Set(kWords, child.item);
  auto later_entries = hn::Zero(kWords);
  auto covers = hn::FirstN(kWords, 0);
  std::size_t earlier_count = 0;
  std::size_t later_count = 0;
  for (std::size_t at = 0; at < frequent.size(); at += hn::Lanes(kWords)) {
    const auto some = hn::LoadU(kWords, lanes + at);
    const auto items =
        hn::IfThenElse(first_lanes(kWords, frequent.size() - at), hn::And(some, low_half), own);
    earlier_count += compress_to(kWords, hn::Xor(some, hn::Not(low_half)), is_less(items, own),
                                 keys + earlier_count);
    const auto is_later = is_less(own, items);
    const auto counts = hn::IfThenElseZero(is_later, hn::ShiftRight<32>(some));
    compress_halves(hn::TruncateTo(kHalves, items), is_later, later + later_count);
    later_count += hn::CountTrue(kWords, is_later);
    later_entries = hn::Add(later_entries, counts);
    covers = hn::Or(covers, hn::Eq(counts, hn::Set(kWords, child.count)));
  }
  return {static_cast<std::uint32_t>(earlier_count), static_cast<std::uint32_t>(later_count),
          hn::GetLane(hn::SumOfLanes(kWords, later_entries)), !hn::AllFalse(kWords, covers)};
}

void sort(const std::uint64_t* keys, std::size_t size, std::uint64_t* sorted) {
  // A key's place is the number of smaller keys. That is quadratic, but never mispredicts.
  if (size > 40 * hn::Lanes(kWords)) {
    std::sort(sorted, std::copy_n(keys, size, sorted));
    return;
  }
  for (std::size_t at = 0; at < size; at += hn::Lanes(kWords)) {
    const auto some = hn::LoadU(kWords, keys + at);
    auto smaller = hn::Zero(kWords);
    for (std::size_t other = 0; other < size; ++other) {
      const auto is_smaller = hn::Lt(hn::Set(kWords, keys[other]), some);
      smaller = hn::IfThenElse(is_smaller, hn::Add(smaller, hn::Set(kWords, 1)), smaller);
    }
    std::array<Word, hn::MaxLanes(kWords)> places{};
    hn::StoreU(smaller, kWords, places.data());
    for (std::size_t lane = 0; lane < places.size(); ++lane) {
      sorted[at + lane < size ? places[lane] : size] = keys[at + lane];
    }
  }
}

constexpr EntryKernels kEntryKernels{gather,       find_at_least, find_counts,
                                     find_columns, partition,     sort};

}  // namespace
}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tallyset::kernels {

const EntryKernels& entry_kernels(Isa isa) { return *TALLYSET_KERNEL(isa, kEntryKernels); }

}  // namespace tallyset::kernels
#endif
