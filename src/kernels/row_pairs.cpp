#include "kernels/row_pairs.hpp"

#include <array>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/row_pairs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {
namespace {

constexpr std::size_t kPairsAtOnce = 1024;

struct Pairs {  // NOLINT(*-member-init): written before it is read
  std::array<std::uint32_t, kPairsAtOnce + hn::MaxLanes(kInts)> cells;
  std::array<std::uint32_t, kPairsAtOnce + hn::MaxLanes(kInts)> bits;
};

/// Calls `use(pairs, count)` for each lot of pairs. A vector of entries meets those one place on,
/// then two, until no lane is still within its row.
template <bool kWithBits, typename Use>
HWY_INLINE void for_each_lot(const RowEntries entries, const std::uint32_t* bits, const Use& use) {
  Pairs pairs;
  std::size_t count = 0;
  for (std::size_t at = 0; at < entries.size; at += hn::Lanes(kInts)) {
    const auto items = hn::LoadU(kInts, entries.items + at);
    const auto slots = hn::LoadU(kInts, entries.slots + at);
    for (std::size_t other = at + 1;; ++other) {
      const auto paired = hn::And(hn::Eq(slots, hn::LoadU(kInts, entries.slots + other)),
                                  first_lanes(kInts, entries.size - other));
      if (hn::AllFalse(kInts, paired)) break;
      const auto partners = hn::LoadU(kInts, entries.items + other);
      const auto larger = hn::Max(items, partners);
      const auto below = hn::ShiftRight<1>(hn::Mul(larger, hn::Sub(larger, hn::Set(kInts, 1))));
      if constexpr (kWithBits) {
        const auto bit = hn::IfThenElse(hn::Eq(larger, items), hn::LoadU(kInts, bits + at),
                                        hn::LoadU(kInts, bits + other));
        compress_to(kInts, bit, paired, pairs.bits.data() + count);
      }
      count += compress_to(kInts, hn::Add(below, hn::Min(items, partners)), paired,
                           pairs.cells.data() + count);
      if (count < kPairsAtOnce) continue;
      use(pairs, count);
      count = 0;
    }
  }
  use(pairs, count);
}

void tally(const RowEntries& entries, std::uint32_t* table) {
  for_each_lot<false>(entries, nullptr, [table](const Pairs& pairs, std::size_t count) HWY_ATTR {
    for (std::size_t at = 0; at < count; ++at) ++table[pairs.cells[at]];
  });
}

void mark(const RowEntries& entries, const std::uint32_t* bits, const std::uint32_t* table,
          Word* words) {
  for_each_lot<true>(entries, bits, [table, words](Pairs& pairs, std::size_t count) HWY_ATTR {
    for (std::size_t at = 0; at < count; ++at) pairs.cells[at] = table[pairs.cells[at]];
    std::size_t kept = 0;
    for (std::size_t at = 0; at < count; at += hn::Lanes(kInts)) {
      const auto column = hn::LoadU(kInts, pairs.cells.data() + at);
      const auto bit = hn::LoadU(kInts, pairs.bits.data() + at);
      const auto has_column =
          hn::And(hn::Ne(column, hn::Zero(kInts)), first_lanes(kInts, count - at));
      compress_to(kInts, bit, has_column, pairs.bits.data() + kept);
      kept += compress_to(kInts, hn::Add(column, hn::ShiftRight<6>(bit)), has_column,
                          pairs.cells.data() + kept);
    }
    for (std::size_t at = 0; at < kept; ++at) {
      words[pairs.cells[at]] |= Word{1} << (pairs.bits[at] % 64);
    }
  });
}

constexpr RowPairKernels kRowPairKernels{tally, mark};

}  // namespace
}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tallyset::kernels {

const RowPairKernels& row_pair_kernels(Isa isa) { return *TALLYSET_KERNEL(isa, kRowPairKernels); }

}  // namespace tallyset::kernels
#endif
