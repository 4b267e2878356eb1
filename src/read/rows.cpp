#include "read/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace tallyset::reading {

void RowPlaces::add_file(std::string name, std::uint64_t first_row, std::vector<LineMark> marks) {
  if (!marks.empty()) files_.push_back({std::move(name), first_row, std::move(marks)});
}

std::string RowPlaces::describe(std::uint64_t row, std::string_view table) const {
  if (files_.empty()) return fmt::format("{}, row {}", table, row);
  const File& file = *std::prev(std::ranges::upper_bound(files_, row, {}, &File::first_row));
  row -= file.first_row;
  const LineMark& mark = *std::prev(std::ranges::upper_bound(file.marks, row, {}, &LineMark::row));
  return fmt::format("{}, line {}", file.name, mark.line + (row - mark.row));
}

Buffer<Count> count_values(const CodedColumn& column, std::span<const Count> weights) {
  Buffer<Count> counts;
  counts.resize(column.values.size(), 0);
  for (std::size_t row = 0; row < column.codes.size(); ++row) {
    const Code code = column.codes[row];
    if (code != kNoValue) counts[code] += weights.empty() ? 1 : weights[row];
  }
  return counts;
}

std::vector<std::string_view> held_values(const CodedColumn& column) {
  const Buffer<Count> counts = count_values(column);
  std::vector<std::string_view> values;
  for (std::size_t code = 0; code < counts.size(); ++code) {
    if (counts[code] != 0) values.push_back(trim(column.values[code]));
  }
  return values;
}

CodedColumn take_rows(CodedColumn column, const RowList& rows) {
  CodedColumn taken{std::move(column.values)};
  if (!column.offsets.empty()) taken.offsets.push_back(0);
  for (const std::uint32_t row : rows) {
    if (column.offsets.empty()) {
      taken.codes.push_back(column.codes[row]);
      continue;
    }
    taken.codes.insert(taken.codes.end(), column.codes.data() + column.offsets[row],
                       column.codes.data() + column.offsets[row + 1]);
    taken.offsets.push_back(taken.codes.size());
  }
  return taken;
}

void keep_rows(Rows& rows, RowList kept) {
  for (IdColumn& id : rows.ids) id.cells = take_rows(std::move(id.cells), kept);
  for (CodedColumn& column : rows.extra) column = take_rows(std::move(column), kept);
  for (std::uint32_t& row : kept) row = rows.origin ? (*rows.origin)[row] : row;
  rows.count = kept.size();
  rows.origin = std::move(kept);
}

CodedColumn checked_column(const InputTable& table, std::size_t position) {
  CodedColumn column = table.column(position);
  const bool list = !column.offsets.empty();
  const auto known = [&](Code code) { return code < column.values.size() || code == kNoValue; };
  if ((list ? column.offsets.size() - 1 : column.codes.size()) != table.row_count() ||
      (list && (column.offsets[0] != 0 || column.offsets.back() != column.codes.size() ||
                !std::ranges::is_sorted(column.offsets))) ||
      !std::ranges::all_of(column.codes, known)) {
    throw DataError("the column " + quote(table.names()[position]) +
                    " has the wrong length or a code without a value");
  }
  return column;
}

void require_columns(std::size_t columns, Context& context) {
  constexpr std::size_t kBytesPerColumn = 1536;
  context.require_memory(columns * kBytesPerColumn, "the columns");
}

}  // namespace tallyset::reading
