#include "kernels/level_tables.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/level_tables.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {
namespace {

template <typename Cell>
using CellTag = hn::CappedTag<Cell, 64 / sizeof(Cell)>;

/// Bit i is set when i has an odd number of bits.
constexpr Word kOddPositions = 0x6996'9669'9669'6996;

/// A vector filled with copies of the first kCells cells.
template <std::size_t kCells, typename Tag, typename Cell>
HWY_INLINE auto repeat(Tag tag, const Cell* cells) {
  constexpr std::size_t kBytes = kCells * sizeof(Cell);
  if constexpr (kBytes <= 8) {
    hwy::UnsignedFromSize<kBytes> packed = 0;
    std::memcpy(&packed, cells, kBytes);
    return hn::BitCast(tag, hn::Set(hn::Repartition<decltype(packed), Tag>(), packed));
  } else if constexpr (kBytes == 16) {
    return hn::LoadDup128(tag, cells);
  } else {
    const auto half = hn::LoadU(hn::Half<Tag>(), cells);
    return Combine(tag, half, half);
  }
}

/// Where each step finds the table that it subtracts from.
template <typename Cell>
struct SubsetTables {
  const Cell* halves;
  const Cell* parent;
  std::span<const std::uint32_t> subsets;

  HWY_INLINE const Cell* operator[](std::size_t bit) const {
    return bit + 1 == subsets.size() ? parent
                                     : halves + (Word{subsets[bit]} << (subsets.size() - 2));
  }
};

/// The steps that stay within one vector. `table` holds copies of the first 2^kBit cells, so a
/// step needs no shuffle: it subtracts in the lanes whose bit kBit is set.
template <std::size_t kBit, typename Tag, typename Cell>
HWY_INLINE auto extend_in_vector(Tag tag, hn::Vec<Tag> table, const SubsetTables<Cell>& tables) {
  constexpr std::size_t kCells = std::size_t{1} << kBit;
  if constexpr (kCells >= hn::MaxLanes(Tag())) {
    return table;
  } else {
    if (kBit == tables.subsets.size()) return table;
    const auto subset = repeat<kCells>(tag, tables[kBit]);
    const auto absent = lanes_from_bits(tag, ~(~Word{0} / ((Word{1} << kCells) + 1)));
    return extend_in_vector<kBit + 1>(tag, hn::IfThenElse(absent, hn::Sub(subset, table), table),
                                      tables);
  }
}

/// Writes at least one whole vector.
template <typename Cell>
HWY_INLINE Zeros extend_one(const SubsetTables<Cell>& tables, Cell support, Cell* table) {
  constexpr CellTag<Cell> kCells;
  constexpr std::size_t kLanes = hn::MaxLanes(kCells);
  const std::span<const std::uint32_t> subsets = tables.subsets;
  const auto first = extend_in_vector<0>(kCells, hn::Set(kCells, support), tables);
  hn::StoreU(first, kCells, table);
  // Each step doubles the table and flips the parity of the copy. So lane i of `same` ends as the
  // least over the cells whose depth has the parity of i, and `flipped` over the others.
  auto same = first;
  auto flipped = hn::Set(kCells, std::numeric_limits<Cell>::max());
  for (std::size_t bit = std::countr_zero(kLanes); bit < subsets.size(); ++bit) {
    const Cell* const subset = tables[bit];
    const std::size_t half = std::size_t{1} << bit;
    for (std::size_t at = 0; at < half; at += kLanes) {
      const auto cells = hn::Sub(hn::LoadU(kCells, subset + at), hn::LoadU(kCells, table + at));
      hn::StoreU(cells, kCells, table + half + at);
      if (hwy::PopCount(at) % 2 == 0) {
        flipped = hn::Min(flipped, cells);
      } else {
        same = hn::Min(same, cells);
      }
    }
  }
  const std::size_t used = std::min(kLanes, std::size_t{1} << subsets.size());
  const Word zero_same =
      bits_from_lanes(kCells, hn::Eq(same, hn::Zero(kCells))) & ((Word{1} << used) - 1);
  const Word zero_flipped = bits_from_lanes(kCells, hn::Eq(flipped, hn::Zero(kCells)));
  return {((zero_same & ~kOddPositions) | (zero_flipped & kOddPositions)) != 0,
          ((zero_same & kOddPositions) | (zero_flipped & ~kOddPositions)) != 0};
}

/// kSize is the candidates' size, which unrolls the steps, or 0 for any size.
template <std::size_t kSize, typename Cell>
void extend_sized(const Candidates& candidates, Picks picks, const KnownTables<Cell> known,
                  Cell* HWY_RESTRICT tables, Zeros* HWY_RESTRICT zeros) {
  // A candidate's tables are fetched while this many before it are built.
  constexpr std::size_t kLookAhead = 12;
  constexpr std::size_t kLineCells = 64 / sizeof(Cell);
  const std::size_t size = kSize != 0 ? kSize : candidates.size;
  const std::uint32_t* const subsets = candidates.subsets.data();
  const Count* const supports = candidates.supports.data();
  for (std::size_t at = 0; at < picks.size() + kLookAhead; ++at) {
    for (std::size_t j = 0; at < picks.size() && j + 1 < size; ++j) {
      const Cell* const half = known.halves + (Word{subsets[picks[at] * size + j]} << (size - 2));
      const std::size_t cells = std::min(std::size_t{1} << j, 4 * kLineCells);
      for (std::size_t cell = 0; cell < cells; cell += kLineCells) prefetch_read(half + cell);
    }
    if (at < kLookAhead) continue;
    const std::size_t number = at - kLookAhead;
    const Cell* const parent = known.parents + (Word{known.parent_numbers[number]} << (size - 1));
    zeros[number] =
        extend_one<Cell>({known.halves, parent, {subsets + picks[number] * size, size}},
                         static_cast<Cell>(supports[picks[number]]), tables + (number << size));
  }
}

template <typename Cell, std::size_t kSize = 3>
void extend(const Candidates& candidates, Picks picks, const KnownTables<Cell>& known, Cell* tables,
            Zeros* zeros) {
  // Past a few vectors, the loops are long enough to cost little.
  if constexpr ((std::size_t{1} << kSize) > 4 * hn::MaxLanes(CellTag<Cell>())) {
    extend_sized<0>(candidates, picks, known, tables, zeros);
  } else if (candidates.size == kSize) {
    extend_sized<kSize>(candidates, picks, known, tables, zeros);
  } else {
    extend<Cell, kSize + 1>(candidates, picks, known, tables, zeros);
  }
}

template <typename Cell>
void complete(std::span<const std::uint32_t> sets, const KnownTables<Cell>& known,
              std::size_t half_size, Cell* tables) {
  constexpr CellTag<Cell> kCells;
  const KnownTables<Cell> from = known;
  for (std::size_t number = 0; number < sets.size(); ++number, tables += 2 * half_size) {
    const Cell* const half = from.halves + sets[number] * half_size;
    const Cell* const parent = from.parents + from.parent_numbers[number] * half_size;
    for (std::size_t at = 0; at < half_size; at += hn::Lanes(kCells)) {
      const auto cells = hn::LoadU(kCells, half + at);
      hn::StoreU(cells, kCells, tables + at);
      hn::StoreU(hn::Sub(hn::LoadU(kCells, parent + at), cells), kCells, tables + half_size + at);
    }
  }
}

template <typename Cell>
Minima<Cell> minima(const Cell* table, std::size_t size) {
  constexpr CellTag<Cell> kCells;
  const auto most = hn::Set(kCells, std::numeric_limits<Cell>::max());
  const std::size_t cell_count = std::size_t{1} << size;
  const auto used = first_lanes(kCells, cell_count);
  auto even = most;
  auto odd = most;
  for (std::size_t at = 0; at < cell_count; at += hn::Lanes(kCells)) {
    const auto cells = hn::IfThenElse(used, hn::LoadU(kCells, table + at), most);
    const auto is_odd =
        lanes_from_bits(kCells, hwy::PopCount(at) % 2 == 0 ? kOddPositions : ~kOddPositions);
    even = hn::Min(even, hn::IfThenElse(is_odd, most, cells));
    odd = hn::Min(odd, hn::IfThenElse(is_odd, cells, most));
  }
  return {hn::GetLane(hn::MinOfLanes(kCells, even)), hn::GetLane(hn::MinOfLanes(kCells, odd))};
}

template <typename Cell>
void rank_zeros(const Cell* tables, std::span<const Cell> ranks,
                std::span<const std::uint32_t> numbers, Cell* least) {
  constexpr CellTag<Cell> kCells;
  const auto most = hn::Set(kCells, std::numeric_limits<Cell>::max());
  for (const std::uint32_t number : numbers) {
    const Cell* const table = tables + number * ranks.size();
    auto lowest = most;
    for (std::size_t at = 0; at < ranks.size(); at += hn::Lanes(kCells)) {
      const auto is_zero = hn::And(hn::Eq(hn::LoadU(kCells, table + at), hn::Zero(kCells)),
                                   first_lanes(kCells, ranks.size() - at));
      lowest = hn::Min(lowest, hn::IfThenElse(is_zero, hn::LoadU(kCells, ranks.data() + at), most));
    }
    *least++ = hn::GetLane(hn::MinOfLanes(kCells, lowest));
  }
}

template <typename Cell>
constexpr TableKernels<Cell> kTableKernels{extend<Cell>, complete<Cell>, minima<Cell>,
                                           rank_zeros<Cell>};

}  // namespace
}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tallyset::kernels {

template <typename Cell>
const TableKernels<Cell>& table_kernels(Isa isa) {
  return *TALLYSET_KERNEL(isa, kTableKernels<Cell>);
}

template const TableKernels<std::uint16_t>& table_kernels(Isa);
template const TableKernels<std::uint32_t>& table_kernels(Isa);
template const TableKernels<std::uint64_t>& table_kernels(Isa);

}  // namespace tallyset::kernels
#endif
