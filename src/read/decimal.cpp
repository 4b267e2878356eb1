#include "read/decimal.hpp"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "base/text.hpp"
#include "read/cell_meaning.hpp"

namespace tallyset::reading {

std::optional<Decimal> Decimal::parse(std::string_view text, bool decimal_comma) {
  const std::optional<double> rounded = read_number(text, decimal_comma);
  if (!rounded) return std::nullopt;
  Decimal number;
  if (*rounded == 0) return number;
  number.sign_ = *rounded < 0 ? -1 : 1;
  const std::size_t exponent = std::min(text.find_first_of("eE"), text.size());
  bool past_point = false;
  for (const char byte : text.substr(0, exponent)) {
    past_point |= byte == '.' || byte == ',';
    if (!is_digit(byte)) continue;
    if (byte == '0' && number.digits_.empty()) {
      number.point_ -= past_point ? 1 : 0;
    } else {
      number.digits_ += byte;
      number.point_ += past_point ? 0 : 1;
    }
  }
  number.digits_.erase(number.digits_.find_last_not_of('0') + 1);
  if (exponent != text.size())
    number.point_ += static_cast<std::int64_t>(parse_number(text.substr(exponent + 1)).value_or(0));
  return number;
}

std::string Decimal::text() const {
  constexpr std::int64_t kMostPlaces = 40;
  if (sign_ == 0) return "0";
  std::string text = digits_;
  const auto places = static_cast<std::size_t>(std::abs(point_));
  if (places > kMostPlaces) {
    if (text.size() > 1) text.insert(1, 1, '.');
    text.append("e").append(std::to_string(point_ - 1));
  } else if (is_whole()) {
    text.resize(places, '0');
  } else if (point_ > 0) {
    text.insert(places, 1, '.');
  } else {
    text.insert(0, places + 2, '0')[1] = '.';
  }
  return sign_ < 0 ? text.insert(0, 1, '-') : text;
}

std::strong_ordering operator<=>(const Decimal& left, const Decimal& right) {
  if (left.sign_ != right.sign_) return left.sign_ <=> right.sign_;
  const auto size = [](const Decimal& number) { return std::tie(number.point_, number.digits_); };
  return left.sign_ < 0 ? size(right) <=> size(left) : size(left) <=> size(right);
}

}  // namespace tallyset::reading
