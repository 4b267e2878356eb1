#include "kernels/columns.hpp"

#include <algorithm>
#include <array>

#include "kernels/dispatch.hpp"
#include "platform/processor.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/columns.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {
namespace {

template <bool kWeighted>
HWY_INLINE WordVector baskets_in(WordVector cover, const Word* column, const Word* shifts,
                                 std::size_t word) {
  const auto rows = hn::PopulationCount(hn::And(cover, hn::LoadU(kWords, column + word)));
  if constexpr (kWeighted) return hn::Shl(rows, hn::LoadU(kWords, shifts + word));
  return rows;
}

/// Counts kColumns columns, 1, 2 or 4, in one pass over the cover.
template <bool kWeighted, std::size_t kColumns>
HWY_INLINE void count_group(const BitMatrix& matrix, const Word* cover,
                            const std::array<const Word*, 4>& columns, std::uint32_t* counts) {
  auto first = hn::Zero(kWords);
  auto second = first;
  auto third = first;
  auto fourth = first;
  const Word* const shifts = matrix.shifts;
  for (std::size_t word = 0; word < matrix.words; word += hn::Lanes(kWords)) {
    const auto rows = hn::LoadU(kWords, cover + word);
    first = hn::Add(first, baskets_in<kWeighted>(rows, columns[0], shifts, word));
    if constexpr (kColumns > 1) {
      second = hn::Add(second, baskets_in<kWeighted>(rows, columns[1], shifts, word));
    }
    if constexpr (kColumns > 2) {
      third = hn::Add(third, baskets_in<kWeighted>(rows, columns[2], shifts, word));
      fourth = hn::Add(fourth, baskets_in<kWeighted>(rows, columns[3], shifts, word));
    }
  }
  store_four_sums(first, second, third, fourth, counts);
}

template <bool kWeighted>
void count_vectors(const BitMatrix matrix, const Word* cover, Columns columns,
                   std::uint32_t* counts) {
  for (std::size_t at = 0; at < columns.size(); at += 4) {
    const std::size_t last = columns.size() - 1;
    const std::array<const Word*, 4> group{matrix.column(columns[at]),
                                           matrix.column(columns[std::min(at + 1, last)]),
                                           matrix.column(columns[std::min(at + 2, last)]),
                                           matrix.column(columns[std::min(at + 3, last)])};
    // On short columns a mispredicted branch costs more than counting a column twice.
    if (matrix.words <= 4 * hn::Lanes(kWords) || at + 1 < last) {
      count_group<kWeighted, 4>(matrix, cover, group, counts + at);
    } else if (at < last) {
      count_group<kWeighted, 2>(matrix, cover, group, counts + at);
    } else {
      count_group<kWeighted, 1>(matrix, cover, group, counts + at);
    }
  }
}

void count(const BitMatrix& matrix, const Word* cover, Columns columns, std::uint32_t* counts) {
  if (matrix.shifts != nullptr) return count_vectors<true>(matrix, cover, columns, counts);
  if (matrix.words != 1) return count_vectors<false>(matrix, cover, columns, counts);
  const Word rows = cover[0];
  const BitMatrix copy = matrix;
  for (const std::uint32_t column : columns) {
    *counts++ = static_cast<std::uint32_t>(hwy::PopCount(rows & *copy.column(column)));
  }
}

void narrow(const Word* cover, const Word* column, std::size_t words, Word* out) {
  for (std::size_t word = 0; word < padded_words(words); word += hn::Lanes(kWords)) {
    hn::StoreU(hn::And(hn::LoadU(kWords, cover + word), hn::LoadU(kWords, column + word)), kWords,
               out + word);
  }
}

/// Moves the bits under a mask to the low end in six shifts, of 1, 2, 4, ... places. A bit takes
/// the shift of 2^i when bit i is set in the number of gaps below it:
///
///     mask        1 0 1 0 0 1      gaps below: 3, 2, 0
///     shift 1     0 1 1 0 0 1
///     shift 2     0 0 0 1 1 1
class ShiftExtractor {
 public:
  explicit ShiftExtractor(Word mask) : mask_(mask) {
    Word gaps = ~mask << 1U;
    for (std::size_t stage = 0; stage < movers_.size(); ++stage) {
      Word odd_below = gaps;
      for (unsigned reach = 1; reach < 64; reach *= 2) odd_below ^= odd_below << reach;
      movers_[stage] = odd_below & mask;
      mask = (mask ^ movers_[stage]) | (movers_[stage] >> (1U << stage));
      gaps &= ~odd_below;
    }
  }
  Word operator()(Word bits) const {
    bits &= mask_;
    for (std::size_t stage = 0; stage < movers_.size(); ++stage) {
      const Word moving = bits & movers_[stage];
      bits = (bits ^ moving) | (moving >> (1U << stage));
    }
    return bits;
  }

