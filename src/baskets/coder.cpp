#include "baskets/coder.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <limits>

#include "baskets/tally.hpp"

namespace tallyset {

Code Coder::binary(std::string_view bytes) {
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
  if (trim(bytes).size() == bytes.size() && !bytes.starts_with("\\x") &&
      std::ranges::none_of(bytes, is_control) &&
      find_invalid_utf8(bytes) == std::string_view::npos) {
    return text(bytes);
  }
  std::string digits = "\\x";
  for (const char byte : bytes) {
    digits += "0123456789abcdef"[static_cast<unsigned char>(byte) / 16];
    digits += "0123456789abcdef"[static_cast<unsigned char>(byte) % 16];
  }
  return text(digits);
}

Code Coder::decimal(std::string digits, std::int64_t exponent) {
  if (digits == "0" || digits == "-0") return integer(0);
  for (; exponent < 0 && digits.back() == '0'; ++exponent) digits.pop_back();
  const auto places = static_cast<std::size_t>(std::abs(exponent));
  if (places > kMaxLabelBytes) refuse_long_label(fmt::format("{}e{}", digits, exponent));
  if (exponent >= 0) return labels_.add(digits.append(places, '0'), LabelType::kInteger);
  const std::size_t sign = digits.starts_with('-') ? 1 : 0;
  digits.insert(sign, std::max(places + 1 + sign, digits.size()) - digits.size(), '0');
  return labels_.add(digits.insert(digits.size() - places, 1, '.'));
}

// A sign, 5 bits of exponent and 10 of fraction.
Code Coder::half(std::uint16_t bits) {
  const int exponent = (bits >> 10U) & 0x1FU;
  const double fraction = bits & 0x3FFU;
  const double sign = bits >= 0x8000 ? -1 : 1;
  if (exponent == 0x1F) {
    return fraction != 0 ? kNoValue : real(sign * std::numeric_limits<double>::infinity());
  }
  const double step = std::ldexp(1, std::max(exponent, 1) - 25);
  const double value = (fraction + (exponent == 0 ? 0 : 1024)) * step;
  // The gap below a power of two is half of that above it.
  const double step_below = fraction == 0 && exponent > 1 ? step / 2 : step;
  for (std::int64_t power = 10; value != std::trunc(value); power *= 10) {
    const auto scale = static_cast<double>(power);
    for (const double digits : {std::nearbyint(value * scale), std::ceil(value * scale)}) {
      const double shown = digits / scale;
      if (shown > value - step_below / 2 && shown < value + step / 2) return real(sign * shown);
    }
  }
  return real(sign * value);
}

Code Coder::real(double value) {
  constexpr double kSmall = 0x1p31;
  const bool small_integer = std::abs(value) < kSmall && value == static_cast<std::int32_t>(value);
  return small_integer ? integer(static_cast<std::int32_t>(value)) : labels_.add_real(value);
}

Code Coder::real(float value) {
  double widened = value;
  if (std::isfinite(value) && value != std::trunc(value)) {
    widened = parse_number(fmt::format("{}", value)).value_or(widened);
  }
  return real(widened);
}

}  // namespace tallyset
