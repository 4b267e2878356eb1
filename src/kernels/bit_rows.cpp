#include "kernels/bit_rows.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/bit_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {
namespace {

std::size_t list_bits(const Word* words, std::size_t size, std::uint32_t* scratch,
                      std::uint32_t* places) {
  std::size_t used = 0;
  auto place = hn::Iota(kHalves, 0);
  for (std::size_t at = 0; at < size; at += hn::Lanes(kWords)) {
    const auto any = hn::AndNot(hn::Eq(hn::LoadU(kWords, words + at), hn::Zero(kWords)),
                                first_lanes(kWords, size - at));
    compress_halves(place, any, scratch + used);
    used += hn::CountTrue(kWords, any);
    place = hn::Add(place, hn::Set(kHalves, static_cast<std::uint32_t>(hn::Lanes(kWords))));
  }
  // Writing a few too many costs less than mispredicting their number.
  constexpr std::size_t kAtOnce = 4;
  std::uint32_t* out = places;
  for (const std::uint32_t at : std::span(scratch, used)) {
    Word word = words[at];
    std::uint32_t* next = out;
    out += hwy::PopCount(word);
    do {
      TALLYSET_UNROLL(4)
      for (std::size_t step = 0; step < kAtOnce; ++step, word &= word - 1) {
        *next++ = 64 * at + lowest_bit_or_any(word);
      }
    } while (word != 0);
  }
  return static_cast<std::size_t>(out - places);
}

/// The bits of the vector at word `at` that stand for columns below `limit`.
HWY_INLINE WordVector bits_below(std::size_t at, std::uint32_t limit) {
  const auto word = hn::Add(hn::Iota(kWords, 0), hn::Set(kWords, at));
  const auto last = hn::Set(kWords, limit / 64);
  const auto part = hn::Set(kWords, (Word{1} << (limit % 64)) - 1);
  return hn::Or(hn::VecFromMask(kWords, is_less(word, last)),
                hn::IfThenElseZero(hn::Eq(word, last), part));
}

/// Each column has a counter, with one bit in each of kPlanes vectors. It starts so high that it
/// overflows at `least`.
template <std::size_t kPlanes>
bool find_frequent_with(const BitRows rows, std::uint32_t least, std::uint32_t limit,
                        std::uint32_t first_guard, Word* frequent) {
  const Word start = (Word{1} << kPlanes) - least;
  constexpr std::size_t kLanes = hn::MaxLanes(kWords);
  for (std::size_t vectors = (limit + 64 * kLanes - 1) / (64 * kLanes); vectors-- > 0;) {
    const std::size_t at = vectors * kLanes;
    WordVector planes[kPlanes];
    TALLYSET_UNROLL(8)
    for (std::size_t j = 0; j < kPlanes; ++j) planes[j] = hn::Set(kWords, 0 - ((start >> j) & 1U));
    auto enough = hn::Zero(kWords);
    const auto wanted = bits_below(at, limit);
    auto guards = hn::AndNot(bits_below(at, first_guard), wanted);
    for (const std::size_t row : rows.numbers) {
      auto carry = hn::Load(kWords, rows.bits + row * rows.stride + at);
      guards = hn::And(guards, carry);
      TALLYSET_UNROLL(8)
      for (WordVector& plane : planes) {
        const auto added = carry;
        carry = hn::And(plane, added);
        plane = hn::Xor(plane, added);
      }
      enough = hn::Or(enough, carry);
    }
    if (!hn::AllTrue(kWords, hn::Eq(guards, hn::Zero(kWords)))) return false;
    hn::StoreU(hn::And(enough, wanted), kWords, frequent + at);
  }
  return true;
}

bool find_frequent(const BitRows& rows, std::uint32_t least, std::uint32_t limit,
                   std::uint32_t first_guard, Word* frequent) {
  const auto find = least <= 2    ? find_frequent_with<1>
                    : least <= 4  ? find_frequent_with<2>
                    : least <= 8  ? find_frequent_with<3>
                    : least <= 32 ? find_frequent_with<5>
                                  : find_frequent_with<8>;
  return find(rows, least, limit, first_guard, frequent);
}

/// For columns within the first vector of the rows. A vector of them takes its bits from a row in
/// one shuffle.
HWY_INLINE void turn_few(const BitRows rows, Columns columns, const BitMatrix out,
                         ItemCount* counts) {
  constexpr std::uint32_t kLanes = hn::MaxLanes(kInts);
  const auto* const source = reinterpret_cast<const std::uint32_t*>(rows.bits);
  for (std::size_t first = 0; first < columns.size(); first += kLanes) {
    const auto some = hn::LoadU(kInts, columns.data() + first);
    const auto lanes =
        hn::IndicesFromVec(kInts, hn::And(hn::ShiftRight<5>(some), hn::Set(kInts, kLanes - 1)));
    const auto bits = hn::Shl(hn::Set(kInts, 1), hn::And(some, hn::Set(kInts, 31)));
    const auto half_from = [&](std::size_t begin) HWY_ATTR {
      auto half = hn::Zero(kInts);
      auto bit = hn::Set(kInts, 1);
      const std::size_t end = HWY_MIN(rows.numbers.size(), begin + 32);
      for (std::size_t at = begin; at < end; ++at, bit = hn::Add(bit, bit)) {
        const auto row = hn::Load(kInts, source + 2 * rows.stride * rows.numbers[at]);
        const auto holds = hn::TestBit(hn::TableLookupLanes(row, lanes), bits);
        half = hn::Or(half, hn::IfThenElseZero(holds, bit));
      }
      return half;
    };
    auto sums = hn::Zero(kInts);
    for (std::size_t word = 0; word < out.words; ++word) {
      const auto low = half_from(64 * word);
      const auto high = half_from(64 * word + 32);
      sums = hn::Add(sums, hn::Add(hn::PopulationCount(low), hn::PopulationCount(high)));
      if (out.stride == 1) {
        hn::StoreInterleaved2(low, high, kInts, reinterpret_cast<std::uint32_t*>(out.bits + first));
        break;
      }
      std::array<std::uint32_t, 2 * kLanes> halves;  // NOLINT(*-member-init)
      hn::StoreInterleaved2(low, high, kInts, halves.data());
      for (std::size_t j = 0; j < HWY_MIN(kLanes, columns.size() - first); ++j) {
        std::memcpy(out.column(first + j) + word, &halves[2 * j], sizeof(Word));
      }
    }
    hn::StoreInterleaved2(some, sums, kInts, reinterpret_cast<std::uint32_t*>(counts + first));
  }
}

/// Three of the six steps that transpose a square of 64 by 64 bits in each lane. These eight of its
/// rows lie kGap apart.
template <std::size_t kGap, std::size_t kStep = 4>
HWY_INLINE void swap_bit_blocks(WordVector (&rows)[8]) {
  constexpr int kSide = kGap * kStep;
  const auto low = hn::Set(kWords, ~Word{0} / ((Word{1} << kSide) + 1));
  TALLYSET_UNROLL(8)
  for (std::size_t at = 0; at < 8; ++at) {
    if ((at & kStep) != 0) continue;
    const auto upper = rows[at];
    const auto lower = rows[at + kStep];
    rows[at] = hn::OrAnd(hn::AndNot(low, hn::ShiftLeft<kSide>(lower)), low, upper);
    rows[at + kStep] = hn::OrAnd(hn::AndNot(low, lower), low, hn::ShiftRight<kSide>(upper));
  }
  if constexpr (kStep > 1) swap_bit_blocks<kGap, kStep / 2>(rows);
}

/// The same by transposing that whole vector, 64 rows at a time.
HWY_INLINE void turn_many(const BitRows rows, Columns columns, const BitMatrix out,
                          ItemCount* counts) {
  constexpr std::size_t kLanes = hn::MaxLanes(kWords);
  alignas(64) std::array<Word, 64 * kLanes> square;  // NOLINT(*-member-init)
  for (std::size_t j = 0; j < columns.size(); ++j) counts[j] = {columns[j], 0};
  for (std::size_t word = 0; word < out.words; ++word) {
    const std::size_t size = HWY_MIN(rows.numbers.size() - 64 * word, 64);
    const std::uint32_t* const numbers = rows.numbers.data() + 64 * word;
    WordVector eight[8];
    for (std::size_t first = 0; first < 8; ++first) {
      TALLYSET_UNROLL(8)
      for (std::size_t at = 0; at < 8; ++at) {
        const std::size_t row = numbers[HWY_MIN(first + 8 * at, size - 1)];
        eight[at] = hn::Load(kWords, rows.bits + row * rows.stride);
      }
      swap_bit_blocks<8>(eight);
      TALLYSET_UNROLL(8)
      for (std::size_t at = 0; at < 8; ++at) {
        hn::Store(eight[at], kWords, &square[(first + 8 * at) * kLanes]);
      }
    }
    const auto used = hn::Set(kWords, ~Word{0} >> (64 - size));
    for (std::size_t first = 0; first < 64; first += 8) {
      TALLYSET_UNROLL(8)
      for (std::size_t at = 0; at < 8; ++at) {
        eight[at] = hn::Load(kWords, &square[(first + at) * kLanes]);
      }
      swap_bit_blocks<1>(eight);
      TALLYSET_UNROLL(8)
      for (std::size_t at = 0; at < 8; ++at) {
        hn::Store(hn::And(eight[at], used), kWords, &square[(first + at) * kLanes]);
      }
    }
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const Word bits = square[columns[j] % 64 * kLanes + columns[j] / 64 % kLanes];
      out.column(j)[word] = bits;
      counts[j].count += static_cast<std::uint32_t>(hwy::PopCount(bits));
    }
  }
}

