#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tallyset/read.hpp"

/// Lists within a cell or a line: `a|b`, `['a', 'b']`, `{a,b}` or `c("a", "b")`.
namespace tallyset::reading {

class ListSplitter {
 public:
  /// A space stands for any run of white space.
  explicit ListSplitter(char separator) : separator_(separator) {}

  /// The members of a list, trimmed, without its brackets and their quotes. Some may be blank. The
  /// span lasts until the next call, and its text until `forget`.
  std::span<const std::string_view> split(std::string_view list);
  /// The same for a row of fields, whose brackets are text.
  std::span<const std::string_view> split_fields(std::string_view row) { return cut(row, false); }

  void forget() { unescaped_.clear(); }

 private:
  std::span<const std::string_view> cut(std::string_view rest, bool in_brackets);
  [[nodiscard]] std::size_t closing_quote(std::string_view rest, bool in_brackets) const;
  std::string_view unquote(std::string_view quoted, bool in_brackets);
  [[nodiscard]] std::string_view skip_spaces(std::string_view text) const;

  char separator_;
  std::vector<std::string_view> members_;
  std::deque<std::string> unescaped_;
};

/// What the brackets around all of `text` hold, if it has any.
std::optional<std::string_view> within_brackets(std::string_view text);

/// The character that cuts these distinct cells into members, if they look like lists. Less is
/// asked of cells that are each `whole_baskets`, since those would otherwise hold one item.
std::optional<char> find_list_separator(std::span<const std::string_view> cells,
                                        bool whole_baskets);

/// The column with each cell as a list. One that already holds lists has their members cut.
CodedColumn split_cells(const CodedColumn& column, char separator, Context& context);

}  // namespace tallyset::reading
