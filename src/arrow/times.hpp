#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace tallyset::arrow {

/// What Arrow's types leave to their reader. The front end supplies it, so that its own time zones
/// apply.
struct Calendar {
  /// The seconds by which a time zone is ahead of UTC, so many seconds after 1970 began.
  std::function<std::int64_t(std::string_view zone, std::int64_t second)> utc_offset;
  /// The text of a pandas period, from the metadata of its type.
  std::function<std::string(std::string_view metadata, std::int64_t ordinal)> period_text;
};

/// Writes the values of one type of date, time or duration as pandas does, so that a table has the
/// same labels from every library:
///
///     2024-01-31    23:30:00.250000    2024-01-31 23:30:00-05:00    -1 days +23:00:00
class TimeWriter {
 public:
  /// Whether Arrow's format is one of those types.
  static bool writes(std::string_view format);

  /// Both must outlive it.
  TimeWriter(std::string_view format, const Calendar& calendar)
      : format_(format), calendar_(calendar) {}

  std::string text(std::int64_t ticks);

 private:
  std::int64_t utc_offset(std::string_view zone, std::int64_t second);

  std::string_view format_;
  const Calendar& calendar_;
  /// By day since 1970: the zone's offset, or nothing if the clocks change on that day.
  std::unordered_map<std::int64_t, std::optional<std::int64_t>> offsets_;
};

}  // namespace tallyset::arrow