void turn(const BitRows& request, const Word* wanted, Columns columns, const BitMatrix& matrix,
          ItemCount* counts) {
  // Transposing 64 rows costs as much as so many shuffles.
  constexpr std::size_t kShufflesPerSquare = 128;
  constexpr std::size_t kLanes = hn::MaxLanes(kWords);
  BitRows rows = request;
  BitMatrix out = matrix;
  for (; !columns.empty(); wanted += kLanes, rows.bits += kLanes) {
    const std::size_t size =
        hn::GetLane(hn::SumOfLanes(kWords, hn::PopulationCount(hn::LoadU(kWords, wanted))));
    const std::size_t shuffles = (size + 2 * kLanes - 1) / (2 * kLanes) * (rows.numbers.size() + 8);
    if (kLanes > 1 && shuffles <= kShufflesPerSquare * out.words) {
      turn_few(rows, columns.first(size), out, counts);
    } else {
      turn_many(rows, columns.first(size), out, counts);
    }
    columns = columns.subspan(size);
    out.bits += size * out.stride;
    counts += size;
  }
}

constexpr BitRowKernels kBitRowKernels{list_bits, find_frequent, turn};

}  // namespace
}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tallyset::kernels {

const BitRowKernels& bit_row_kernels(Isa isa) { return *TALLYSET_KERNEL(isa, kBitRowKernels); }

}  // namespace tallyset::kernels
#endif
