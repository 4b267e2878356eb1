#include "platform/real_from_chars.hpp"

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <string>

// It declares strtod_l only after <cstdlib>.
#include <xlocale.h>

namespace tallyset {

std::from_chars_result real_from_chars(const char* first, const char* last, double& value) {
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  // Unlike from_chars, strtod would also take leading space, a plus sign and hexadecimal digits.
  const auto is_foreign = [](char byte) { return byte <= ' ' || byte == 'x' || byte == 'X'; };
  const std::string text(first, std::find_if(first, last, is_foreign));
  char* end = nullptr;
  errno = 0;
  const double number = strtod_l(text.c_str(), &end, plain);
  if (end == text.c_str() || text[0] == '+') return {first, std::errc::invalid_argument};
  const char* const stop = first + (end - text.c_str());
  if (errno == ERANGE && (number == 0 || std::isinf(number))) {
    return {stop, std::errc::result_out_of_range};
  }
  value = number;
  return {stop, std::errc()};
}

}  // namespace tallyset
