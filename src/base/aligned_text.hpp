#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace tallyset {

enum class Align { kLeft, kRight };

using TableRow = std::vector<std::string>;

/// Lines up printable cells in columns.
class TableLayout {
 public:
  explicit TableLayout(std::vector<Align> aligns);

  /// Widens the columns for `row`, up to a bound: a longer cell pushes on the rest of its own row.
  void fit(const TableRow& row);
  void append_line(std::string& out, const TableRow& row) const;

 private:
  std::vector<Align> aligns_;
  std::vector<std::size_t> widths_;
};

/// A whole small table. Its first row is usually the heading.
std::string table_text(const std::vector<TableRow>& rows, std::vector<Align> aligns);

}  // namespace tallyset
