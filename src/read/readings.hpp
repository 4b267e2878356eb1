#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "read/columns.hpp"
#include "read/menu.hpp"
#include "read/sample.hpp"

/// The signs that data is in doubt, and the readings to offer for it. A wrong guess here costs
/// little, since a reading is tried before it is shown.
namespace tallyset::reading {

/// The first rows of a table.
struct TableSample {
  std::string subject;
  /// With the header, if there is one.
  SampleRows rows;
  bool has_header = true;
  /// The lines up to and including the header. 0 for a table in memory.
  std::size_t header_lines = 0;
  /// What it takes besides to read the rows as columns.
  std::vector<OptionUse> needed;

  [[nodiscard]] SampleRows body() const { return rows.subspan(has_header ? 1 : 0); }
};

/// Throws the Doubt for rows of one width.
[[noreturn]] void doubt_layout(const TableSample& table, const ReadOptions& options);

/// Throws a Doubt if each of these baskets begins with an id or with its size.
void check_for_leading_numbers(const TableSample& table);

/// Throws a Doubt if rows of integers may be ids and items, as the IBM Quest generator writes them.
void check_for_id_columns(const TableSample& table);

/// Throws a Doubt if a one-hot column of `rows` rows, with these distinct values, holds ids. Any
/// number above 0 is present, so they would otherwise become an item of every basket.
void check_for_row_ids(const std::string& subject, const std::string& name, bool is_first,
                       std::span<const std::string_view> values, std::size_t rows);
/// The same for the `columns` of a sample.
void check_for_row_ids(const TableSample& table, std::span<const std::size_t> columns, Names names);

/// Throws a Doubt if the distinct `cells` of the only column that gives items, with no ids to join
/// the rows, look like lists.
void check_for_list_column(const std::string& subject, const std::string& name,
                           std::span<const std::string_view> cells);

/// Whether each row has an id of its own.
inline bool is_unique(const CodedColumn& ids) { return ids.values.size() >= ids.codes.size(); }

/// Throws a Doubt if the item cells of the long layout look like lists. With `single`, each
/// basket has one row.
void check_for_lists(const std::string& subject, const std::string& name, const CodedColumn& items,
                     bool single, const ReadOptions& options);

}  // namespace tallyset::reading
