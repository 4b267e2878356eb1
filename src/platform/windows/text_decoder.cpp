// Windows has no iconv. Its own converter knows encodings by number and cannot stop within a text,
// so this feeds it one character at a time.

#include "platform/text_decoder.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string_view>
#include <utility>

#include "platform/windows/win32.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kLongestCharacter = 4;
constexpr UINT kUtf16 = 1200;
constexpr UINT kUtf16BigEndian = 1201;
constexpr UINT kUtf32 = 12000;
constexpr UINT kUtf32BigEndian = 12001;
constexpr UINT kIso8859 = 28590;

constexpr auto kCodePages = std::to_array<std::pair<std::string_view, UINT>>({
    {"utf8", CP_UTF8}, {"utf16", kUtf16},    {"utf16le", kUtf16}, {"utf16be", kUtf16BigEndian},
    {"ucs2", kUtf16},  {"utf32", kUtf32},    {"utf32le", kUtf32}, {"utf32be", kUtf32BigEndian},
    {"latin1", 28591}, {"latin2", 28592},    {"latin5", 28599},   {"latin9", 28605},
    {"ascii", 20127},  {"usascii", 20127},   {"koi8r", 20866},    {"koi8u", 21866},
    {"shiftjis", 932}, {"sjis", 932},        {"eucjp", 20932},    {"euckr", 949},
    {"gbk", 936},      {"gb2312", 936},      {"gb18030", 54936},  {"big5", 950},
    {"tis620", 874},   {"macintosh", 10000}, {"macroman", 10000}, {"l1", 28591},
    {"l2", 28592},     {"l5", 28599},        {"l9", 28605},
});

/// In lower case, without hyphens and underscores.
std::string plain_name(const std::string& encoding) {
  std::string name;
  for (const char letter : encoding) {
    if (letter == '-' || letter == '_') continue;
    name += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return name;
}

std::optional<UINT> code_page_of(std::string_view name) {
  for (const auto& [known, page] : kCodePages) {
    if (known == name) return page;
  }
  for (const std::string_view prefix : {"windows", "cp", "ibm", "iso8859"}) {
    if (!name.starts_with(prefix)) continue;
    UINT number = 0;
    const char* const end = name.data() + name.size();
    if (std::from_chars(name.data() + prefix.size(), end, number).ptr != end) break;
    if (prefix == "iso8859") number += kIso8859;
    if (IsValidCodePage(number) != 0) return number;
  }
  return std::nullopt;
}

/// The first character of some input.
struct Character {
  /// 0 when it is cut short or not valid.
  std::size_t bytes = 0;
  std::array<wchar_t, 2> units{};
  int unit_count = 1;
};

}  // namespace

struct TextDecoder::State {
  UINT page;
  /// Whether a mark at the start may still choose the byte order, and is then no part of the text.
  bool awaits_mark;

  [[nodiscard]] bool is_wide() const { return page == kUtf32 || page == kUtf32BigEndian; }
  [[nodiscard]] bool is_unicode() const {
    return is_wide() || page == kUtf16 || page == kUtf16BigEndian;
  }
  [[nodiscard]] std::size_t unit_bytes() const { return is_wide() ? 4 : 2; }

  [[nodiscard]] char32_t unit_at(std::span<const char> input, std::size_t at) const {
    const bool big_endian = page == kUtf16BigEndian || page == kUtf32BigEndian;
    char32_t unit = 0;
    for (std::size_t byte = 0; byte < unit_bytes(); ++byte) {
      const std::size_t place = at + (big_endian ? byte : unit_bytes() - 1 - byte);
      unit = unit << 8U | static_cast<unsigned char>(input[place]);
    }
    return unit;
  }

  void take_mark(std::span<char>& input) {
    if (!awaits_mark || input.size() < unit_bytes()) return;
    awaits_mark = false;
    if (unit_at(input, 0) == (is_wide() ? 0xFFFE0000 : 0xFFFE)) {
      page = is_wide() ? kUtf32BigEndian : kUtf16BigEndian;
    }
    if (unit_at(input, 0) == 0xFEFF) input = input.subspan(unit_bytes());
  }

  [[nodiscard]] Character read_unicode(std::span<const char> input) const {
    if (input.size() < unit_bytes()) return {};
    const char32_t unit = unit_at(input, 0);
    if (unit > 0x10FFFF) return {};
    if (unit > 0xFFFF) {
      return {4, {wchar_t(0xD7C0 + (unit >> 10U)), wchar_t(0xDC00 + (unit & 0x3FFU))}, 2};
    }
    if (!IS_HIGH_SURROGATE(unit) && !IS_LOW_SURROGATE(unit)) return {unit_bytes(), {wchar_t(unit)}};
    if (is_wide() || input.size() < 4 || !IS_SURROGATE_PAIR(unit, unit_at(input, 2))) return {};
    return {4, {wchar_t(unit), wchar_t(unit_at(input, 2))}, 2};
  }

  [[nodiscard]] Character read_code_page(std::span<const char> input) const {
    Character character;
    for (std::size_t bytes = 1; bytes <= std::min(input.size(), kLongestCharacter); ++bytes) {
      character.unit_count =
          MultiByteToWideChar(page, MB_ERR_INVALID_CHARS, input.data(), static_cast<int>(bytes),
                              character.units.data(), 2);
      if (character.unit_count == 0) continue;
      // Windows fills the gaps of its own code pages with control characters.
      const bool is_gap =
          page < kIso8859 && character.units[0] >= 0x80 && character.units[0] < 0xA0;
      character.bytes = is_gap ? 0 : bytes;
      break;
    }
    return character;
  }
};

std::unique_ptr<TextDecoder> TextDecoder::open(const std::string& encoding) {
  const std::string name = plain_name(encoding);
  const std::optional<UINT> page = code_page_of(name);
  if (!page) return nullptr;
  auto state = std::make_unique<State>(State{*page, name == "utf16" || name == "utf32"});
  return std::unique_ptr<TextDecoder>(new TextDecoder(std::move(state)));
}

TextDecoder::TextDecoder(std::unique_ptr<State> state) : state_(std::move(state)) {}

TextDecoder::~TextDecoder() = default;

bool TextDecoder::decode(std::span<char>& input, std::span<char>& room) {
  state_->take_mark(input);
  while (!input.empty() && room.size() >= 2 * kLongestCharacter) {
    const Character character =
        state_->is_unicode() ? state_->read_unicode(input) : state_->read_code_page(input);
    if (character.bytes == 0) return input.size() < kLongestCharacter;
    const int written =
        WideCharToMultiByte(CP_UTF8, 0, character.units.data(), character.unit_count, room.data(),
                            2 * kLongestCharacter, nullptr, nullptr);
    input = input.subspan(character.bytes);
    room = room.subspan(written);
  }
  return true;
}

void TextDecoder::flush(std::span<char>& /*room*/) {}

}  // namespace tallyset
