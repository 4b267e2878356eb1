#include "kernels/level_counts.hpp"

#include <algorithm>
#include <array>

#include "base/buffers.hpp"
#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/level_counts.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes.hpp"
#include "kernels/level_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {
namespace {

/// Counts kColumns columns within the rows that a cover shares with the column `last`.
template <bool kWeighted, std::size_t kColumns>
HWY_INLINE void count_columns(const BitMatrix& matrix, const Word* cover, const Word* last,
                              const std::array<const Word*, 4>& columns, std::uint32_t* counts) {
  const auto zero = hn::Zero(kWords);
  WordVector sums[4] = {zero, zero, zero, zero};
  for (std::size_t word = 0; word < matrix.words; word += hn::Lanes(kWords)) {
    const auto rows = hn::And(hn::LoadU(kWords, cover + word), hn::LoadU(kWords, last + word));
    TALLYSET_UNROLL(4)
    for (std::size_t j = 0; j < kColumns; ++j) {
      auto baskets = hn::PopulationCount(hn::And(rows, hn::LoadU(kWords, columns[j] + word)));
      if constexpr (kWeighted) baskets = hn::Shl(baskets, hn::LoadU(kWords, matrix.shifts + word));
      sums[j] = hn::Add(sums[j], baskets);
    }
  }
  store_four_sums(sums[0], sums[1], sums[2], sums[3], counts);
}

template <bool kWeighted>
void count_groups_of(const GroupsJob job, Word* covers, std::uint32_t* supports) {
  const BitMatrix matrix = job.matrix.bits;
  const std::size_t size = job.prefix_size;
  const std::size_t cover_words = padded_words(matrix.words);
  // Cover d is that of a prefix's items up to the d-th. Its last item is never worth a cover.
  const Word* const cover = covers + (std::max<std::size_t>(size, 2) - 2) * cover_words;
  const Item* prefix = job.prefixes;
  for (std::size_t group = 0; group + 1 < job.offsets.size(); ++group, prefix += size) {
    for (std::size_t depth = group == 0 ? 1 : shared_length(kInts, prefix, prefix - size, size);
         depth + 1 < size; ++depth) {
      const Word* const column = job.matrix.column(prefix[depth]);
      Word* const narrower = covers + depth * cover_words;
      for (std::size_t word = 0; word < matrix.words; word += hn::Lanes(kWords)) {
        hn::Store(hn::And(hn::Load(kWords, narrower - cover_words + word),
                          hn::LoadU(kWords, column + word)),
                  kWords, narrower + word);
      }
    }
    const Word* const last = size > 1 ? job.matrix.column(prefix[size - 1]) : cover;
    const std::size_t end = job.offsets[group + 1];
    for (std::size_t at = job.offsets[group]; at < end; at += 4) {
      std::array<const Word*, 4> columns{};
      for (std::size_t j = 0; j < 4; ++j) {
        columns[j] = job.matrix.column(job.extensions[std::min(at + j, end - 1)]);
      }
      // On short columns a mispredicted branch costs more than counting a column twice.
      if (matrix.words <= 8 * hn::Lanes(kWords) || end - at > 3) {
        count_columns<kWeighted, 4>(matrix, cover, last, columns, supports + at);
      } else if (end - at == 3) {
        count_columns<kWeighted, 3>(matrix, cover, last, columns, supports + at);
      } else if (end - at == 2) {
        count_columns<kWeighted, 2>(matrix, cover, last, columns, supports + at);
      } else {
        count_columns<kWeighted, 1>(matrix, cover, last, columns, supports + at);
      }
    }
  }
}

void count_groups(const GroupsJob& job, Word* covers, std::uint32_t* supports) {
  if (job.matrix.bits.shifts != nullptr) return count_groups_of<true>(job, covers, supports);
  count_groups_of<false>(job, covers, supports);
}

/// Counts all pairs of some columns. They are turned so that a vector holds the same 32 rows of
/// many columns. One column is then counted against all of those at once, with no sum across lanes,
/// and the rows where it has no bit cost nothing.
class PairCounter {
 public:
  PairCounter(const PairsJob& job, PairScratch& scratch) : job_(job), scratch_(scratch) {
    const std::size_t columns = job.items.size();
    const std::size_t places = 2 * padded_words(job.matrix.bits.words);
    grow(scratch.halves, columns * places);
    grow(scratch.places, columns * places);
    grow(scratch.owners, columns * places);
    grow(scratch.ends, columns + 1);
    grow(scratch.rows, columns * places + kMostVectors * kLanes);
    std::fill_n(scratch.rows.data(), columns * 2 * job.matrix.bits.words, 0);
    turn_columns();
  }

