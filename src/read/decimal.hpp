#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tallyset::reading {

/// A number exactly as it is written, for ids and counts that a double would round.
class Decimal {
 public:
  /// Reads what parse_number reads. With `decimal_comma`, a comma takes the place of the point.
  static std::optional<Decimal> parse(std::string_view text, bool decimal_comma = false);

  [[nodiscard]] bool is_whole() const { return point_ >= std::ssize(digits_); }
  /// One spelling for each number: 1.0, +1 and 10e-1 all give "1".
  [[nodiscard]] std::string text() const;

  friend bool operator==(const Decimal&, const Decimal&) = default;
  friend std::strong_ordering operator<=>(const Decimal& left, const Decimal& right);

 private:
  /// The number is sign * 0.digits * 10^point. The digits have no zero at either end.
  int sign_ = 0;
  std::int64_t point_ = 0;
  std::string digits_;
};

}  // namespace tallyset::reading
