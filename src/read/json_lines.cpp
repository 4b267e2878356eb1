#include <algorithm>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <iterator>

#include "base/text.hpp"
#include "read/row_splitter.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

namespace utf = boost::locale::utf;

/// Gives utf::illegal unless `rest` begins as \u00e9 does.
utf::code_point take_code_unit(std::string_view& rest) {
  constexpr std::size_t kLength = 6;
  utf::code_point unit = 0;
  if (rest.size() < kLength || !rest.starts_with("\\u") ||
      std::from_chars(rest.data() + 2, rest.data() + kLength, unit, 16).ptr !=
          rest.data() + kLength) {
    return utf::illegal;
  }
  rest.remove_prefix(kLength);
  return unit;
}

// A general JSON library would build a value for each item and read a tenth as fast.
class JsonSplitter final : public RowSplitter {
 public:
  [[nodiscard]] bool blank() const override { return blank_; }

 private:
  bool split_row() override {
    rest_ = take_line();
    blank_ = rest_.empty();
    if (blank_) return true;
    if (!accept('[')) fail("an array");
    if (!accept(']')) {
      for (bool more = true; more; more = accept(',')) add_value();
      if (!accept(']')) fail("a comma or ]");
    }
    if (!rest_.empty()) fail("the end of the line");
    return true;
  }

  bool accept(char byte) {
    while (!rest_.empty() && is_space(rest_[0])) rest_.remove_prefix(1);
    if (!rest_.starts_with(byte)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  template <typename Ends>
  std::string_view take_until(const Ends& ends) {
    const std::string_view taken(rest_.begin(), std::ranges::find_if(rest_, ends));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void add_value() {
    if (accept('"')) {
      add_cell(take_string());
      return;
    }
    const std::string_view before = rest_;
    const std::string_view word =
        take_until([](char byte) { return byte == ',' || byte == ']' || is_space(byte); });
    const bool digits = !word.empty() && std::ranges::all_of(word, is_digit);
    if (digits || word == "true" || word == "false" || parse_number(word)) {
      add_cell(word);
    } else if (word != "null" && word != "NaN") {
      rest_ = before;
      fail("a string in double quotes or a number");
    }
  }

  std::string_view take_string() {
    const auto special = [](char byte) { return byte == '"' || byte == '\\'; };
    std::string_view content = take_until(special);
    if (rest_.starts_with('\\')) {
      std::string& text = new_text();
      for (text = content; rest_.starts_with('\\'); text += take_until(special)) {
        if (!take_json_escape(rest_, text))
          fail("an escape such as \\n or \\u00e9, or a whole surrogate pair");
      }
      content = text;
    }
    if (!accept('"')) fail("a closing quote");
    return content;
  }

  [[noreturn]] void fail(const std::string& expected) const {
    throw DataError("expected " + expected + (rest_.empty() ? "" : " at " + quote(rest_)) +
                    R"(; JSON Lines needs one flat array in each line, such as ["tea","jam"])" +
                    " (read other JSON from Python, and give the separator if this is not JSON)");
  }

  std::string_view rest_;
  bool blank_ = false;
};

}  // namespace

bool take_json_escape(std::string_view& rest, std::string& text) {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  if (const std::size_t known = rest.size() < 2 ? kLetters.size() : kLetters.find(rest[1]);
      known < kLetters.size()) {
    text += kMeanings[known];
    rest.remove_prefix(2);
    return true;
  }
  std::string_view after = rest;
  utf::code_point point = take_code_unit(after);
  if (point >= 0xD800 && point < 0xDC00) {
    const utf::code_point low = take_code_unit(after);
    if (low >= 0xDC00 && low < 0xE000) point = 0x10000 + ((point - 0xD800) << 10U) + low - 0xDC00;
  }
  if (!utf::is_valid_codepoint(point)) return false;
  utf::utf_traits<char>::encode(point, std::back_inserter(text));
  rest = after;
  return true;
}

std::unique_ptr<RowSplitter> split_json_lines() { return std::make_unique<JsonSplitter>(); }

}  // namespace tallyset::reading
