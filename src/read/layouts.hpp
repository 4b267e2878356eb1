#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tallyset/read.hpp"

/// From columns to baskets, the same for files and for tables in memory.
namespace tallyset::reading {

/// Baskets of codes, which may repeat or be kNoValue, as make_dataset takes them.
struct CodedBaskets {
  Labels labels;
  ItemLists baskets;
};

/// Throws LimitError unless that many coded columns fit. However few its values, each takes a
/// handful of allocations, which are too small to be checked one by one.
inline void require_columns(std::size_t columns, Context& context) {
  constexpr std::size_t kBytesPerColumn = 1536;
  context.require_memory(columns * kBytesPerColumn, "the columns");
}

/// The number of rows that hold each value.
Buffer<Count> count_values(const CodedColumn& column);

/// Joins the items of the rows that agree in all `ids`. A row with a blank id is left out, with a
/// warning; one with a blank item still makes its basket. Fills in `result.ids` and `result.rows`
/// if the options ask for them.
CodedBaskets group_rows(std::vector<IdColumn> ids, IdColumn items, const ReadOptions& options,
                        ReadResult& result, Context& context);

struct TableColumn {
  std::string name;
  CodedColumn cells;
  /// Its values are categories even if they are numbers.
  bool nominal = false;
};

/// A basket of `column=value` items for each row, with many-valued numbers in ranges.
CodedBaskets cross_columns(std::vector<TableColumn> columns, std::size_t rows,
                           const ReadOptions& options, ReadReport& report, Context& context);

/// A basket for each row, of code_of[c][code] for the code that each column c has there.
ItemLists join_cells(std::span<const Buffer<Code>> columns, std::span<const Buffer<Code>> code_of,
                     std::size_t rows, Context& context);

/// Applies ignore_case or warns of labels that differ in case, and stores the data in `result`.
void finish_reading(Dictionary dictionary, ItemLists baskets, const ReadOptions& options,
                    ReadResult& result, Context& context);
void finish_reading(CodedBaskets coded, const ReadOptions& options, ReadResult& result,
                    Context& context);

/// Notes how many rows the conditions left out, if there are any conditions.
void note_filtered(std::uint64_t rows, const ReadOptions& options, ReadReport& report);

}  // namespace tallyset::reading
