#include "kernels/entries.hpp"

#include <algorithm>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/entries.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {
namespace {

Gathered gather(const GatherJob& job, std::size_t room, Item* items, std::uint32_t* slots) {
  // A row's offset is fetched this many rows ahead, and its items half as many.
  constexpr std::size_t kLookAhead = 96;
  const std::uint64_t* const offsets = job.lists->offsets.data();
  const Item* const source = job.lists->items.data();
  const std::uint32_t* const rows = job.rows;
  const std::size_t row_count = job.row_count;
  const auto limit = hn::Set(kInts, job.item_limit);
  auto slot = hn::Set(kInts, job.first_slot);
  std::size_t written = 0;
  std::size_t done = 0;
  for (; done < row_count; ++done, slot = hn::Add(slot, hn::Set(kInts, 1))) {
    std::size_t row = job.first_row + done;
    if (rows != nullptr) {
      row = rows[done];
      prefetch_read(offsets + rows[std::min(done + kLookAhead, row_count - 1)]);
      const std::uint64_t* const ahead =
          offsets + rows[std::min(done + kLookAhead / 2, row_count - 1)];
      prefetch_read(source + ahead[0]);
      prefetch_read(source + ahead[0] + 15);
    } else {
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

void sort(const std::uint64_t* keys, std::size_t size, std::uint64_t* sorted) {
  // A key's place is the number of smaller keys. That is quadratic, but never mispredicts.
  if (size > 24 * hn::Lanes(kWords)) {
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

constexpr EntryKernels kEntryKernels{gather, find_at_least, sort};

}  // namespace
}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tallyset::kernels {

const EntryKernels& entry_kernels(Isa isa) { return *TALLYSET_KERNEL(isa, kEntryKernels); }

}  // namespace tallyset::kernels
#endif
