#include "tallyset/threshold.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include "base/text.hpp"
#include "platform/real_from_chars.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

[[noreturn]] void refuse_support(const std::string& shown) {
  throw UsageError(
      compose("{} is out of range: give a share between 0 and 1, such as 0.01, or a "
              "percentage such as 1%, or a number of baskets with {@min-count}",
              option("min-support", shown)));
}

}  // namespace

double parse_share(std::string_view text) {
  std::string number(trim(text));
  if (number.ends_with('%')) {
    number.pop_back();
    const std::size_t mark = std::min(number.find_first_of("eE"), number.size());
    const auto exponent = mark == number.size() ? 0.0 : parse_number(number.substr(mark + 1));
    number = exponent ? number.substr(0, mark) + "e" + format_number(*exponent - 2) : "";
  }
  double share = 0;
  const char* const end = number.data() + number.size();
  const auto [stop, error] = real_from_chars(number.data(), end, share);
  if (error != std::errc() || stop != end || !std::isfinite(share)) {
    throw UsageError("expected a share such as 0.01 or 1%, not " + quote(text));
  }
  return share;
}

double parse_support(std::string_view text) {
  const double share = parse_share(text);
  const bool percentage = trim(text).ends_with('%');
  if (share <= 0 || share > 1 || (share == 1 && !percentage && trim(text) == "1")) {
    refuse_support(std::string(text));
  }
  return share;
}

Count count_for_share(double share, Count total) {
  if (total == 0 || !(share > 0)) return 1;
  if (share > 1) return total + 1;
  const auto reaches = [&](Count count) {
    return static_cast<double>(count) / static_cast<double>(total) >= share;
  };
  // The product is within a rounding of the answer.
  auto count = static_cast<Count>(share * static_cast<double>(total));
  while (count > 1 && reaches(count - 1)) --count;
  while (!reaches(count)) ++count;
  return count;
}

void check_threshold(const Threshold& threshold) {
  if (threshold.min_count && threshold.min_support) {
    throw UsageError(compose("give one threshold: {@min-count} or {@min-support}, not both"));
  }
  if (threshold.min_count == 0U) throw UsageError(compose("{@min-count} must be at least 1"));
  if (const auto share = threshold.min_support; share && !(*share > 0 && *share <= 1)) {
    refuse_support(format_number(*share));
  }
}

std::optional<Count> resolve_threshold(const Threshold& threshold, const Source& source) {
  check_threshold(threshold);
  const Count stored = source.stored_min_count();
  std::optional<Count> count = threshold.min_count;
  if (threshold.min_support) count = count_for_share(*threshold.min_support, source.basket_count());
  if (!count) return stored == 0 ? std::nullopt : std::optional(stored);
  if (*count < stored && source.data() == nullptr) {
    throw UsageError("the index holds sets from a count of " + std::to_string(stored) +
                     ", so it cannot answer at " + std::to_string(*count) +
                     "; raise the threshold, or use the data");
  }
  return count;
}

}  // namespace tallyset