  template <bool kWeighted>
  void count(std::uint64_t* ends, std::uint32_t* partners, std::uint32_t* counts) const {
    const std::size_t columns = job_.items.size();
    std::size_t found = 0;
    for (std::size_t column = 0; column < job_.leading; ++column) {
      std::size_t from = column + 1;
      for (; from + 2 * kLanes < columns; from += kMostVectors * kLanes) {
        found +=
            count_some<kWeighted, kMostVectors>(column, from, partners + found, counts + found);
      }
      if (from + kLanes < columns) {
        found += count_some<kWeighted, 2>(column, from, partners + found, counts + found);
      } else if (from < columns) {
        found += count_some<kWeighted, 1>(column, from, partners + found, counts + found);
      }
      ends[column] = found;
    }
  }

 private:
  static constexpr std::size_t kLanes = hn::MaxLanes(kInts);
  static constexpr std::size_t kMostVectors = 4;

  void turn_columns() {
    const PairsJob job = job_;
    const std::size_t columns = job.items.size();
    std::uint32_t* const halves = scratch_.halves.data();
    std::uint32_t* const places = scratch_.places.data();
    std::uint32_t* const owners = scratch_.owners.data();
    std::size_t* const ends = scratch_.ends.data();
    const auto* const cover = reinterpret_cast<const std::uint32_t*>(job.cover);
    std::size_t end = ends[0] = 0;
    for (std::size_t column = 0; column < columns; ++column) {
      const auto* const bits =
          reinterpret_cast<const std::uint32_t*>(job.matrix.column(job.items[column]));
      const Word* const ahead = job.matrix.column(job.items[std::min(column + 6, columns - 1)]);
      const auto owner = hn::Set(kInts, static_cast<std::uint32_t>(column));
      for (std::uint32_t place = 0; place < 2 * job.matrix.bits.words; place += kLanes) {
        prefetch_read(ahead + place / 2);
        hn::StoreU(owner, kInts, owners + end);
        const auto some = hn::And(hn::LoadU(kInts, cover + place), hn::LoadU(kInts, bits + place));
        const auto any = hn::Ne(some, hn::Zero(kInts));
        compress_to(kInts, count_from(place), any, places + end);
        end += compress_to(kInts, some, any, halves + end);
      }
      ends[column + 1] = end;
    }
    std::uint32_t* const rows = scratch_.rows.data();
    for (std::size_t at = 0; at < end; ++at) rows[places[at] * columns + owners[at]] = halves[at];
  }

  /// Counts `column` with those in kVectors vectors from `from` on, and lists the frequent pairs.
  template <bool kWeighted, std::size_t kVectors>
  HWY_INLINE std::size_t count_some(std::size_t column, std::size_t from, std::uint32_t* partners,
                                    std::uint32_t* counts) const {
    const std::size_t columns = job_.items.size();
    hn::Vec<decltype(kInts)> sums[kVectors];
    for (auto& sum : sums) sum = hn::Zero(kInts);
    for (std::size_t at = scratch_.ends[column]; at < scratch_.ends[column + 1]; ++at) {
      const std::size_t place = scratch_.places[at];
      const std::uint32_t* const row = scratch_.rows.data() + place * columns + from;
      const auto own = hn::Set(kInts, scratch_.halves[at]);
      TALLYSET_UNROLL(4)
      for (std::size_t j = 0; j < kVectors; ++j) {
        auto baskets = hn::PopulationCount(hn::And(own, hn::LoadU(kInts, row + j * kLanes)));
        if constexpr (kWeighted) {
          baskets =
              hn::ShiftLeftSame(baskets, static_cast<int>(job_.matrix.bits.shifts[place / 2]));
        }
        sums[j] = hn::Add(sums[j], baskets);
      }
    }
    std::size_t found = 0;
    TALLYSET_UNROLL(4)
    for (std::size_t j = 0; j < kVectors; ++j) {
      const auto partner = count_from(from + j * kLanes);
      const auto frequent =
          hn::AndNot(hn::Lt(sums[j], hn::Set(kInts, job_.least)),
                     hn::Lt(partner, hn::Set(kInts, static_cast<std::uint32_t>(columns))));
      compress_to(kInts, partner, frequent, partners + found);
      found += compress_to(kInts, sums[j], frequent, counts + found);
    }
    return found;
  }

  const PairsJob job_;
  PairScratch& scratch_;
};

void count_pairs(const PairsJob& job, PairScratch& scratch, std::uint64_t* ends,
                 std::uint32_t* partners, std::uint32_t* counts) {
  const PairCounter counter(job, scratch);
  if (job.matrix.bits.shifts != nullptr) return counter.count<true>(ends, partners, counts);
  counter.count<false>(ends, partners, counts);
}

constexpr CountKernels kCountKernels{count_groups, count_pairs};

}  // namespace
}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tallyset::kernels {

const CountKernels& count_kernels(Isa isa) { return *TALLYSET_KERNEL(isa, kCountKernels); }

}  // namespace tallyset::kernels
#endif
