#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/runs.hpp"
#include "base/text.hpp"
#include "read/columns.hpp"
#include "tallyset/error.hpp"
#include "tallyset/read.hpp"

/// Files and tables in memory both become Rows, from which one path leads to the baskets.
namespace tallyset::reading {

/// Rising positions of rows.
using RowList = Buffer<std::uint32_t>;

/// From `row` up to the next mark, each row takes one line.
struct LineMark {
  std::uint64_t row;
  std::uint64_t line;
};

/// Says where rows came from, for messages.
class RowPlaces {
 public:
  /// The marks count the file's rows from 0.
  void add_file(std::string name, std::uint64_t first_row, std::vector<LineMark> marks);
  /// "orders.csv, line 7". Without files it is a row of `table`, counting from 0.
  [[nodiscard]] std::string describe(std::uint64_t row, std::string_view table) const;

 private:
  struct File {
    std::string name;
    std::uint64_t first_row;
    std::vector<LineMark> marks;
  };

  std::vector<File> files_;
};

/// A table with a row for each product.
struct Lookup {
  std::string subject;
  std::vector<std::string> names;
  std::vector<CodedColumn> columns;
  RowPlaces places;
};

struct TableColumn {
  std::string name;
  CodedColumn cells;
  /// Its values are categories even if they are numbers.
  bool nominal = false;
};

struct Rows {
  std::size_t count = 0;
  /// Without any, each row is a basket.
  std::vector<IdColumn> ids;
  /// An item in each row, or a list. Its name is empty unless it is one column of the source.
  IdColumn items;
  /// What each of `items.cells.codes` is worth, where the file itself says so.
  Buffer<double> values;
  /// In the table layout, the columns that are still to become `items`.
  std::vector<TableColumn> table;
  /// The columns of ColumnPlan::extra.
  std::vector<CodedColumn> extra;
  /// The labels are integers if all of them read as such, as for a file.
  bool infer_label_type = false;

  /// Each row's position in the source, or nothing while no row has been left out.
  std::optional<RowList> origin;
  RowPlaces places;

  const Lookup* lookup = nullptr;
  /// For each item's code, its row in the lookup or kNoValue.
  Buffer<Code> lookup_rows;

  /// The row's positions in `items.cells.codes`.
  [[nodiscard]] Run entries(std::size_t row) const {
    const Buffer<std::uint64_t>& offsets = items.cells.offsets;
    return offsets.empty() ? Run{row, row + 1}
                           : Run{static_cast<std::size_t>(offsets[row]),
                                 static_cast<std::size_t>(offsets[row + 1])};
  }
  [[nodiscard]] const CodedColumn& column(const Field& field) const {
    return field.in_lookup ? lookup->columns[field.position] : extra[field.position];
  }
  [[nodiscard]] std::string place(std::size_t row) const {
    return places.describe(origin ? (*origin)[row] : row, "the table");
  }
};

/// Gives what a field's cells mean. It reads each distinct value once, when a row first needs it.
template <typename Meaning>
class FieldReader {
 public:
  /// `read` takes trimmed text. A DataError from it gets the place of the cell.
  FieldReader(const Rows& rows, const Field& field, std::function<Meaning(std::string_view)> read)
      : rows_(&rows),
        column_(&rows.column(field)),
        in_lookup_(field.in_lookup),
        read_(std::move(read)),
        known_(column_->values.size() + 1) {}

  /// For the item of that code in that row. A field of the lookup is blank for an item that it
  /// lacks, and for kNoValue.
  Meaning operator()(std::size_t row, Code item) {
    if (in_lookup_) row = item == kNoValue ? kNoValue : rows_->lookup_rows[item];
    const Code code = row == kNoValue ? kNoValue : column_->codes[row];
    // A blank wraps to the first slot.
    std::optional<Meaning>& meaning = known_[static_cast<Code>(code + 1)];
    if (!meaning) meaning = read_cell(code, row);
    return *meaning;
  }

 private:
  [[nodiscard]] Meaning read_cell(Code code, std::size_t row) const {
    try {
      return read_(code == kNoValue ? "" : trim(column_->values[code]));
    } catch (const DataError& error) {
      const Lookup* const lookup = rows_->lookup;
      throw DataError(compose(
          "{}: {}", in_lookup_ ? lookup->places.describe(row, lookup->subject) : rows_->place(row),
          error.message()));
    }
  }

  const Rows* rows_;
  const CodedColumn* column_;
  bool in_lookup_;
  std::function<Meaning(std::string_view)> read_;
  std::vector<std::optional<Meaning>> known_;
};

/// The number of rows that hold each value, or with `weights` the sum of theirs.
Buffer<Count> count_values(const CodedColumn& column, std::span<const Count> weights = {});

/// The values that some row holds.
std::vector<std::string_view> held_values(const CodedColumn& column);

CodedColumn take_rows(CodedColumn column, const RowList& rows);

/// Leaves these rows in the ids and the extra columns. The items are for the caller to follow suit.
void keep_rows(Rows& rows, RowList kept);

/// The table's column. Throws DataError if it breaks the contract of CodedColumn.
CodedColumn checked_column(const InputTable& table, std::size_t position);

/// Throws LimitError unless that many coded columns fit. However few its values, each takes a
/// handful of allocations, which are too small to be checked one by one.
void require_columns(std::size_t columns, Context& context);

}  // namespace tallyset::reading
