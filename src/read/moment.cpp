#include "read/moment.hpp"

#include <chrono>
#include <utility>

#include "base/text.hpp"

namespace tallyset::reading {
namespace {

/// Takes one of `marks` (none if that is empty) and then `fewest` to `most` digits, or nothing.
std::optional<int> take_field(std::string_view& rest, std::string_view marks, std::size_t fewest,
                              std::size_t most) {
  const std::size_t start = marks.empty() ? 0 : 1;
  if (rest.empty() || (start != 0 && marks.find(rest[0]) == std::string_view::npos))
    return std::nullopt;
  int value = 0;
  std::size_t end = start;
  for (; end < rest.size() && end < start + most && is_digit(rest[end]); ++end)
    value = value * 10 + (rest[end] - '0');
  if (end < start + fewest) return std::nullopt;
  rest.remove_prefix(end);
  return value;
}

bool take_word(std::string_view& rest, std::string_view word) {
  const std::string_view next = trim(rest);
  if (!next.starts_with(word)) return false;
  rest = next.substr(word.size());
  return true;
}

std::int64_t take_nanoseconds(std::string_view& rest) {
  constexpr std::size_t kDigits = 9;
  const std::size_t before = rest.size();
  std::int64_t value = take_field(rest, ".,", 1, kDigits).value_or(0);
  for (std::size_t taken = before - rest.size(); taken <= kDigits; ++taken) value *= 10;
  return value;
}

std::optional<std::int64_t> take_offset(std::string_view& rest) {
  if (take_word(rest, "Z") || take_word(rest, "UTC")) return 0;
  rest = trim(rest);
  const std::int64_t sign = rest.starts_with('-') ? -1 : 1;
  const std::optional<int> hours = take_field(rest, "+-", 2, 2);
  if (!hours) return std::nullopt;
  const int minutes = take_field(rest, rest.starts_with(':') ? ":" : "", 2, 2).value_or(0);
  return sign * (*hours * 60 + minutes) * 60;
}

}  // namespace

std::optional<Moment> Moment::parse(std::string_view text) {
  const std::optional<int> year = take_field(text, "", 4, 4);
  const std::optional<int> month = year ? take_field(text, "-/", 1, 2) : std::nullopt;
  if (!month || *month < 1 || *month > 12) return std::nullopt;
  const std::optional<int> day = take_field(text, "-/", 1, 2);
  std::optional<int> hour = day ? take_field(text, "T ", 1, 2) : std::nullopt;

  Moment moment;
  moment.length_ = hour ? Length::kInstant : day ? Length::kDay : Length::kMonth;
  moment.month_ = *year * 12 + *month;
  const std::chrono::sys_days first = std::chrono::year(*year) / *month / 1;
  moment.day_ = first.time_since_epoch().count() + day.value_or(1);
  moment.second_ = moment.day_ * 24 * 60 * 60;
  if (hour) {
    const int minute = take_field(text, ":", 2, 2).value_or(0);
    const int second = take_field(text, ":", 2, 2).value_or(0);
    moment.nanosecond_ = take_nanoseconds(text);
    if (!text.empty()) {
      if (take_word(text, "AM")) hour = *hour % 12;
      if (take_word(text, "PM")) hour = *hour % 12 + 12;
      moment.offset_seconds_ = take_offset(text);
    }
    moment.second_ += (*hour * 60 + minute) * 60 + second;
  }
  moment.whole_text_ = text.empty();
  return moment;
}

std::strong_ordering Moment::place_in(const Moment& period) const {
  if (period.length_ == Length::kMonth) return month_ <=> period.month_;
  if (period.length_ == Length::kDay) return day_ <=> period.day_;
  const std::int64_t shift =
      offset_seconds_ && period.offset_seconds_ ? *period.offset_seconds_ - *offset_seconds_ : 0;
  return std::pair(second_ + shift, nanosecond_) <=> std::pair(period.second_, period.nanosecond_);
}

}  // namespace tallyset::reading
