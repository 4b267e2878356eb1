#include "base/text.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <bit>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <cmath>
#include <cstring>
#include <iterator>

#include "platform/real_from_chars.hpp"

namespace tallyset {
namespace {

namespace utf = boost::locale::utf;
using Utf8 = utf::utf_traits<char>;

bool is_character(utf::code_point point) {
  return point != utf::illegal && point != utf::incomplete;
}

bool is_ascii(char byte) { return static_cast<signed char>(byte) >= 0; }

const char* skip_ascii(const char* next, const char* end) {
  for (std::uint64_t word = 0; end - next >= 8; next += 8) {
    std::memcpy(&word, next, 8);
    word &= 0x8080808080808080U;
    if (word != 0 && std::endian::native == std::endian::little)
      return next + std::countr_zero(word) / 8;
    if (word != 0) break;
  }
  return std::find_if_not(next, end, is_ascii);
}

/// The bytes of the white space for which `has` is true, or 0.
template <typename Has>
std::size_t wide_space_length(const Has& has) {
  // No-break, narrow no-break, zero-width and ideographic spaces, and the byte-order mark.
  constexpr std::array<std::string_view, 5> kWideSpaces{"\u00A0", "\u202F", "\u200B", "\u3000",
                                                        "\uFEFF"};
  for (const std::string_view space : kWideSpaces) {
    if (has(space)) return space.size();
  }
  return 0;
}

utf::code_point fold_character(utf::code_point point) {
  // Going through upper case also joins the letters that have two lower-case forms.
  const auto upper = utf8proc_toupper(static_cast<utf8proc_int32_t>(point));
  return static_cast<utf::code_point>(utf8proc_tolower(upper));
}

}  // namespace

std::string_view trim_edges(std::string_view text) {
  const auto leads = [&](std::string_view space) { return text.starts_with(space); };
  const auto trails = [&](std::string_view space) { return text.ends_with(space); };
  for (std::size_t length = 1; length != 0 && !text.empty(); text.remove_prefix(length)) {
    length =
        is_ascii(text.front()) ? std::size_t{is_space(text.front())} : wide_space_length(leads);
  }
  for (std::size_t length = 1; length != 0 && !text.empty(); text.remove_suffix(length)) {
    length = is_ascii(text.back()) ? std::size_t{is_space(text.back())} : wide_space_length(trails);
  }
  return text;
}

bool reads_as_integer(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

std::optional<std::int64_t> plain_integer(std::string_view text) {
  if (text.starts_with("-0") || (text.starts_with('0') && text.size() > 1)) return std::nullopt;
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = real_from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

std::string format_number(double value) {
  // Without a format, 100000 would print as 1e+05.
  const bool plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
  std::array<char, 48> text{};
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  return {text.data(), std::to_chars(text.begin(), text.end(), value + 0.0, format).ptr};
}

std::string fold_case(std::string_view text) {
  std::string folded;
  folded.reserve(text.size());
  for (const char* next = text.data(); next != text.data() + text.size();) {
    const char* const start = next;
    const utf::code_point point = Utf8::decode(next, text.data() + text.size());
    if (point >= 'A' && point <= 'Z') {
      folded.push_back(static_cast<char>(point - 'A' + 'a'));
    } else if (is_ascii(*start) || !is_character(point)) {
      folded.append(start, next);
    } else {
      Utf8::encode(fold_character(point), std::back_inserter(folded));
    }
  }
  return folded;
}

std::size_t find_invalid_utf8(std::string_view text) {
  const char* const end = text.data() + text.size();
  for (const char* next = text.data(); (next = skip_ascii(next, end)) != end;) {
    const char* const start = next;
    if (!is_character(Utf8::decode(next, end)))
      return static_cast<std::size_t>(start - text.data());
  }
  return std::string_view::npos;
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string quoted = "\"";
  const char* next = text.data();
  const char* const end = text.data() + text.size();
  while (next != end && quoted.size() <= kLongest) {
    const char* const start = next;
    const utf::code_point point = Utf8::decode(next, end);
    if (is_character(point) && point >= ' ' && (point < 0x7F || point > 0x9F)) {
      quoted.append(start, next);
      continue;
    }
    for (const char byte : std::string_view(start, next)) {
      const auto value = static_cast<unsigned char>(byte);
      quoted += {'\\', 'x', kHex[value / 16U], kHex[value % 16U]};
    }
  }
  return quoted + (next == end ? "\"" : "...\"");
}

std::string list_words(std::span<const std::string> words, std::size_t limit) {
  std::string list;
  for (std::size_t i = 0; i < std::min(words.size(), limit); ++i) {
    if (i != 0) list += i + 1 == words.size() ? " and " : ", ";
    list += words[i];
  }
  if (words.size() > limit) list += " and " + std::to_string(words.size() - limit) + " more";
  return list;
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

}  // namespace tallyset
