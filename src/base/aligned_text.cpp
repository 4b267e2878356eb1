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

void TableLayout::append_row(TextBuffer& out, const TableRow& row) const {
  append_line(out, [&](std::size_t column) {
    return column < row.size() ? std::string_view(row[column]) : std::string_view();
  });
}

std::size_t TableLayout::append_cell(TextBuffer& out, std::size_t column, std::string_view cell,
                                     std::size_t spaces) const {
  const bool is_left = aligns_[column] == Align::kLeft;
  const std::size_t width = widths_[column];
  const std::size_t padding =
      is_left && column + 1 == widths_.size() ? 0 : width - std::min(width, display_width(cell));
  if (cell.empty()) return spaces + padding + kColumnGap;
  if (!is_left) spaces += padding;
  char* const start = out.room(spaces + cell.size());
  out.extend_to(std::ranges::copy(cell, std::fill_n(start, spaces, ' ')).out);
  return kColumnGap + (is_left ? padding : 0);
}

std::string table_text(const std::vector<TableRow>& rows, std::vector<Align> aligns) {
  TableLayout layout(std::move(aligns));
  for (const TableRow& row : rows) layout.fit(row);
  TextBuffer text;
  for (const TableRow& row : rows) layout.append_row(text, row);
  return std::string(text.view());
}

}  // namespace tallyset
