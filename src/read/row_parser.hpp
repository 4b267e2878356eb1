#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "read/blocks.hpp"
#include "read/file_plan.hpp"
#include "read/row_splitter.hpp"

namespace tallyset::reading {

using Cells = std::span<const std::string_view>;

/// Splits a block into rows, and passes on those that are data and meet the conditions.
class RowParser : public BlockParser {
 public:
  RowParser(const TextFile& file, const FilePlan& plan);

  [[nodiscard]] const char* position() const final { return splitter_->position(); }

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
  bool admit(Cells cells, SkippedRows& skipped) const;
  /// Refuses a quoted field that seems to have swallowed rows.
  void check_line_breaks(Cells cells) const;
  [[nodiscard]] bool has_right_width(Cells cells) const;
  [[noreturn]] void refuse_width(Cells cells) const;

  const FilePlan& plan_;
  const ReadOptions& options_;
  std::unique_ptr<RowSplitter> splitter_;
  /// What a blank line holds.
  std::vector<std::string_view> blanks_;
  /// The columns after the first that have no name, and so may hold nothing.
  std::vector<std::size_t> unnamed_;
};

/// A parser for each worker, which is null for one that parsed nothing.
template <typename Parser>
using Parsers = std::vector<std::unique_ptr<Parser>>;

template <typename Parser>
std::vector<Part> parse_body(TextFile& file, const FilePlan& plan, Parsers<Parser>& parsers) {
  parsers.resize(file.context().threads());
  return parse_blocks(file, plan.body, [&](unsigned worker) -> BlockParser& {
    if (!parsers[worker]) parsers[worker] = std::make_unique<Parser>(file, plan);
    return *parsers[worker];
  });
}

/// The baskets of a file in the baskets or the one-hot layout.
struct ParsedBaskets {
  Dictionary dictionary;
  ItemLists baskets;
  SkippedRows skipped;
  std::uint64_t repeats = 0;
  std::vector<std::pair<std::string, std::string>> item_names;
};

ParsedBaskets parse_baskets(TextFile& file, const FilePlan& plan);

/// The used columns of a file in the long or the table layout.
struct ParsedColumns {
  std::vector<CodedColumn> columns;
  std::size_t rows = 0;
  SkippedRows skipped;
};

ParsedColumns parse_columns(TextFile& file, const FilePlan& plan);

}  // namespace tallyset::reading
