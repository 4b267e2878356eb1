#include "commands/byte_size.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <optional>
#include <string>

#include "base/text.hpp"
#include "platform/machine.hpp"
#include "tallyset/error.hpp"

namespace tallyset {

std::size_t parse_size(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  std::string unit;
  for (const char letter : text.substr(digits)) {
    if (letter != ' ') unit += static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  }
  unit.resize(unit.size() - (unit.ends_with("IB") ? 2 : unit.ends_with('B') ? 1 : 0));
  const std::size_t power = unit.empty() ? 0 : std::string_view(" KMGT").find(unit);
  const std::optional<double> number = parse_number(text.substr(0, digits));
  if (!number || unit.size() > 1 || power == std::string_view::npos) {
    throw UsageError("expected a size such as 512M or 4G, not " + quote(text));
  }
  return static_cast<std::size_t>(
      std::min(std::ldexp(*number, 10 * static_cast<int>(power)), 1e18));
}

std::size_t parse_bytes(std::string_view text) {
  const std::size_t bytes = parse_size(text);
  if (bytes < kMebibyte) throw UsageError(quote(text) + " is below 1M; write 512M or 4G, say");
  return bytes;
}

}  // namespace tallyset
