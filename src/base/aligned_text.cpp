#include "base/aligned_text.hpp"

#include <algorithm>
#include <utility>

#include "base/printable.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kWidestColumn = 64;
constexpr std::size_t kColumnGap = 2;

}  // namespace

TableLayout::TableLayout(std::vector<Align> aligns)
    : aligns_(std::move(aligns)), widths_(aligns_.size()) {}

void TableLayout::fit(const TableRow& row) {
  for (std::size_t column = 0; column < row.size(); ++column) {
    widths_[column] = std::clamp(display_width(row[column]), widths_[column], kWidestColumn);
  }
}

void TableLayout::append_line(std::string& out, const TableRow& row) const {
  // Spaces wait for the next text, so that no line ends in them.
  std::size_t spaces = 0;
  for (std::size_t column = 0; column < row.size(); ++column) {
    const std::string& cell = row[column];
    const std::size_t padding = widths_[column] - std::min(widths_[column], display_width(cell));
    if (aligns_[column] == Align::kRight) spaces += padding;
    if (!cell.empty()) out.append(std::exchange(spaces, 0), ' ').append(cell);
    spaces += kColumnGap + (aligns_[column] == Align::kLeft ? padding : 0);
  }
  out += '\n';
}

std::string table_text(const std::vector<TableRow>& rows, std::vector<Align> aligns) {
  TableLayout layout(std::move(aligns));
  for (const TableRow& row : rows) layout.fit(row);
  std::string text;
  for (const TableRow& row : rows) layout.append_line(text, row);
  return text;
}

}  // namespace tallyset
