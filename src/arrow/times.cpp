#include "arrow/times.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <utility>

namespace tallyset::arrow {
namespace {

constexpr std::int64_t kDaySeconds = 86'400;
constexpr std::int64_t kNanoseconds = 1'000'000'000;

/// The quotient rounded down, and the remainder, which is never negative.
std::pair<std::int64_t, std::int64_t> divide(std::int64_t value, std::int64_t divisor) {
  const std::int64_t rest = value % divisor;
  return {value / divisor - (rest < 0 ? 1 : 0), rest < 0 ? rest + divisor : rest};
}

/// The calendar repeats every 400 years, which carries std::chrono past its last year.
std::string date_text(std::int64_t day) {
  constexpr std::int64_t kCycleDays = 146'097;
  const auto [cycles, rest] = divide(day, kCycleDays);
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(rest))};
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()) + 400 * cycles,
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::string clock_text(std::int64_t second, std::int64_t nanosecond) {
  std::string text = fmt::format("{:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60);
  if (nanosecond % 1000 != 0) return fmt::format("{}.{:09}", text, nanosecond);
  return nanosecond == 0 ? text : fmt::format("{}.{:06}", text, nanosecond / 1000);
}

std::string offset_text(std::int64_t offset) {
  std::string text = (offset < 0 ? "-" : "+") + clock_text(std::abs(offset), 0);
  if (offset % 60 == 0) text.resize(text.rfind(':'));
  return text;
}

}  // namespace

bool TimeWriter::writes(std::string_view format) {
  return format.size() >= 3 && format[0] == 't' && format[1] != 'i';
}

// A format is t, then d (date), t (time), D (duration) or s (timestamp), then the unit. A
// timestamp's goes on with a colon and its zone, if it has one.
std::string TimeWriter::text(std::int64_t ticks) {
  if (format_ == "tdD") return date_text(ticks);
  std::int64_t per_second = 1;
  for (std::size_t step = std::string_view("mun").find(format_[2]) + 1; step > 0; --step) {
    per_second *= 1000;
  }
  const auto [seconds, rest] = divide(ticks, per_second);
  const std::int64_t nanosecond = rest * (kNanoseconds / per_second);
  const auto [day, second] = divide(seconds, kDaySeconds);
  if (format_[1] == 'd') return date_text(day);
  if (format_[1] == 't') return clock_text(seconds, nanosecond);
  if (format_[1] == 'D') {
    return fmt::format("{} days {}{}", day, day < 0 ? "+" : "", clock_text(second, nanosecond));
  }
  const bool zoned = format_.size() > 4;
  const std::int64_t offset = zoned ? utc_offset(format_.substr(4), seconds) : 0;
  const auto [carried, local] = divide(second + offset, kDaySeconds);
  return fmt::format("{} {}{}", date_text(day + carried), clock_text(local, nanosecond),
                     zoned ? offset_text(offset) : "");
}

// No zone has changed its clocks and changed them back within a day.
std::int64_t TimeWriter::utc_offset(std::string_view zone, std::int64_t second) {
  // A calendar need know only the years 1 to 9999.
  constexpr std::int64_t kFirstDay = -719'000;
  constexpr std::int64_t kLastDay = 2'932'800;
  const std::int64_t day = std::clamp(divide(second, kDaySeconds).first, kFirstDay, kLastDay);
  const auto [known, is_new] = offsets_.try_emplace(day);
  std::optional<std::int64_t>& offset = known->second;
  if (is_new) {
    offset = calendar_.utc_offset(zone, day * kDaySeconds);
    if (offset != calendar_.utc_offset(zone, (day + 1) * kDaySeconds)) offset.reset();
  }
  return offset ? *offset : calendar_.utc_offset(zone, second);
}

}  // namespace tallyset::arrow
