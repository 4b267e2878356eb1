#include "read/arff.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "read/decimal.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

/// The words of one line. A % outside quotes starts a comment.
class ArffWords {
 public:
  explicit ArffWords(std::string_view line) : rest_(line) {}

  bool at_end() {
    while (!rest_.empty() && is_space(rest_[0])) rest_.remove_prefix(1);
    return rest_.empty() || rest_[0] == '%';
  }

  bool accept(char byte) {
    if (at_end() || rest_[0] != byte) return false;
    rest_.remove_prefix(1);
    return true;
  }

  /// A bare word, which is blank for `?`, or one in quotes. `new_text` gives room to unescape it.
  template <typename NewText>
  std::string_view take(const NewText& new_text) {
    if (accept('\'')) return take_quoted('\'', new_text);
    if (accept('"')) return take_quoted('"', new_text);
    const auto ends = [](char byte) {
      return byte == ',' || byte == '{' || byte == '}' || byte == '%' || is_space(byte);
    };
    const std::string_view word(rest_.begin(), std::ranges::find_if(rest_, ends));
    if (word.empty()) fail("a value (? for a missing one)");
    rest_.remove_prefix(word.size());
    return word == "?" ? "" : word;
  }

  std::string take_string() {
    std::string text;
    return std::string(take([&]() -> std::string& { return text; }));
  }

  [[noreturn]] void fail(const std::string& expected) const {
    throw DataError("ARFF needs " + expected + " at " +
                    (rest_.empty() ? "the end of the line" : quote(rest_)));
  }

 private:
  template <typename NewText>
  std::string_view take_quoted(char closing, const NewText& new_text) {
    std::size_t end = 0;
    while (end < rest_.size() && rest_[end] != closing) end += rest_[end] == '\\' ? 2 : 1;
    if (end >= rest_.size()) fail("a closing quote for the text");
    const std::string_view content = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    if (std::ranges::count(content, '\\') == 0) return content;
    std::string& text = new_text();
    for (std::size_t at = 0; at < content.size(); ++at) {
      const bool escaped = content[at] == '\\';
      const char byte = content[escaped ? ++at : at];
      const std::size_t control = escaped ? std::string_view("nrt").find(byte) : std::string::npos;
      text += control == std::string::npos ? byte : "\n\r\t"[control];
    }
    return text;
  }

  std::string_view rest_;
};

ArffAttribute read_attribute(ArffWords& words) {
  ArffAttribute attribute{std::string(trim(words.take_string()))};
  if (words.accept('{')) {
    if (!words.accept('}')) attribute.omitted = words.take_string();
    return attribute;
  }
  const std::string type = fold_case(words.take_string());
  attribute.numeric = type == "numeric" || type == "real" || type == "integer";
  if (attribute.numeric) {
    attribute.omitted = '0';
  } else if (type != "string" && type != "date") {
    throw DataError("the attribute type " + quote(type) +
                    " cannot be read; use nominal, numeric, string or date attributes, and put a "
                    "name that has spaces in quotes");
  }
  return attribute;
}

/// A quick test for most of the spellings that Decimal::text would leave as they are.
bool is_plain_decimal(std::string_view text) {
  const std::size_t point = std::min(text.find('.'), text.size());
  return point != 0 && (text[0] != '0' || point == 1) &&
         (point == text.size() || (text.back() != '0' && text.back() != '.')) &&
         std::ranges::all_of(text, [](char byte) { return is_digit(byte) || byte == '.'; });
}

class ArffSplitter final : public RowSplitter {
 public:
  explicit ArffSplitter(std::span<const ArffAttribute> attributes) : attributes_(attributes) {}

  /// Blank lines are no instances, so they are passed over here, as comments are.
  [[nodiscard]] bool blank() const override { return false; }
  [[nodiscard]] bool comment() const override { return cells().empty(); }

 private:
  bool split_row() override {
    ArffWords words(take_line());
    if (words.at_end()) return true;
    if (words.accept('{')) {
      split_sparse(words);
    } else {
      for (; !words.at_end(); words.accept(',')) {
        if (words.accept('{')) refuse_weight();
        add_value(take(words));
      }
    }
    return true;
  }

  void split_sparse(ArffWords& words) {
    for (; !words.accept('}'); words.accept(',')) {
      const std::optional<std::int64_t> index = plain_integer(take(words));
      if (!index || std::cmp_less(*index, cells().size()) ||
          std::cmp_greater_equal(*index, attributes_.size())) {
        words.fail("attribute numbers that rise from 0 and stay below " +
                   std::to_string(attributes_.size()));
      }
      fill_omitted(static_cast<std::size_t>(*index));
      add_value(take(words));
    }
    fill_omitted(attributes_.size());
    words.accept(',');
    if (words.accept('{')) refuse_weight();
    if (!words.at_end()) words.fail("the end of the row");
  }

  /// A numeric attribute holds numbers and not spellings, so 1 and 1.0 are one value.
  void add_value(std::string_view value) {
    const std::size_t column = cells().size();
    const bool respell =
        column < attributes_.size() && attributes_[column].numeric && !is_plain_decimal(value);
    const std::optional<Decimal> number = respell ? Decimal::parse(value) : std::nullopt;
    if (number) value = new_text() = number->text();
    add_cell(value);
  }

  void fill_omitted(std::size_t width) {
    while (cells().size() < width) add_cell(attributes_[cells().size()].omitted);
  }

  std::string_view take(ArffWords& words) {
    return words.take([this]() -> std::string& { return new_text(); });
  }

  [[noreturn]] static void refuse_weight() {
    throw DataError(compose(
        "the row has an instance weight; make it an attribute, and name that with {@weight}"));
  }

  std::span<const ArffAttribute> attributes_;
};

}  // namespace

bool starts_arff(std::string_view line) {
  const std::string word = fold_case(line.substr(0, line.find_first_of(" \t")));
  return word == "@relation" || word == "@attribute";
}

std::vector<ArffAttribute> read_arff_header(TextFile& file, Cursor& cursor) {
  std::vector<ArffAttribute> attributes;
  LineReader lines(file, cursor);
  while (const std::optional<std::string_view> line = lines.next()) {
    try {
      ArffWords words(*line);
      if (words.at_end()) continue;
      const std::string keyword = fold_case(words.take_string());
      if (keyword == "@attribute") {
        attributes.push_back(read_attribute(words));
      } else if (keyword == "@data" && !attributes.empty()) {
        cursor = lines.cursor();
        return attributes;
      } else if (keyword != "@relation") {
        throw DataError("ARFF needs @attribute lines and then @data, not " + quote(*line));
      }
    } catch (const DataError& error) {
      throw DataError(file.at_line(lines.cursor().line - 1, error.message()));
    }
  }
  throw DataError(file.name() + ": the ARFF header ends without a @data line; is it cut short?");
}

std::unique_ptr<RowSplitter> split_arff(std::span<const ArffAttribute> attributes) {
  return std::make_unique<ArffSplitter>(attributes);
}

}  // namespace tallyset::reading
