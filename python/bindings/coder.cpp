#include "coder.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "platform/real_from_chars.hpp"

namespace tallyset::python {

Code Coder::real(double value) {
  constexpr double kSmall = 0x1p31;
  const bool small_integer = std::abs(value) < kSmall && value == static_cast<std::int32_t>(value);
  return small_integer ? integer(static_cast<std::int32_t>(value)) : labels_.add_real(value);
}

Code Coder::real(float value) {
  double widened = value;
  if (std::isfinite(value) && value != std::trunc(value)) {
    std::array<char, 32> text{};
    real_from_chars(text.data(), std::to_chars(text.begin(), text.end(), value).ptr, widened);
  }
  return real(widened);
}

}  // namespace tallyset::python
