#include "write/real_text.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <string_view>
#include <utility>

#include "base/hashing.hpp"
#include "base/tuning.hpp"
#include "platform/compiler.hpp"

namespace tallyset {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t kEightZeros = 0x3030303030303030U;
constexpr std::uint64_t kEightPlaces = 100'000'000;
constexpr auto kPowersOfFive = [] {
  std::array<std::uint64_t, 21> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 5 * powers[i - 1];
  return powers;
}();

/// Whether the text has a point within its first eight bytes and no exponent, as most measures do.
bool is_plain_fraction(double value) {
  return value >= 1e-4 && value < 1e7 && value != static_cast<int>(value);
}

/// The eight digits of a number below 10^8, the first in the lowest byte. Each step halves every
/// lane at once, dividing by multiplication:  12345678 -> 1234 5678 -> 12 34 56 78 -> 1 2 3 ...
std::uint64_t eight_digits(std::uint64_t number) {
  const std::uint64_t fours = number / 10000 | (number % 10000) << 32U;
  const std::uint64_t hundreds = (fours * 10486 >> 20U) & 0x0000007F0000007FU;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16U;
  const std::uint64_t tens = (twos * 103 >> 10U) & 0x000F000F000F000FU;
  return (tens | (twos - 10 * tens) << 8U) + kEightZeros;
}

/// A plain fraction on its way to text.
struct Fraction {
  /// The shortest digits that read back as the value, padded with zeros to 16 or 17; later the
  /// first of them.
  std::uint64_t digits;
  /// The next sixteen as text, padded with zeros.
  std::uint64_t middle;
  std::uint64_t last;
  /// How many digits stand before the point (0 or fewer below 1), and how many after it.
  int whole;
  int places;
};

/// The digits that std::to_chars gives, at a fraction of its cost: in this range, 128 bits are
/// exact. With these places, the numbers that read back as the value span more than 1 and less than
/// 10 units. So they include at most one multiple of 10, which is the shortest if it is there, and
/// always the nearest unit.
Fraction shortest_digits(double value) {
  constexpr std::uint64_t kHiddenBit = std::uint64_t{1} << 52U;
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const int halvings = 1075 - static_cast<int>(bits >> 52U);
  const int places = (halvings * 78913 >> 18) + 1;  // 78913 / 2^18 is log10(2).
  const std::uint64_t half_span = kPowersOfFive[places];
  const UInt128 scaled = UInt128{2 * (kHiddenBit | bits % kHiddenBit)} * half_span;
  const int shift = halvings - places + 1;
  const auto units = [shift](UInt128 number) {
    return static_cast<std::uint64_t>(number >> (shift & 63));
  };
  const std::uint64_t round = units(scaled + half_span) / 10 * 10;
  const std::uint64_t half_to_even = (std::uint64_t{1} << (shift - 1)) - 1 + units(scaled) % 2;
  return {.digits = round > units(scaled - half_span) ? round : units(scaled + half_to_even),
          .places = places};
}

void spread_digits(Fraction& fraction) {
  const int length = fraction.digits < kEightPlaces * kEightPlaces ? 16 : 17;
  const std::uint64_t padded = fraction.digits * (length == 16 ? 10 : 1);
  fraction.whole = length - fraction.places;
  fraction.digits = padded / (kEightPlaces * kEightPlaces);
  fraction.middle = eight_digits(padded / kEightPlaces % kEightPlaces);
  fraction.last = eight_digits(padded % kEightPlaces);
  const int last_zeros = std::countl_zero(fraction.last ^ kEightZeros) / 8;
  const int middle_zeros =
      last_zeros == 8 ? std::countl_zero(fraction.middle ^ kEightZeros) / 8 : 0;
  fraction.places = 17 - last_zeros - middle_zeros - fraction.whole;
}

/// Below 1 the point falls among leading zeros. Otherwise the digits after it move up by one.
void place_digits(const Fraction fraction, RealText& text) {
  char* const out = text.bytes.data();
  const auto store = [out](int place, std::uint64_t bytes) {
    std::memcpy(out + place, &bytes, sizeof bytes);
  };
  const int moved = fraction.whole > 0 ? 1 : 0;
  const int point = std::max(fraction.whole, 1);
  const int first = point - fraction.whole + 1 - moved;
  store(0, kEightZeros);
  out[first] = static_cast<char>('0' + fraction.digits);
  store(first + 1, fraction.middle);
  store(first + point + moved, fraction.middle >> (8 * (point - 1)));
  store(first + 9 + moved, fraction.last);
  out[point] = '.';
  text.bytes.back() = static_cast<char>(point + 1 + fraction.places);
}

}  // namespace

RealSpeller::RealSpeller(Format format) : format_(format) {
  RealText zero{};
  spell_any(0, zero);
  recent_.assign(std::size_t{1} << tuning::kRealCacheBits, zero);
}

RealText& RealSpeller::remembered(std::uint64_t bits) {
  return recent_[(bits * kHashMultiplier) >> (64U - tuning::kRealCacheBits)];
}

void RealSpeller::spell_any(double value, RealText& text) const {
  char* const out = text.bytes.data();
  std::string_view word = value > 0 ? "inf" : "-inf";
  if (std::isnan(value)) word = "";
  if (format_ == Format::kJsonl) word = "null";
  const char* const end =
      std::isfinite(value) ? write_real(out, value) : std::ranges::copy(word, out).out;
  text.bytes.back() = static_cast<char>(end - out);
}

// One value's digits are a long chain of multiplications. In short loops without hard branches, the
// processor works on several chains at once.
void RealSpeller::spell(std::span<const double> values, RealText* texts) {
  std::array<std::uint8_t, kBlock> rows{};
  std::array<std::uint8_t, kBlock> repeats{};
  std::size_t missed = 0;
  std::size_t repeated = 0;
  std::uint64_t previous = values.empty() ? 0 : ~std::bit_cast<std::uint64_t>(values[0]);
  for (std::size_t row = 0; row < values.size(); ++row) {
    const auto bits = std::bit_cast<std::uint64_t>(values[row]);
    const std::size_t unknown = remembered(bits).bits != bits ? 1 : 0;
    const std::size_t repeat = std::exchange(previous, bits) == bits ? unknown : 0;
    texts[row] = remembered(bits);
    rows[missed] = repeats[repeated] = static_cast<std::uint8_t>(row);
    missed += unknown - repeat;
    repeated += repeat;
  }
  std::array<Fraction, kBlock> fractions;  // NOLINT(*-member-init): filled as far as it is read
  std::size_t plain = 0;
  for (const std::uint8_t row : std::span(rows).first(missed)) {
    texts[row].bits = std::bit_cast<std::uint64_t>(values[row]);
    if (is_plain_fraction(values[row])) {
      fractions[plain] = shortest_digits(values[row]);
      rows[plain++] = row;
    } else {
      spell_any(values[row], texts[row]);
      remembered(texts[row].bits) = texts[row];
    }
  }
  for (Fraction& fraction : std::span(fractions).first(plain)) spread_digits(fraction);
  for (std::size_t i = 0; i < plain; ++i) place_digits(fractions[i], texts[rows[i]]);
  for (const std::uint8_t row : std::span(rows).first(plain))
    remembered(texts[row].bits) = texts[row];
  for (const std::uint8_t row : std::span(repeats).first(repeated)) texts[row] = texts[row - 1];
}

}  // namespace tallyset
