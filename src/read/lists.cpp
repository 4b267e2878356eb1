#include "read/lists.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "read/merge_labels.hpp"
#include "read/row_splitter.hpp"

namespace tallyset::reading {
namespace {

bool is_quote(char byte) { return byte == '"' || byte == '\''; }

/// How Python, JSON and R print a missing member.
bool is_null_word(std::string_view word) {
  return word == "None" || word == "nan" || word == "NaN" || word == "null" || word == "NULL";
}

/// What cutting some cells at one character gives.
struct Cutting {
  /// The cells with two or more members.
  std::size_t lists = 0;
  std::size_t members = 0;
  std::size_t distinct = 0;
  bool sizes_vary = false;
  /// A member comes first in one cell and later in another, as no part of "Dairy|Milk" would.
  bool order_varies = false;
};

Cutting try_cutting(std::span<const std::string_view> cells, char separator) {
  Cutting cutting;
  ListSplitter splitter(separator);
  std::map<std::string_view, unsigned> places;
  std::optional<std::size_t> first_size;
  for (const std::string_view cell : cells) {
    std::size_t size = 0;
    for (const std::string_view member : splitter.split(cell)) {
      if (!member.empty()) cutting.order_varies |= (places[member] |= size++ == 0 ? 1U : 2U) == 3U;
    }
    cutting.lists += size > 1 ? 1 : 0;
    cutting.members += size;
    if (!first_size) first_size = size;
    cutting.sizes_vary |= size != first_size;
  }
  cutting.distinct = places.size();
  return cutting;
}

/// A list in each line, or a row whose fields may be in single quotes.
class LineSplitter final : public RowSplitter {
 public:
  LineSplitter(char separator, bool lists) : splitter_(separator), lists_(lists) {}

  void start(std::string_view text) override {
    RowSplitter::start(text);
    splitter_.forget();
  }

  [[nodiscard]] bool blank() const override {
    return !in_brackets_ && std::ranges::all_of(cells(), &std::string_view::empty);
  }

 private:
  bool split_row() override {
    const char* const begin = position();
    const std::string_view line = take_line();
    // A tab at the start of a row ends a blank field.
    const auto cells = lists_ ? split_list(line) : splitter_.split_fields({begin, row_end() - 1});
    for (const std::string_view cell : cells) add_cell(cell);
    return true;
  }

  std::span<const std::string_view> split_list(std::string_view line) {
    // Spreadsheets pad a line with separators, and put quotes around all of its one cell.
    std::string_view cell = line;
    while (cell.ends_with(',') || cell.ends_with(';') || cell.ends_with(R"(,"")"))
      cell.remove_suffix(cell.back() == '"' ? 3 : 1);
    if (cell.starts_with('"')) {
      const auto fields = whole_line_.split_fields(cell);
      if (fields.size() == 1 && is_one_field(cell)) line = new_text() = fields[0];
      whole_line_.forget();
    }
    if (within_brackets(cell)) line = cell;
    in_brackets_ = within_brackets(line).has_value();
    return splitter_.split(line);
  }

  /// Whether every quote between the outer two is doubled.
  static bool is_one_field(std::string_view cell) {
    std::size_t at = cell.find('"', 1);
    while (at != kNowhere && cell.substr(at, 2) == "\"\"") at = cell.find('"', at + 2);
    return at == cell.size() - 1;
  }

  ListSplitter splitter_;
  ListSplitter whole_line_{'\n'};
  bool lists_;
  bool in_brackets_ = false;
};

}  // namespace

std::optional<std::string_view> within_brackets(std::string_view text) {
  constexpr std::array<std::string_view, 5> kCalls{"c(", "list(", "set(", "frozenset(", "array("};
  text = trim(text);
  const std::size_t kind = text.size() < 2 ? kNowhere : std::string_view(")]}").find(text.back());
  if (kind == kNowhere) return std::nullopt;
  const auto* const call =
      std::ranges::find_if(kCalls, [&](std::string_view name) { return text.starts_with(name); });
  if (call != kCalls.end()) text.remove_prefix(call->size() - 1);
  if (text[0] != "([{"[kind]) return std::nullopt;
  const std::string_view inner = trim(text.substr(1, text.size() - 2));
  // The brackets at the ends of "(new) tea, jam (large)" are no pair.
  std::size_t depth = 1;
  for (std::size_t at = 0; at < inner.size() && !is_quote(inner[0]); ++at) {
    if (inner[at] == text[0]) ++depth;
    if (inner[at] == text.back() && --depth == 0) return std::nullopt;
  }
  const bool holds_list =
      call != kCalls.end() && (inner.starts_with('[') || inner.starts_with('{'));
  return holds_list ? within_brackets(inner).value_or(inner) : inner;
}

std::span<const std::string_view> ListSplitter::split(std::string_view list) {
  const std::optional<std::string_view> inner = within_brackets(list);
  return cut(inner.value_or(list), inner.has_value());
}

std::string_view ListSplitter::skip_spaces(std::string_view text) const {
  while (!text.empty() && is_space(text[0]) && (text[0] != separator_ || separator_ == ' '))
    text.remove_prefix(1);
  return text;
}

std::span<const std::string_view> ListSplitter::cut(std::string_view rest, bool in_brackets) {
  members_.clear();
  // Once a kind of quote finds no end it is text, which keeps the work linear.
  std::string unclosed;
  for (bool more = true; more;) {
    rest = skip_spaces(rest);
    if (rest.empty() && separator_ == ' ') break;
    std::size_t quoted = 0;
    if (!rest.empty() && is_quote(rest[0]) && unclosed.find(rest[0]) == kNowhere) {
      quoted = closing_quote(rest, in_brackets) + 1;
      if (quoted == 0) unclosed += rest[0];
    }
    const std::size_t end =
        separator_ == ' ' ? rest.find_first_of(" \t\n", quoted) : rest.find(separator_, quoted);
    const std::string_view member =
        trim(quoted != 0 ? unquote(rest.substr(0, quoted), in_brackets) : rest.substr(0, end));
    members_.push_back(in_brackets && quoted == 0 && is_null_word(member) ? "" : member);
    more = end != kNowhere;
    if (more) rest.remove_prefix(end + 1);
  }
  return members_;
}

/// A quote closes only where the member ends, so 'baker's yeast' is one member.
std::size_t ListSplitter::closing_quote(std::string_view rest, bool in_brackets) const {
  for (std::size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == rest[0]) {
      const std::string_view after = skip_spaces(rest.substr(at + 1));
      if (after.empty() || (separator_ == ' ' ? is_space(rest[at + 1]) : after[0] == separator_))
        return at;
      if (rest[at + 1] == rest[0]) ++at;
    } else if (rest[at] == '\\' && in_brackets) {
      ++at;
    }
  }
  return kNowhere;
}

