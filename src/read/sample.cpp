#include "read/sample.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <unordered_set>

#include "base/text.hpp"
#include "read/row_splitter.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

constexpr std::size_t kFewestRows = 16;
constexpr std::size_t kMostRows = 1000;
constexpr std::size_t kMostTitleRows = 50;

/// Whether the row names all `columns`, or all but a first one of row numbers.
bool spans_table(const SampleRow& row, std::size_t columns) {
  return row.filled + (row.cells[0].empty() ? 1 : 0) >= columns;
}

}  // namespace

Sample::Sample(TextFile& file, Cursor from, const Dialect& dialect, std::size_t bytes) {
  for (std::size_t size = bytes; size <= kLargestSample; size *= 2) {
    if (!split(file, file.read_lines(from, size, buffer_), from, dialect)) break;
  }
}

bool Sample::split(TextFile& file, const Lines& lines, Cursor from, const Dialect& dialect) {
  rows_.clear();
  error_ = {};
  const auto splitter = split_delimited(dialect, file.context().isa());
  splitter->start(lines.text);
  Cursor cursor = from;
  try {
    for (bool after_blank = false; rows_.size() < kMostRows && splitter->next();) {
      const std::string_view text(splitter->position(), splitter->row_end());
      SampleRow row{.start = cursor, .after_blank = after_blank};
      row.end = cursor = {std::min(lines.end, cursor.offset + text.size()),
                          cursor.line + static_cast<std::size_t>(std::ranges::count(text, '\n'))};
      if (splitter->comment()) continue;
      after_blank = splitter->blank();
      if (after_blank) continue;
      file.context().require_memory(splitter->cells().size_bytes(), "the first rows");
      row.cells.reserve(splitter->cells().size());
      for (std::string_view cell : splitter->cells()) {
        const bool in_text = std::less_equal()(text.data(), cell.data()) &&
                             std::less()(cell.data(), splitter->row_end());
        row.add(trim(in_text ? cell : std::string_view(unescaped_.emplace_back(cell))));
      }
      rows_.push_back(std::move(row));
    }
  } catch (const DataError& error) {
    error_ = file.at_line(cursor.line, error.message());
    return false;
  }
  const bool whole = file.ends_at(lines.end);
  if (rows_.size() < (whole ? kMostRows : kFewestRows) && cursor.offset != lines.end) {
    error_ = file.open_quote_message(cursor.line, whole ? 0 : lines.text.size());
  }
  return !whole && rows_.size() < kFewestRows;
}

void Sample::check() const {
  if (!error_.empty()) throw DataError(error_);
}

std::string Sample::drop_padding() {
  const std::size_t width = usual_width(rows_);
  for (const std::string_view word : {"NA", "NaN", "nan", "None", "NULL", "null", "<NA>"}) {
    std::size_t padded = 0;
    std::size_t repeating = 0;
    std::size_t misfits = 0;
    bool only_trails = true;
    for (const SampleRow& row : rows_) {
      const auto first = std::ranges::find(row.cells, word);
      const auto marks = std::count(first, row.cells.end(), word);
      padded += marks != 0 ? 1 : 0;
      repeating += marks > 1 ? 1 : 0;
      only_trails &= marks == 0 || (marks == row.cells.end() - first && row.cells.size() == width);
      misfits += row.cells.size() != width ? 1 : 0;
    }
    // No basket holds an item twice, so a repeat is good evidence even in a few rows.
    if (!only_trails || misfits > rows_.size() / 10 || padded < 2 ||
        (repeating == 0 && rows_.size() < kFewestRows))
      continue;
    for (SampleRow& row : rows_) {
      for (; row.extent != 0 && row.cells[row.extent - 1] == word; --row.filled)
        row.cells[--row.extent] = {};
    }
    std::erase_if(rows_, [](const SampleRow& row) { return row.filled == 0; });
    return std::string(word);
  }
  return "";
}

std::size_t usual_width(SampleRows rows) {
  std::map<std::size_t, std::size_t> rows_of_width;
  for (const SampleRow& row : rows) ++rows_of_width[row.cells.size()];
  std::pair<std::size_t, std::size_t> best;
  for (const auto& [width, count] : rows_of_width) best = std::max(best, {count, width});
  return best.second;
}

std::size_t first_table_row(SampleRows rows) {
  // The lower half is past the titles, even of a short table.
  const std::size_t width = usual_width(rows.subspan(rows.size() / 2));
  std::vector<std::size_t> extents;
  for (const SampleRow& row : rows) {
    if (row.cells.size() == width) extents.push_back(row.extent);
  }
  // A few rows may reach further, to a note beside the table.
  std::ranges::sort(extents);
  const std::size_t columns = extents[extents.size() * 3 / 4];
  const SampleRows top = rows.first(std::min(rows.size(), kMostTitleRows + 1));
  const auto full = std::ranges::find_if(top, [&](const SampleRow& row) {
    return spans_table(row, columns) &&
           (row.extent <= width || &row == &rows.back() || !(&row + 1)->after_blank);
  });
  if (full == top.end()) return 0;
  // A row that is nearly full, with no blank line between, is a header with gaps and not a title.
  auto first = full;
  while (first != top.begin() && !first->after_blank && (first - 1)->filled * 2 > columns) --first;
  return static_cast<std::size_t>(first - top.begin());
}

std::size_t recurring_values(SampleRows rows) {
  const auto same = [&](const SampleRow& row) { return row.cells == rows[0].cells; };
  const auto copies = static_cast<std::size_t>(std::ranges::count_if(rows.subspan(1), same));
  const bool repeated_header = copies * 4 < rows.size();
  std::unordered_set<std::string_view> unseen(rows[0].cells.begin(), rows[0].cells.end());
  unseen.erase("");
  std::size_t found = 0;
  for (const SampleRow& row : rows.subspan(1)) {
    if (unseen.empty()) break;
    if (repeated_header && same(row)) continue;
    for (const std::string_view cell : row.cells) found += unseen.erase(cell);
  }
  return found;
}

}  // namespace tallyset::reading
