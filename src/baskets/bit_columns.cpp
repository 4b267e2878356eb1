#include "baskets/bit_columns.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>
#include <vector>

#include "base/tuning.hpp"
#include "baskets/tally.hpp"
#include "kernels/bits.hpp"

namespace tallyset {
namespace {

/// Swaps the upper right and lower left quarters of every square of 2 * kHalf bits on a side.
template <std::size_t kHalf>
void swap_quarters(BitTile& tile) {
  constexpr std::uint64_t kLowHalves = ~std::uint64_t{0} / ((std::uint64_t{1} << kHalf) + 1);
  for (std::size_t square = 0; square < tile.size(); square += 2 * kHalf) {
    for (std::size_t row = square; row < square + kHalf; ++row) {
      const std::uint64_t differing = ((tile[row] >> kHalf) ^ tile[row + kHalf]) & kLowHalves;
      tile[row] ^= differing << kHalf;
      tile[row + kHalf] ^= differing;
    }
  }
}

/// Writes the baskets of the rows in one word of the columns, which are in item order, from
/// `baskets.items[next]` on. Returns where they end.
std::uint64_t write_baskets(std::span<const std::uint64_t* const> columns, std::size_t word,
                            std::uint64_t next, std::vector<BitTile>& tiles, ItemLists& baskets) {
  for (std::size_t item = 0; item < tiles.size() * 64; ++item) {
    tiles[item / 64][item % 64] = item < columns.size() ? columns[item][word] : 0;
  }
  std::ranges::for_each(tiles, transpose);
  Item* const items = baskets.items.data();
  for (std::size_t row = 0; row < std::min<std::size_t>(64, baskets.size() - word * 64); ++row) {
    for (std::size_t group = 0; group < tiles.size(); group += 64) {
      // Sparse rows are mostly empty words, and a branch on each would often be mispredicted.
      std::uint64_t filled = 0;
      for (std::size_t tile = group; tile < std::min(group + 64, tiles.size()); ++tile) {
        filled |= std::uint64_t{tiles[tile][row] != 0} << (tile - group);
      }
      for (; filled != 0; filled &= filled - 1) {
        const std::size_t tile = group + static_cast<std::size_t>(std::countr_zero(filled));
        for (std::uint64_t bits = tiles[tile][row]; bits != 0; bits &= bits - 1) {
          items[next++] = static_cast<Item>(tile * 64) + std::countr_zero(bits);
        }
      }
    }
    baskets.offsets[word * 64 + row + 1] = next;
  }
  return next;
}

}  // namespace

void transpose(BitTile& tile) {
  swap_quarters<32>(tile);
  swap_quarters<16>(tile);
  swap_quarters<8>(tile);
  swap_quarters<4>(tile);
  swap_quarters<2>(tile);
  swap_quarters<1>(tile);
}

BitColumns::BitColumns(std::size_t rows, std::size_t columns, Context& context)
    : rows_(rows), words_((rows + 63) / 64) {
  check_basket_count(rows);
  context.require_memory(columns * words_ * sizeof(std::uint64_t), "reading the matrix");
  bits_.resize(columns * words_);
}

Dataset BitColumns::to_dataset(std::span<const DictionaryEntry> labels, Context& context) const {
  constexpr std::size_t kRun = tuning::kOneHotWordsPerTask;
  const kernels::BitKernels& kernels = kernels::bit_kernels(context.isa());
  std::vector<DictionaryEntry> entries(labels.begin(), labels.end());
  std::vector<std::uint64_t> starts((words_ + kRun - 1) / kRun + 1);
  for (std::size_t column = 0; column < entries.size(); ++column) {
    context.checkpoint();
    entries[column].count = 0;
    for (std::size_t word = 0; word < words_; word += kRun) {
      const std::uint64_t* const run = &bits_[column * words_ + word];
      const Count ones = kernels.and_count(run, run, std::min(kRun, words_ - word));
      entries[column].count += ones;
      starts[word / kRun + 1] += ones;
    }
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  Buffer<Item> items;
  Dictionary dictionary = number_items(entries, items, context);
  std::vector<const std::uint64_t*> columns(dictionary.size());
  for (std::size_t column = 0; column < items.size(); ++column) {
    if (items[column] != kNoValue) columns[items[column]] = &bits_[column * words_];
  }

  context.require_memory(starts.back() * sizeof(Item) + rows_ * sizeof(std::uint64_t),
                         "the baskets");
  ItemLists baskets;
  baskets.offsets.resize(rows_ + 1);
  baskets.items.resize(starts.back());
  context.parallel_for(starts.size() - 1, [&](std::size_t run, unsigned /*worker*/) {
    std::vector<BitTile> tiles((columns.size() + 63) / 64);
    std::uint64_t next = starts[run];
    for (std::size_t word = run * kRun; word < std::min(words_, (run + 1) * kRun); ++word) {
      next = write_baskets(columns, word, next, tiles, baskets);
    }
  });
  return {std::move(dictionary), std::move(baskets)};
}

}  // namespace tallyset
