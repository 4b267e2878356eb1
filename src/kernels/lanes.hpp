// Small vector helpers that the mining kernels share. Highway includes a kernel file once for each
// target and flips HWY_TARGET_TOGGLE in between, so this guard lets the file in once for each.
#if defined(TALLYSET_KERNELS_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef TALLYSET_KERNELS_LANES
#undef TALLYSET_KERNELS_LANES
#else
#define TALLYSET_KERNELS_LANES
#endif

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "kernels/bits.hpp"

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Vectors are capped at the slack that a Buffer leaves.
inline constexpr hn::CappedTag<Word, 8> kWords;
inline constexpr hn::CappedTag<std::uint32_t, 16> kInts;
using WordVector = hn::Vec<decltype(kWords)>;

/// The lanes that hold one of `left` remaining values.
template <typename Tag>
HWY_INLINE auto first_lanes(Tag tag, std::size_t left) {
  return hn::FirstN(tag, HWY_MIN(left, hn::Lanes(tag)));
}

/// For lanes below 2^63, since AVX2 compares only signed numbers.
HWY_INLINE auto is_less(WordVector left, WordVector right) {
  constexpr hn::RebindToSigned<decltype(kWords)> kSigned;
  return hn::RebindMask(kWords, hn::Lt(hn::BitCast(kSigned, left), hn::BitCast(kSigned, right)));
}

/// The place of the lowest set bit, or 63 if there is none. GCC gives std::countr_zero a branch for
/// that case.
HWY_INLINE std::uint32_t lowest_bit_or_any(Word bits) {
  return static_cast<std::uint32_t>(hwy::Num0BitsBelowLS1Bit_Nonzero64(bits | Word{1} << 63U));
}

/// Lane i is true when bit i is set.
template <typename Tag>
HWY_INLINE auto lanes_from_bits(Tag tag, Word bits) {
  std::array<std::uint8_t, sizeof(Word)> bytes{};
  std::memcpy(bytes.data(), &bits, sizeof(bits));
  return hn::LoadMaskBits(tag, bytes.data());
}

template <typename Tag, typename Mask>
HWY_INLINE Word bits_from_lanes(Tag tag, Mask lanes) {
  std::array<std::uint8_t, sizeof(Word)> bytes{};
  hn::StoreMaskBits(tag, lanes, bytes.data());
  // Reading back no more than was stored keeps the bits in a register.
  hwy::UnsignedFromSize<(hn::MaxLanes(Tag()) + 7) / 8> bits = 0;
  std::memcpy(&bits, bytes.data(), sizeof(bits));
  return bits;
}

/// For each byte, the places of its ones in successive groups of four bits.
inline constexpr auto kPlacesOfOnes = [] {
  std::array<std::uint32_t, 256> places{};
  for (std::uint32_t byte = 0; byte < places.size(); ++byte) {
    for (std::uint32_t bit = 8; bit-- > 0;) {
      if (((byte >> bit) & 1U) != 0) places[byte] = places[byte] << 4U | bit;
    }
  }
  return places;
}();

/// Writes the kept lanes end to end, and anything in the rest of a vector. Returns their number.
/// Compressing in a register is many times faster on Zen 4 than the compressing store. Highway's
/// Compress is avoided where it uses a table, which GCC copies to the stack on every call.
template <typename Tag, typename Vector, typename Mask, typename Lane>
HWY_INLINE std::size_t compress_to(Tag tag, Vector values, Mask kept, Lane* out) {
#if HWY_TARGET == HWY_AVX3_DL
  if constexpr (sizeof(Lane) == 8) {
    values.raw = _mm512_maskz_compress_epi64(kept.raw, values.raw);
  } else {
    values = hn::Compress(values, kept);
  }
#elif HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
  values = hn::Compress(values, kept);
#else
  const auto places =
      hn::Set(tag, kPlacesOfOnes[bits_from_lanes(tag, kept)]) >> hn::ShiftLeft<2>(hn::Iota(tag, 0));
  values = hn::TableLookupLanes(values, hn::IndicesFromVec(tag, hn::And(places, hn::Set(tag, 7))));
#endif
  hn::StoreU(values, tag, out);
  return hn::CountTrue(tag, kept);
}

/// One 32-bit lane for each lane of kWords.
inline constexpr hn::Rebind<std::uint32_t, decltype(kWords)> kHalves;

/// Compresses 32-bit values by a mask over words.
template <typename Mask>
HWY_INLINE void compress_halves(hn::Vec<decltype(kHalves)> values, Mask kept, std::uint32_t* out) {
  compress_to(kHalves, values, lanes_from_bits(kHalves, bits_from_lanes(kWords, kept)), out);
}

/// Adds up a vector's 128-bit blocks.
template <typename Tag>
HWY_INLINE auto sum_of_blocks(Tag /*tag*/, hn::Vec<Tag> values) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (hn::MaxLanes(Tag()) * sizeof(hn::TFromD<Tag>) > 16) {
    const hn::Half<Tag> half;
    return sum_of_blocks(half, hn::Add(hn::LowerHalf(half, values), hn::UpperHalf(half, values)));
  } else
#endif
  {
    return values;
  }
}

/// Stores the sum of each vector's lanes. Every sum fits in 32 bits, so two share a lane and one
/// reduction serves all four.
HWY_INLINE void store_four_sums(WordVector first, WordVector second, WordVector third,
                                WordVector fourth, std::uint32_t* sums) {
  const auto low = hn::Or(first, hn::ShiftLeft<32>(second));
  const auto high = hn::Or(third, hn::ShiftLeft<32>(fourth));
  std::array<Word, 2> pairs{};
#if HWY_TARGET == HWY_SCALAR
  pairs = {hn::GetLane(low), hn::GetLane(high)};
#else
  const auto mixed =
      hn::Add(hn::InterleaveLower(kWords, low, high), hn::InterleaveUpper(kWords, low, high));
  hn::StoreU(sum_of_blocks(kWords, mixed), hn::Full128<Word>(), pairs.data());
#endif
  std::memcpy(sums, pairs.data(), sizeof(pairs));
}

}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
