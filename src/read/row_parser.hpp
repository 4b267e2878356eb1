#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "read/blocks.hpp"
#include "read/cell_coder.hpp"
#include "read/file_plan.hpp"
#include "read/row_splitter.hpp"

namespace tallyset::reading {

using Cells = std::span<const std::string_view>;

/// The rows of a file that are data and meet the conditions, with some of their columns.
struct ParsedColumns {
  std::vector<CodedColumn> columns;
  std::size_t rows = 0;
  SkippedRows skipped;
  /// If the plan asks for them.
  std::vector<LineMark> lines;
  /// When the conditions kept no row: which one is to blame, and its nearest values.
  Message no_match;
};

/// Splits a block into rows, and passes on those that are data and meet the conditions.
class RowParser : public BlockParser {
 public:
  /// It codes the cells of `columns` itself.
  RowParser(const TextFile& file, const FilePlan& plan, std::vector<std::size_t> columns);

  [[nodiscard]] const char* position() const final { return splitter_->position(); }

  /// Adds up what the workers' parsers, of which some are null, found for `width` columns.
  static ParsedColumns gather(std::span<Part> parts, std::span<RowParser* const> parsers,
                              std::size_t width, Context& context);

 protected:
  /// Calls add_row for each row.
  Part parse_rows(std::string_view text);
  /// Moves the position past text that was parsed in another way.
  void pass_over(std::string_view text) { splitter_->start(text.substr(text.size())); }

  /// In every layout but kBaskets, there is a cell for each column.
  virtual void add_row(Cells cells) = 0;

  [[nodiscard]] const FilePlan& plan() const { return plan_; }
  [[nodiscard]] const ReadOptions& options() const { return options_; }

 private:
  /// Says whether a row of a file with columns is data that meets the conditions.
  bool admit(Cells cells, SkippedRows& skipped);
  bool meets_conditions(Cells cells);
  /// Refuses a quoted field that seems to have swallowed rows.
  void check_line_breaks(Cells cells) const;
  bool has_right_width(Cells cells, SkippedRows& skipped) const;
  [[noreturn]] void refuse_width(Cells cells) const;

  const FilePlan& plan_;
  const ReadOptions& options_;
  std::unique_ptr<RowSplitter> splitter_;
  CellCoder coder_;
  /// What a blank line holds.
  std::vector<std::string_view> blanks_;
  /// The columns after the first that have no name, and so may hold nothing.
  std::vector<std::size_t> unnamed_;
  /// The most conditions that a row has met in turn, and the values that failed the next one.
  std::size_t most_met_ = 0;
  LabelSet misses_;
};

/// A parser for each worker, which is null for one that parsed nothing.
template <typename Parser>
using Parsers = std::vector<std::unique_ptr<Parser>>;

/// Parses the file's rows, and puts the `width` columns that the parsers coded into `result`.
template <typename Parser>
std::vector<Part> parse_body(TextFile& file, const FilePlan& plan, Parsers<Parser>& parsers,
                             std::size_t width, ParsedColumns& result) {
  parsers.resize(file.context().threads());
  std::vector<Part> parts = parse_blocks(file, plan.body, [&](unsigned worker) -> BlockParser& {
    if (!parsers[worker]) parsers[worker] = std::make_unique<Parser>(file, plan);
    return *parsers[worker];
  });
  std::vector<RowParser*> workers;
  for (const auto& parser : parsers) workers.push_back(parser.get());
  result = RowParser::gather(parts, workers, width, file.context());
  return parts;
}

/// The baskets of a file in the baskets or the one-hot layout. Its columns are the extra ones.
struct ParsedBaskets : ParsedColumns {
  Dictionary dictionary;
  Baskets baskets;
  std::uint64_t repeats = 0;
  std::vector<std::pair<std::string, std::string>> item_names;
};

ParsedBaskets parse_baskets(TextFile& file, const FilePlan& plan);

/// The used and then the extra columns of a file in the long or the table layout.
ParsedColumns parse_columns(TextFile& file, const FilePlan& plan);

}  // namespace tallyset::reading
