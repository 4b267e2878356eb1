#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tallyset::reading {

/// A month, a day or an instant, written year first: 2024-01, 2024-01-31, 2024-01-31T10:00:05.5Z.
class Moment {
 public:
  /// Nothing unless `text` begins with a year and a month.
  static std::optional<Moment> parse(std::string_view text);

  /// Whether all of the text was understood.
  [[nodiscard]] bool is_whole_text() const { return whole_text_; }
  /// From a fixed time to its start, on its own clock.
  [[nodiscard]] double seconds() const { return static_cast<double>(second_); }

  /// Where this moment's start lies: before `period`, within it, or after it. A month or a day
  /// lasts to its end. Times count as written, unless both state their offset from UTC.
  [[nodiscard]] std::strong_ordering place_in(const Moment& period) const;

 private:
  enum class Length { kMonth, kDay, kInstant };

  Length length_ = Length::kMonth;
  /// Each counts from a fixed start, on the local clock.
  std::int64_t month_ = 0;
  std::int64_t day_ = 0;
  std::int64_t second_ = 0;
  std::int64_t nanosecond_ = 0;
  std::optional<std::int64_t> offset_seconds_;
  bool whole_text_ = false;
};

}  // namespace tallyset::reading