std::string_view ListSplitter::unquote(std::string_view quoted, bool in_brackets) {
  const char mark = quoted[0];
  std::string_view rest = quoted.substr(1, quoted.size() - 2);
  if (rest.find(mark) == kNowhere && (!in_brackets || rest.find('\\') == kNowhere)) return rest;
  std::string& text = unescaped_.emplace_back();
  while (!rest.empty()) {
    const bool backslash = in_brackets && rest[0] == '\\';
    if (backslash && take_json_escape(rest, text)) continue;
    if (rest.size() > 1 && rest[1] == mark && (backslash || rest[0] == mark)) rest.remove_prefix(1);
    text += rest[0];
    rest.remove_prefix(1);
  }
  return text;
}

std::optional<char> find_list_separator(std::span<const std::string_view> cells,
                                        bool whole_baskets) {
  constexpr std::size_t kEnoughCells = 8;
  const auto bracketed = static_cast<std::size_t>(std::ranges::count_if(
      cells, [](std::string_view cell) { return within_brackets(cell).has_value(); }));
  std::optional<char> best;
  std::size_t most_lists = 0;
  for (const char separator : std::string_view("|;,/+& ")) {
    // The later ones are common within labels, so they count only where no earlier one does.
    const bool plain = separator == '|' || separator == ';' || separator == ',';
    if (!plain && best) break;
    const Cutting cutting = try_cutting(cells, separator);
    const bool recur = cutting.members >= 2 * cutting.distinct && cells.size() >= kEnoughCells &&
                       cutting.order_varies && cutting.sizes_vary;
    const bool repeats = plain && cutting.members > cutting.distinct;
    const bool lists = bracketed * 5 > cells.size() * 4 ||
                       (whole_baskets ? cutting.lists * 5 >= cells.size() && (recur || repeats)
                                      : cutting.lists * 2 >= cells.size() && recur && plain);
    if (lists && cutting.lists > most_lists) {
      most_lists = cutting.lists;
      best = separator;
    }
  }
  return best;
}

CodedColumn split_cells(const CodedColumn& column, char separator, Context& context) {
  constexpr std::size_t kCellsPerCheck = 1024;
  ListSplitter splitter(separator);
  LabelSet labels;
  ItemLists members;
  context.require_memory(column.values.text_size(), "the lists");
  for (std::size_t code = 0; code < column.values.size(); ++code) {
    if (code % kCellsPerCheck == 0) context.checkpoint();
    for (const std::string_view member : splitter.split(column.values[code])) {
      if (!member.empty()) members.items.push_back(labels.add(member));
    }
    members.offsets.push_back(members.items.size());
    splitter.forget();
  }
  CodedColumn lists{labels.release()};
  lists.offsets.reserve(column.codes.size() + 1);
  lists.offsets.push_back(0);
  for (const Code code : column.codes)
    lists.offsets.push_back(lists.offsets.back() + (code == kNoValue ? 0 : members[code].size()));
  context.require_memory(lists.offsets.back() * sizeof(Code), "the lists");
  lists.codes.reserve(lists.offsets.back());
  for (const Code code : column.codes) {
    if (code != kNoValue)
      lists.codes.insert(lists.codes.end(), members[code].begin(), members[code].end());
  }
  if (!column.offsets.empty()) {
    Buffer<std::uint64_t> offsets = column.offsets;
    for (std::uint64_t& offset : offsets) offset = lists.offsets[offset];
    lists.offsets = std::move(offsets);
  }
  type_as_file(lists.values, lists.codes);
  return lists;
}

std::unique_ptr<RowSplitter> split_list_lines(char separator) {
  return std::make_unique<LineSplitter>(separator, true);
}

std::unique_ptr<RowSplitter> split_single_quoted(char separator) {
  return std::make_unique<LineSplitter>(separator, false);
}

}  // namespace tallyset::reading
