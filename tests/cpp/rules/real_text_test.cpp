#include "write/real_text.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

namespace tallyset {
namespace {

double random_real(std::mt19937_64& random) {
  const auto up_to = [&](std::uint64_t limit) { return static_cast<double>(random() % limit); };
  switch (random() % 6) {
    case 0:
      return std::bit_cast<double>(random());
    case 1:
      return up_to(30) / up_to(20);
    case 2:
      return up_to(1000) / std::pow(10, up_to(9));
    case 3:
      return std::nextafter(std::pow(10, up_to(16) - 6), up_to(2) * 1e30);
    case 4:  // Some of these lie midway between two shortest spellings.
      return std::ldexp(1 + up_to(1U << (random() % 24)), -static_cast<int>(random() % 36));
    default:
      return up_to(1'000'000'000) / (1 + up_to(std::uint64_t{1} << (random() % 48)));
  }
}

TEST(RealSpeller, EqualsWritingEachValueAlone) {
  RealSpeller speller(Format::kJsonl);
  std::vector<RealText> texts(RealSpeller::kBlock);
  for (unsigned seed = 0; seed < 3000; ++seed) {
    std::mt19937_64 random(seed);
    std::vector<double> values(random() % (RealSpeller::kBlock + 1));
    for (std::size_t row = 0; row < values.size(); ++row) {
      values[row] = row > 0 && random() % 4 == 0 ? values[row - 1] : random_real(random);
    }
    speller.spell(values, texts.data());
    for (std::size_t row = 0; row < values.size(); ++row) {
      const auto& bytes = texts[row].bytes;
      ASSERT_EQ(std::string(bytes.data(), static_cast<std::size_t>(bytes.back())),
                json_real(values[row]));
    }
  }
}

}  // namespace
}  // namespace tallyset
