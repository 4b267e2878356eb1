#include "kernels/bit_rows.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "baskets/rows.hpp"
#include "search/matrix.hpp"

namespace tallyset::kernels {
namespace {

TEST(BitRows, AgreeWithReadingEachBit) {
  constexpr std::size_t kRows = 400;
  constexpr std::size_t kStride = 3 * kVectorWords;
  std::mt19937 random(1);
  Context context;
  for (int round = 0; round < 150; ++round) {
    SCOPED_TRACE(round);
    const auto holds = [](const Word* words, std::size_t bit) {
      return ((words[bit / kWordBits] >> (bit % kWordBits)) & 1U) != 0;
    };
    Buffer<Word> bits(kRows * kStride, 0);
    const std::size_t rarity = 1 + random() % 40;
    for (std::size_t bit = 0; bit < bits.size() * kWordBits; ++bit) {
      const bool is_set = random() % (1 + bit % (kStride * kWordBits) % rarity) == 0;
      bits[bit / kWordBits] |= Word{is_set} << (bit % kWordBits);
    }
    Buffer<Word> cover(words_for(kRows), 0);
    std::vector<std::uint32_t> numbers;
    for (std::uint32_t row = 0, odds = 1 + random() % 30 * (round % 3); row < kRows; ++row) {
      if (row > 0 && random() % odds != 0) continue;
      numbers.push_back(row);
      cover[row / kWordBits] |= Word{1} << (row % kWordBits);
    }
    const auto least =
        static_cast<std::uint32_t>(1 + random() % std::min<std::size_t>(numbers.size(), 256));
    const auto limit = static_cast<std::uint32_t>(1 + random() % (kStride * kWordBits));
    const std::uint32_t first_guard = limit - random() % std::min(limit, 9U);
    std::vector<std::uint32_t> columns;
    std::vector<std::uint32_t> counts;
    bool is_covered = false;
    for (std::uint32_t column = 0; column < limit; ++column) {
      std::uint32_t count = 0;
      for (const std::uint32_t row : numbers) count += holds(&bits[row * kStride], column) ? 1 : 0;
      is_covered = is_covered || (column >= first_guard && count == numbers.size());
      if (count < least) continue;
      columns.push_back(column);
      counts.push_back(count);
    }

    for (const Isa isa : supported_isas()) {
      const BitRowKernels& kernels = bit_row_kernels(isa);
      Buffer<std::uint32_t> scratch(kStride);
      const auto listed = [&](const Buffer<Word>& words, std::size_t size) {
        Buffer<std::uint32_t> places(size * kWordBits);
        places.resize(kernels.list_bits(words.data(), size, scratch.data(), places.data()));
        return places;
      };
      ASSERT_TRUE(std::ranges::equal(listed(cover, cover.size()), numbers));
      const BitRows rows{bits.data(), kStride, numbers};
      Buffer<Word> frequent(kStride);
      ASSERT_EQ(kernels.find_frequent(rows, least, limit, first_guard, frequent.data()),
                !is_covered);
      if (is_covered) continue;
      const Buffer<std::uint32_t> found = listed(frequent, words_for(limit));
      ASSERT_TRUE(std::ranges::equal(found, columns));

      Buffer<Word> storage;
      const std::size_t room = found.size() + kVectorWords;
      const BitMatrix turned =
          MatrixShape{words_for(numbers.size())}.lay_out(room, storage, context);
      Buffer<ItemCount> counted(room);
      kernels.turn(rows, frequent.data(), found, turned, counted.data());
      std::size_t wrong = 0;
      for (std::size_t j = 0; j < columns.size(); ++j) {
        wrong += counted[j].item != columns[j] || counted[j].count != counts[j] ? 1 : 0;
        for (std::size_t at = 0; at < turned.words * kWordBits; ++at) {
          const bool is_set =
              at < numbers.size() && holds(&bits[numbers[at] * kStride], columns[j]);
          wrong += holds(turned.column(j), at) != is_set ? 1 : 0;
        }
      }
      ASSERT_EQ(wrong, 0U);
    }
  }
}

}  // namespace
}  // namespace tallyset::kernels
