#include "kernels/masks.hpp"

#include <algorithm>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/masks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {
namespace {

Word select(const Word* all_masks, const std::uint32_t* weights, std::size_t row_count, Word bit,
            MaskRows& out) {
  const MaskRows to = out;
  const auto ones = hn::Set(kWords, ~Word{0});
  auto common = ones;
  std::size_t size = 0;
  for (std::size_t at = 0; at < row_count; at += hn::Lanes(kWords)) {
    const auto masks = hn::LoadU(kWords, all_masks + at);
    const auto kept =
        hn::And(hn::TestBit(masks, hn::Set(kWords, bit)), first_lanes(kWords, row_count - at));
    common = hn::IfThenElse(kept, hn::And(common, masks), common);
    compress_halves(hn::LoadU(kHalves, weights + at), kept, to.weights + size);
    size += compress_to(kWords, masks, kept, to.masks + size);
  }
  out.size = size;
  std::array<Word, hn::MaxLanes(kWords)> lanes{};
  hn::StoreU(common, kWords, lanes.data());
  Word all = ~Word{0};
  for (const Word lane : lanes) all &= lane;
  return all;
}

void count(const MaskRows& from, std::size_t bits, std::uint32_t* counts) {
  const MaskRows rows = from;
  for (std::size_t bit = 0; bit < bits; bit += 4) {
    const auto lowest = hn::Set(kWords, Word{1} << bit);
    auto first = hn::Zero(kWords);
    auto second = first;
    auto third = first;
    auto fourth = first;
    for (std::size_t at = 0; at < rows.size; at += hn::Lanes(kWords)) {
      const auto masks = hn::LoadU(kWords, rows.masks + at);
      const auto weights =
          hn::IfThenElseZero(first_lanes(kWords, rows.size - at),
                             hn::PromoteTo(kWords, hn::LoadU(kHalves, rows.weights + at)));
      const auto add = [&](WordVector sum, WordVector wanted) HWY_ATTR {
        return hn::Add(sum, hn::IfThenElseZero(hn::TestBit(masks, wanted), weights));
      };
      first = add(first, lowest);
      second = add(second, hn::ShiftLeft<1>(lowest));
      third = add(third, hn::ShiftLeft<2>(lowest));
      fourth = add(fourth, hn::ShiftLeft<3>(lowest));
    }
    store_four_sums(first, second, third, fourth, counts + bit);
  }
}

void rearrange(const MaskRows& from, std::span<const std::uint32_t> sources, Word kept) {
  const MaskRows rows = from;
#if HWY_TARGET == HWY_AVX3_DL
  // One instruction picks any 64 bits of a word.
  alignas(64) std::array<std::uint8_t, 64> picks{};
  std::ranges::copy(sources, picks.begin());
  const __m512i wanted = _mm512_load_si512(picks.data());
  const __mmask64 used = _bzhi_u64(~Word{0}, static_cast<unsigned>(sources.size()));
  for (Word& mask : std::span(rows.masks, rows.size)) {
    const __m512i copies = _mm512_set1_epi64(static_cast<std::int64_t>(mask));
    mask = (mask & kept) | _mm512_mask_bitshuffle_epi64_mask(used, copies, wanted);
  }
#else
  for (std::size_t at = 0; at < rows.size; at += hn::Lanes(kWords)) {
    const auto masks = hn::LoadU(kWords, rows.masks + at);
    auto moved = hn::Zero(kWords);
    for (std::size_t bit = sources.size(); bit-- > 0;) {
      const auto is_set = hn::TestBit(masks, hn::Set(kWords, Word{1} << sources[bit]));
      moved = hn::Sub(hn::Add(moved, moved), hn::VecFromMask(kWords, is_set));
    }
    hn::StoreU(hn::Or(moved, hn::And(masks, hn::Set(kWords, kept))), kWords, rows.masks + at);
  }
#endif
}

/// Combines into each cell the cells of its supersets, one bit at a time. `neutral` leaves a cell
/// as it is.
template <typename Tag, typename Cell, typename Combine>
HWY_INLINE void fold_supersets(Tag tag, Cell* cells, std::size_t bits, Cell neutral,
                               Combine combine) {
  constexpr std::size_t kLanes = hn::MaxLanes(Tag());
  const std::size_t size = std::size_t{1} << bits;
  for (std::size_t at = 0; at < size; at += kLanes) {
    auto some = hn::LoadU(tag, cells + at);
    TALLYSET_UNROLL(4)
    for (Cell bit = 1; bit < kLanes; bit *= 2) {
      const auto lanes = hn::Iota(tag, 0);
      const auto partners = hn::IndicesFromVec(tag, hn::Or(lanes, hn::Set(tag, bit)));
      some =
          combine(some, hn::IfThenElse(hn::TestBit(lanes, hn::Set(tag, bit)), hn::Set(tag, neutral),
                                       hn::TableLookupLanes(some, partners)));
    }
    hn::StoreU(some, tag, cells + at);
  }
  for (std::size_t bit = kLanes; bit < size; bit *= 2) {
    // Steps through the positions that have the bit, in one loop with no inner branch.
    for (std::size_t at = bit; at < size; at = (at + kLanes) | bit) {
      hn::StoreU(combine(hn::LoadU(tag, cells + at - bit), hn::LoadU(tag, cells + at)), tag,
                 cells + at - bit);
    }
  }
}

void sum_supersets(std::uint32_t* cells, std::size_t bits) {
  fold_supersets(kInts, cells, bits, std::uint32_t{0},
                 [](auto left, auto right) HWY_ATTR { return hn::Add(left, right); });
}

void intersect_supersets(Word* cells, std::size_t bits) {
  fold_supersets(kWords, cells, bits, ~Word{0},
                 [](auto left, auto right) HWY_ATTR { return hn::And(left, right); });
}

std::size_t find_fixed_points(const Word* cells, std::size_t size, std::uint32_t* positions) {
  auto position = hn::Iota(kHalves, 0);
  std::size_t found = 0;
  for (std::size_t at = 0; at < size; at += hn::Lanes(kWords)) {
    const auto kept = hn::Eq(hn::LoadU(kWords, cells + at), hn::PromoteTo(kWords, position));
    compress_halves(position, kept, positions + found);
    found += hn::CountTrue(kWords, kept);
    position = hn::Add(position, hn::Set(kHalves, static_cast<std::uint32_t>(hn::Lanes(kWords))));
  }
  return found;
}

constexpr MaskKernels kMaskKernels{
    select, count, rearrange, sum_supersets, intersect_supersets, find_fixed_points};

}  // namespace
}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tallyset::kernels {

const MaskKernels& mask_kernels(Isa isa) { return *TALLYSET_KERNEL(isa, kMaskKernels); }

}  // namespace tallyset::kernels
#endif
