#include "read/column_signs.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.hpp"

namespace tallyset::reading {

std::vector<std::string_view> distinct_values(SampleRows rows, std::size_t column) {
  std::set<std::string_view> values;
  for (const SampleRow& row : rows) values.insert(row.cell(column));
  values.erase("");
  return {values.begin(), values.end()};
}

bool is_key(SampleRows rows, std::size_t column) {
  return distinct_values(rows, column).size() == rows.size();
}

std::optional<std::size_t> size_column(SampleRows rows) {
  for (std::size_t column = 0; column < 3 && rows.size() >= kFewRows; ++column) {
    const auto counts_rest = [&](const SampleRow& row) {
      const std::optional<std::int64_t> size = plain_integer(row.cell(column));
      return size && std::cmp_equal(*size, row.filled - column - 1);
    };
    if (std::ranges::all_of(rows, counts_rest) && distinct_values(rows, column).size() > 1)
      return column;
  }
  return std::nullopt;
}

bool counts_rows(SampleRows rows) {
  const auto breaks = [](const SampleRow& above, const SampleRow& row) {
    const std::optional<std::int64_t> last = plain_integer(above.cell(0));
    const std::optional<std::int64_t> next = plain_integer(row.cell(0));
    return !last || !next || *next <= *last || *next - 1 != *last;
  };
  return rows.size() >= kFewRows && std::ranges::adjacent_find(rows, breaks) == rows.end();
}

Sharing find_sharing(SampleRows rows) {
  std::map<std::string_view, std::size_t> home;
  std::size_t width = 0;
  for (const SampleRow& row : rows) {
    width = std::max(width, row.extent);
    for (std::size_t column = 0; column < row.extent; ++column) {
      std::size_t& place = home.try_emplace(row.cells[column], column).first->second;
      if (place != column) place = kUnlimited;
    }
  }
  const std::size_t counting = size_column(rows).value_or(counts_rows(rows) ? 0 : kUnlimited) + 1;
  Sharing sharing;
  std::size_t cells = 0;
  std::size_t shared = 0;
  for (std::size_t column = 0; column < width; ++column) {
    std::size_t filled = 0;
    std::size_t roaming = 0;
    for (const SampleRow& row : rows) {
      if (row.cell(column).empty()) continue;
      ++filled;
      roaming += home[row.cells[column]] == kUnlimited ? 1 : 0;
    }
    if (column < counting || (filled == rows.size() && roaming == 0)) {
      sharing.apart.push_back(column);
    } else {
      cells += filled;
      shared += roaming;
    }
  }
  const auto other_size = [&](const SampleRow& row) { return row.filled != rows[0].filled; };
  sharing.like_baskets = shared * 4 > cells && std::ranges::any_of(rows, other_size);
  return sharing;
}

bool may_be_long(SampleRows rows, std::size_t width) {
  const std::vector<std::string_view> ids = distinct_values(rows, 0);
  if (rows.size() < 2 * kFewRows || ids.size() < 4 || ids.size() == rows.size()) return false;
  std::size_t runs = 0;
  bool rising = true;
  bool ids_roam = false;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const SampleRow& cells = rows[row];
    runs += row == 0 || cells.cell(0) != rows[row - 1].cell(0) ? 1 : 0;
    for (std::size_t column = 1; column < width; ++column) {
      rising &= plain_integer(cells.cell(column - 1)) < plain_integer(cells.cell(column));
      ids_roam |= std::ranges::binary_search(ids, cells.cell(column));
    }
  }
  // Sorted baskets have runs in their first column too, but rise, and share it with the others.
  if (runs == ids.size()) return !(rising && ids_roam);
  const std::size_t items = distinct_values(rows, 1).size();
  return rows.size() >= 4 * kFewRows && !(rising && ids_roam) &&
         (ids.size() >= 2 * items || (width == 2 && (items >= 2 * ids.size() || !ids_roam)));
}

}  // namespace tallyset::reading
