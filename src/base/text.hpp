#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tallyset {

/// What a search of text gives when it finds nothing.
inline constexpr std::size_t kNowhere = std::string_view::npos;

inline bool is_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }
inline bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

/// Drops white space from both ends, no-break and zero-width spaces and byte-order marks included.
std::string_view trim_edges(std::string_view text);

/// As trim_edges, and quick for text whose ends are visible ASCII.
inline std::string_view trim(std::string_view text) {
  const auto visible = [](char byte) { return static_cast<signed char>(byte) > ' '; };
  return text.empty() || (visible(text.front()) && visible(text.back())) ? text : trim_edges(text);
}

/// Whether the text is digits, perhaps after a minus sign.
bool reads_as_integer(std::string_view text);

/// The value of text that is exactly how a 64-bit integer prints: "7" or "-7", not "007" or "+7".
std::optional<std::int64_t> plain_integer(std::string_view text);

/// The value of a finite decimal such as "-1.5", "+2" or "1e3".
std::optional<double> parse_number(std::string_view text);

/// The shortest decimal that reads back as `value`.
std::string format_number(double value);

/// UTF-8 text in a form that is equal for spellings that differ only in letter case.
std::string fold_case(std::string_view text);

/// The position of the first byte that is not part of valid UTF-8, or npos.
std::size_t find_invalid_utf8(std::string_view text);

/// Users' text for a message: in double quotes, shortened, with control characters as escapes.
std::string quote(std::string_view text);

/// "a, b and c", with "and 7 more" for those past the first `limit`.
std::string list_words(std::span<const std::string> words, std::size_t limit = 8);

/// "1 row" or "3 rows".
std::string count_of(std::uint64_t count, std::string_view noun);

}  // namespace tallyset
