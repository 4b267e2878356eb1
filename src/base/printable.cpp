#include "base/printable.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <utility>

namespace tallyset {
namespace {

using CodeRange = std::pair<char32_t, char32_t>;

constexpr char32_t kNotUtf8 = 0x110000;

constexpr auto kHidden = std::to_array<CodeRange>({{0x00, 0x1F},
                                                   {0x7F, 0x9F},
                                                   {0x061C, 0x061C},
                                                   {0x200E, 0x200F},
                                                   {0x2028, 0x202E},
                                                   {0x2066, 0x2069},
                                                   {0xFEFF, 0xFEFF},
                                                   {kNotUtf8, kNotUtf8}});
constexpr auto kSpaces = std::to_array<CodeRange>({{' ', ' '},
                                                   {0xA0, 0xA0},
                                                   {0x1680, 0x1680},
                                                   {0x2000, 0x200A},
                                                   {0x202F, 0x202F},
                                                   {0x205F, 0x205F},
                                                   {0x3000, 0x3000}});
constexpr auto kZeroWidth =
    std::to_array<CodeRange>({{0x0300, 0x036F}, {0x200B, 0x200D}, {0xFE00, 0xFE0F}});
constexpr auto kDoubleWidth = std::to_array<CodeRange>({{0x1100, 0x115F},
                                                        {0x2E80, 0xA4CF},
                                                        {0xAC00, 0xD7A3},
                                                        {0xF900, 0xFAFF},
                                                        {0xFF00, 0xFF60},
                                                        {0x1F300, 0x1FAFF},
                                                        {0x20000, 0x3FFFD}});

bool within(std::span<const CodeRange> ranges, char32_t code) {
  for (const auto& [first, last] : ranges) {
    if (code <= last) return code >= first;
  }
  return false;
}

struct Character {
  char32_t code;
  std::string_view bytes;
};

/// Takes the first character off `text`, or one byte if that is not UTF-8.
Character take_character(std::string_view& text) {
  namespace utf = boost::locale::utf;
  const char* next = text.data();
  const utf::code_point code = utf::utf_traits<char>::decode(next, text.data() + text.size());
  const Character character = code == utf::illegal || code == utf::incomplete
                                  ? Character{kNotUtf8, text.substr(0, 1)}
                                  : Character{code, text.substr(0, next - text.data())};
  text.remove_prefix(character.bytes.size());
  return character;
}

void append_visible(std::string& out, const Character& character) {
  if (!within(kHidden, character.code)) {
    out += character.bytes;
  } else if (character.code == '\n') {
    out += "\\n";
  } else if (character.code == '\r') {
    out += "\\r";
  } else if (character.code == '\t') {
    out += "\\t";
  } else {
    const std::uint32_t code = character.code == kNotUtf8 ? 0xFFFD : character.code;
    out += "\\u";
    for (const unsigned shift : {12U, 8U, 4U, 0U}) out += "0123456789abcdef"[(code >> shift) & 15U];
  }
}

bool has_any(std::string_view text, std::span<const CodeRange> ranges) {
  while (!text.empty()) {
    if (within(ranges, take_character(text).code)) return true;
  }
  return false;
}

bool is_number_in(std::string_view label, char open, char close) {
  return label.size() > 2 && label.front() == open && label.back() == close &&
         label.find_first_not_of("0123456789,", 1) == label.size() - 1;
}

}  // namespace

std::string json_string(std::string_view text) {
  std::string out = "\"";
  while (!text.empty()) {
    const Character character = take_character(text);
    if (character.code == '"' || character.code == '\\') out += '\\';
    append_visible(out, character);
  }
  out += '"';
  return out;
}

std::string csv_escaped(std::string_view text) {
  std::string out;
  for (const char byte : text) {
    if (byte == '"') out += '"';
    out += byte;
  }
  return out;
}

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) append_visible(out, take_character(text));
  return out;
}

std::string printable_lines(std::string_view text) {
  std::string out;
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    out += printable(text.substr(0, end)) + "\n";
    text.remove_prefix(end + 1);
  }
  return out + printable(text);
}

std::string display_label(std::string_view label) {
  // "!" marks an absent item, and a spreadsheet takes the other signs for a formula.
  constexpr std::string_view kBadStart = " !=+-@";
  const bool bare = !label.empty() && kBadStart.find(label.front()) == std::string_view::npos &&
                    label.back() != ' ' && label.find_first_of(",\"") == std::string_view::npos &&
                    !has_any(label, kHidden);
  return bare ? std::string(label) : json_string(label);
}

bool fits_fimi(std::string_view label) {
  return !label.empty() && !has_any(label, kHidden) && !has_any(label, kSpaces) &&
         !is_number_in(label, '(', ')') && !is_number_in(label, '[', ']');
}

std::size_t display_width(std::string_view text) {
  if (std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; })) return text.size();
  std::size_t width = 0;
  while (!text.empty()) {
    const char32_t code = take_character(text).code;
    if (!within(kZeroWidth, code)) width += within(kDoubleWidth, code) ? 2 : 1;
  }
  return width;
}

char* write_count(char* out, Count value) { return fmt::format_to(out, FMT_COMPILE("{}"), value); }

char* write_real(char* out, double value) {
  char* end = fmt::format_to(out, FMT_COMPILE("{}"), value);
  // A column that starts with "1" would be read as integers by tools that guess types.
  if (std::abs(value) < 1e16 && value == static_cast<double>(static_cast<std::int64_t>(value))) {
    *end++ = '.';
    *end++ = '0';
  }
  return end;
}

std::string json_real(double value) {
  if (!std::isfinite(value)) return "null";
  std::array<char, kNumberBytes> text{};
  return {text.data(), write_real(text.data(), value)};
}

std::string display_real(double value, int digits) {
  if (std::isnan(value)) return "-";
  // A large value keeps its whole digits, where %g would turn to an exponent.
  const bool whole = std::abs(value) >= std::pow(10.0, digits) - 0.5 && std::abs(value) < 1e15;
  std::array<char, 2 * kNumberBytes> text{};
  const auto [end, error] = std::to_chars(
      text.data(), text.data() + text.size(), value,
      whole ? std::chars_format::fixed : std::chars_format::general, whole ? 0 : digits);
  return {text.data(), end};
}

}  // namespace tallyset
