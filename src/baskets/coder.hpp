#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/hashing.hpp"
#include "base/text.hpp"
#include "base/tuning.hpp"
#include "tallyset/labels.hpp"

namespace tallyset {

/// Cells coded between two checkpoints.
inline constexpr std::size_t kCellsPerCheckpoint = std::size_t{1} << 16U;

/// Codes the values of one column, of whatever type they come in. Unequal values of one type get
/// unequal labels, apart from white space around text.
class Coder {
 public:
  /// `cells` is a guess at their number.
  explicit Coder(std::size_t cells)
      : recent_(std::bit_ceil(std::clamp<std::size_t>(cells / 8, 64, tuning::kMostRecentCells))) {}

  Code text(std::string_view value) { return labels_.add_text(value); }

  /// As `text`, and quicker for short text. The eight bytes before its end must be readable.
  Code padded_text(std::string_view value) {
    const auto size = static_cast<std::uint32_t>(value.size());
    if (value.empty() || value.size() > sizeof(std::uint64_t)) return text(value);
    std::uint64_t key = 0;
    std::memcpy(&key, value.data() + size - sizeof(key), sizeof(key));
    key >>= 64 - 8 * size;
    Recent& recent = recent_[(key * kHashMultiplier >> 48U) & (recent_.size() - 1)];
    if (recent.key != key || recent.form != size) recent = {key, size, text(value)};
    return recent.code;
  }

  Code integer(std::int64_t value) {
    const auto key = static_cast<std::uint64_t>(value);
    Recent& recent = recent_[key & (recent_.size() - 1)];
    if (recent.key != key || recent.form != kInteger) {
      recent = {key, kInteger, labels_.add_integer(value)};
    }
    return recent.code;
  }

  /// Bytes that are plain text are that text. Others are written in hexadecimal, as \x00ff.
  Code binary(std::string_view bytes);

  /// An integer of any size as its plain decimal, times 10^exponent. The label is exact, and has no
  /// zeros at the end of a fraction.
  Code decimal(std::string digits, std::int64_t exponent = 0);

  /// A 16-bit real. As with a float, its label is the shortest that reads back as it.
  Code half(std::uint16_t bits);

  template <typename Number>
  Code number(Number value) {
    if constexpr (std::is_same_v<Number, bool>) {
      return labels_.add_boolean(value);
    } else if constexpr (std::is_floating_point_v<Number>) {
      return real(value);
    } else if (std::in_range<std::int64_t>(value)) {
      return integer(static_cast<std::int64_t>(value));
    } else {
      return decimal(std::to_string(value));
    }
  }

  [[nodiscard]] const Labels& labels() const { return labels_.labels(); }
  Labels release() { return labels_.release(); }

 private:
  /// A value that was coded lately, which spares printing, trimming and looking it up again.
  struct Recent {
    /// An integer, or the bytes of short text.
    std::uint64_t key = 0;
    /// kInteger, the length of the text, or 0 for no value yet.
    std::uint32_t form = 0;
    Code code = kNoValue;
  };
  static constexpr std::uint32_t kInteger = ~std::uint32_t{0};

  Code real(double value);
  /// 0.1f is read as 0.1, as it would be from a file.
  Code real(float value);

  LabelSet labels_;
  std::vector<Recent> recent_;
};

/// Calls `visit(Number())` for the type that a format character of Arrow names, and says whether
/// it names a number.
template <typename Visit>
bool visit_number_type(char format, const Visit& visit) {
  const auto attempt = [&](char name, auto zero) {
    if (format == name) visit(zero);
    return format == name;
  };
  return attempt('c', std::int8_t()) || attempt('C', std::uint8_t()) ||
         attempt('s', std::int16_t()) || attempt('S', std::uint16_t()) ||
         attempt('i', std::int32_t()) || attempt('I', std::uint32_t()) ||
         attempt('l', std::int64_t()) || attempt('L', std::uint64_t()) || attempt('f', float()) ||
         attempt('g', double());
}

}  // namespace tallyset
