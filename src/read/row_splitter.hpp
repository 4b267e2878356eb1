#pragma once

#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "tallyset/isa.hpp"

namespace tallyset::reading {

/// Cuts the text of Lines into rows of cells. Bad syntax is a DataError at `position`.
class RowSplitter {
 public:
  virtual ~RowSplitter() = default;

  virtual void start(std::string_view text) {
    unescaped_.clear();
    row_ = next_ = text.data();
    end_ = text.data() + text.size();
  }

  /// Moves to the next row. Gives false at the end of the text, or when that ends within quotes.
  bool next() {
    row_ = next_;
    width_ = 0;
    spans_lines_ = false;
    return next_ != end_ && split_row();
  }

  /// Unquoted but not trimmed. The list lasts until the next row, and its text until the next
  /// start.
  [[nodiscard]] std::span<const std::string_view> cells() const { return {cells_.data(), width_}; }
  /// Whether the row is a blank line, as opposed to a record that has no items.
  [[nodiscard]] virtual bool blank() const = 0;
  /// Whether the row is no part of the data at all.
  [[nodiscard]] virtual bool comment() const { return false; }
  /// Whether a quoted cell holds a line break.
  [[nodiscard]] bool spans_lines() const { return spans_lines_; }

  /// Where the row starts. After the last, where the text that was not split starts.
  [[nodiscard]] const char* position() const { return row_; }
  [[nodiscard]] const char* row_end() const { return next_; }

 protected:
  /// Adds the cells of the row at `position`, and calls end_row unless it gives false.
  virtual bool split_row() = 0;

  void add_cell(std::string_view cell) {
    if (width_ == cells_.size()) cells_.resize(2 * width_ + 16);
    cells_[width_++] = cell;
  }
  void end_row(const char* next) { next_ = next; }
  void note_line_break() { spans_lines_ = true; }

  /// Ends the row at its line feed, and gives it trimmed.
  std::string_view take_line();

  /// Room for a cell that differs from its text.
  std::string& new_text() { return unescaped_.emplace_back(); }
  [[nodiscard]] const char* text_end() const { return end_; }

 private:
  const char* row_ = nullptr;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  std::vector<std::string_view> cells_;
  std::size_t width_ = 0;
  bool spans_lines_ = false;
  std::deque<std::string> unescaped_;
};

/// Which lines are comments, whose one cell is the whole line.
enum class Comments { kNone, kHash, kSpmf };

/// How a delimited file is written.
struct Dialect {
  /// A space stands for any run of spaces and tabs, and kOneColumn for no separator at all.
  char separator = ' ';
  Comments comments = Comments::kNone;
  bool single_quotes = false;
};

/// No text holds this byte.
inline constexpr char kOneColumn = '\0';

/// CSV as in RFC 4180, with any separator. A quote is special only at the start of a field, where
/// spaces may precede it.
std::unique_ptr<RowSplitter> split_delimited(const Dialect& dialect, Isa isa);

/// Fields in single or double quotes, which hold no line breaks.
std::unique_ptr<RowSplitter> split_single_quoted(char separator);

/// Each line is a list, as ListSplitter reads it.
std::unique_ptr<RowSplitter> split_list_lines(char separator);

/// SPMF's `1 2:15:10 5`. The cells are the items and then as many values.
std::unique_ptr<RowSplitter> split_utility_lines();
bool is_utility_line(std::string_view line);

/// "# note" is a comment, and "#note" may be an item.
inline bool is_hash_comment(std::string_view line) {
  return line.starts_with('#') && (line.size() == 1 || line[1] == '#' || is_space(line[1]));
}

inline bool is_spmf_comment(std::string_view line) {
  return line.starts_with('#') || line.starts_with('%') || line.starts_with('@');
}

/// A JSON array of strings and numbers in each line. A null gives no cell.
std::unique_ptr<RowSplitter> split_json_lines();

/// Moves the escape at the start of `rest` to `text`. Gives false, having done nothing, if it is
/// not one of JSON's.
bool take_json_escape(std::string_view& rest, std::string& text);

}  // namespace tallyset::reading
