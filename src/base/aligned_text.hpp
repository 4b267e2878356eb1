#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_buffer.hpp"

namespace tallyset {

enum class Align { kLeft, kRight };

using TableRow = std::vector<std::string>;

/// Lines up printable cells in columns.
class TableLayout {
 public:
  explicit TableLayout(std::vector<Align> aligns);

  /// Widens the columns for `row`, up to a bound: a longer cell pushes on the rest of its own row.
  void fit(const TableRow& row);

  /// Appends a line whose cells `cell(column)` gives in turn. Each need last only until the next.
  template <typename Cell>
  void append_line(TextBuffer& out, const Cell& cell) const {
    std::size_t spaces = 0;
    for (std::size_t column = 0; column < widths_.size(); ++column) {
      spaces = append_cell(out, column, cell(column), spaces);
    }
    out.append("\n");
  }
  void append_row(TextBuffer& out, const TableRow& row) const;

 private:
  /// Spaces wait for the next text, so that no line ends in them. Returns those that then wait.
  std::size_t append_cell(TextBuffer& out, std::size_t column, std::string_view cell,
                          std::size_t spaces) const;

  std::vector<Align> aligns_;
  std::vector<std::size_t> widths_;
};

/// A whole small table. Its first row is usually the heading.
std::string table_text(const std::vector<TableRow>& rows, std::vector<Align> aligns);

}  // namespace tallyset
