#pragma once

#include <charconv>

namespace tallyset {

/// std::from_chars for a double, which Apple's library has only from macOS 26.
#ifdef __APPLE__
std::from_chars_result real_from_chars(const char* first, const char* last, double& value);
#else
inline std::from_chars_result real_from_chars(const char* first, const char* last, double& value) {
  return std::from_chars(first, last, value);
}
#endif

}  // namespace tallyset
