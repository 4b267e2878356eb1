#pragma once

#include <span>
#include <vector>

#include "read/rows.hpp"

/// From rows to baskets, the same for files and for tables in memory.
namespace tallyset::reading {

/// Baskets of codes, which may repeat or be kNoValue, as make_dataset takes them.
struct CodedBaskets {
  Labels labels;
  Baskets baskets;
};

/// Which basket each row belongs to. Baskets are numbered in the order of their first rows.
struct Grouping {
  std::size_t basket_count = 0;
  /// For each row, kNoValue if its id is blank. Both are empty when each row is a basket.
  Buffer<Code> baskets;
  Buffer<std::uint64_t> first_rows;
  /// The rows of each basket follow one another, and every row has a basket.
  bool in_runs = true;

  [[nodiscard]] Code basket_of(std::size_t row) const {
    return baskets.empty() ? static_cast<Code>(row) : baskets[row];
  }
};

/// Groups the rows that agree in all their ids, which it takes. A row with a blank id is left out,
/// with a warning. With keep_ids, it fills in `result.ids`.
Grouping group_rows(Rows& rows, const ReadOptions& options, ReadResult& result, Context& context);

/// Joins the lists of each basket's rows. `lists` has no offsets when each row has one entry.
Baskets join_rows(const Grouping& grouping, Baskets lists, Context& context);

/// Turns `rows.table` into items `column=value`, with many-valued numbers in ranges, and gives the
/// column of each label, counting from 1. A row counts towards the ranges as much as `weights`
/// says, unless that is empty.
std::vector<std::uint32_t> cross_columns(Rows& rows, std::span<const Count> weights,
                                         const ReadOptions& options, ReadReport& report,
                                         Context& context);

/// A list for each row, of code_of[c][code] for the code that each column c has there.
CodedColumn join_cells(Labels labels, std::span<const Buffer<Code>> columns,
                       std::span<const Buffer<Code>> code_of, std::size_t rows, Context& context);

/// Does all that the options ask for with the rows, and completes `result`.
void assemble(Rows rows, const Roles& roles, const ReadOptions& options, ReadResult& result,
              Context& context);

/// Whether `assemble` would do no more with finished baskets than warn_of_similar_labels does.
bool takes_baskets_as_read(const ReadOptions& options);

/// Warns of labels that differ only in letter case or merely look alike.
void warn_of_similar_labels(const Dictionary& dictionary, ReadReport& report, Context& context);

/// Notes how many rows these conditions left out, if there are any conditions.
void note_filtered(std::uint64_t rows, std::span<const Filter> filters, ReadReport& report);

}  // namespace tallyset::reading
