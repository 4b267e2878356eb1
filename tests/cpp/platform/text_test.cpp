#include <gtest/gtest.h>

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "platform/text_decoder.hpp"

namespace tallyset {
namespace {

using std::string_view_literals::operator""sv;

/// Feeds one byte at a time, so that every character is cut in every place.
std::optional<std::string> decode(const std::string& encoding, std::string_view bytes) {
  const auto decoder = TextDecoder::open(encoding);
  std::array<char, 256> text{};
  std::span<char> room = text;
  std::string waiting;
  for (const char byte : bytes) {
    std::span<char> input = waiting += byte;
    if (!decoder->decode(input, room)) return std::nullopt;
    waiting.erase(0, waiting.size() - input.size());
  }
  if (!waiting.empty()) return std::nullopt;
  decoder->flush(room);
  return std::string(text.data(), room.data());
}

TEST(TextDecoder, ReadsTheCommonEncodings) {
  EXPECT_EQ(decode("windows-1252", "caf\xE9 \x80"), "café €");
  EXPECT_EQ(decode("latin1", "caf\xE9"), "café");
  EXPECT_EQ(decode("ISO-8859-15", "\xA4"), "€");
  EXPECT_EQ(decode("CP1258", "tea"), "tea");
  EXPECT_EQ(decode("Shift_JIS", "a\x92\x83z"), "a茶z");
  EXPECT_EQ(decode("UTF-16", "\xFF\xFEz\0\x3C\xD8\x75\xDF"sv), "z🍵");
  EXPECT_EQ(decode("UTF-16", "\xFE\xFF\0z"sv), "z");
  EXPECT_EQ(decode("UTF-32BE", "\0\0\0z\0\x01\xF3\x75"sv), "z🍵");
}

TEST(TextDecoder, RefusesWhatIsNotInTheEncoding) {
  EXPECT_EQ(TextDecoder::open("klingon"), nullptr);
  EXPECT_EQ(decode("windows-1252", "\x81 and more"), std::nullopt);
  EXPECT_EQ(decode("UTF-16LE", "\x3C\xD8z\0z\0"sv), std::nullopt);
  EXPECT_EQ(decode("Shift_JIS", "a\x92"), std::nullopt);
}

TEST(Text, CaseFoldsInEveryScriptWhateverTheLocale) {
  EXPECT_EQ(fold_case("CAFÉ ЧАЙ Ǆ 茶"), "café чай ǆ 茶");
  EXPECT_EQ(fold_case("ΟΔΟΣ"), fold_case("οδος"));
  EXPECT_EQ(fold_case("Straße"), "straße");
}

TEST(Text, NumbersReadAlikeOnEverySystem) {
  EXPECT_EQ(parse_number("-1.5e3"), -1500);
  EXPECT_EQ(parse_number(".1"), 0.1);
  for (const char* const text : {"", " 1", "1 ", "0x10", "1,5", "1e", "1e999", "++1", "nan"}) {
    EXPECT_EQ(parse_number(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace tallyset