 private:
  Word mask_;
  std::array<Word, 6> movers_{};
};

#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
class NativeExtractor {
 public:
  explicit NativeExtractor(Word mask) : mask_(mask) {}
  Word operator()(Word bits) const { return _pext_u64(bits, mask_); }

 private:
  Word mask_;
};
bool has_fast_extractor() { return !has_slow_bit_extraction(); }
#else
using NativeExtractor = ShiftExtractor;
bool has_fast_extractor() { return false; }
#endif

template <typename Extractor>
void pack_with(const BitMatrix matrix, Columns columns, std::span<const PackStep> steps,
               const BitMatrix out) {
  // A few columns at a time share each step, and keep that many streams in the cache.
  constexpr std::size_t kGroup = 8;
  for (std::size_t first = 0; first < columns.size(); first += kGroup) {
    const std::size_t group = std::min(kGroup, columns.size() - first);
    std::array<const Word*, kGroup> sources{};
    std::array<Word, kGroup> pending{};
    for (std::size_t j = 0; j < group; ++j) sources[j] = matrix.column(columns[first + j]);
    for (const PackStep step : steps) {
      const Extractor extract(step.mask);
      Word* target = out.column(first) + step.to;
      for (std::size_t j = 0; j < kGroup && j < group; ++j, target += out.stride) {
        const Word bits = extract(sources[j][step.from]);
        const Word word = pending[j] | (bits << step.shift);
        *target = word;
        pending[j] = (word & step.keep) | (bits >> 1U >> (63 - step.shift));
      }
    }
  }
}

void pack(const BitMatrix& matrix, Columns columns, std::span<const PackStep> steps,
          const BitMatrix& out) {
  if (has_fast_extractor()) return pack_with<NativeExtractor>(matrix, columns, steps, out);
  pack_with<ShiftExtractor>(matrix, columns, steps, out);
}

/// Swaps the off-diagonal blocks of every square of side 2 * kSide in a 64-by-64 bit matrix.
template <std::size_t kSide>
HWY_INLINE void swap_blocks(Word* square) {
  const hn::CappedTag<Word, kSide> tag;
  const auto low_halves = hn::Set(tag, ~Word{0} / ((Word{1} << kSide) + 1));
  for (std::size_t block = 0; block < 64; block += 2 * kSide) {
    for (std::size_t at = block; at < block + kSide; at += hn::Lanes(tag)) {
      const auto upper = hn::LoadU(tag, square + at);
      const auto lower = hn::LoadU(tag, square + at + kSide);
      const auto differ = hn::And(hn::Xor(hn::ShiftRight<kSide>(upper), lower), low_halves);
      hn::StoreU(hn::Xor(upper, hn::ShiftLeft<kSide>(differ)), tag, square + at);
      hn::StoreU(hn::Xor(lower, differ), tag, square + at + kSide);
    }
  }
  if constexpr (kSide > 1) swap_blocks<kSide / 2>(square);
}

std::size_t transpose(const BitMatrix& matrix, std::size_t word, Word cover, Columns columns,
                      Word* rows) {
  alignas(64) std::array<Word, 64> square{};
  for (std::size_t j = 0; j < columns.size(); ++j) square[j] = matrix.column(columns[j])[word];
  swap_blocks<32>(square.data());
  std::size_t kept = 0;
  for (std::size_t row = 0; row < 64; row += hn::Lanes(kWords)) {
    kept += compress_to(kWords, hn::LoadU(kWords, square.data() + row),
                        lanes_from_bits(kWords, cover >> row), rows + kept);
  }
  return kept;
}

constexpr ColumnKernels kColumnKernels{count, narrow, pack, transpose};

}  // namespace
}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tallyset::kernels {

const ColumnKernels& column_kernels(Isa isa) { return *TALLYSET_KERNEL(isa, kColumnKernels); }

}  // namespace tallyset::kernels
#endif
