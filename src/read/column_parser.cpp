#include <algorithm>

#include "base/text.hpp"
#include "base/tuning.hpp"
#include "baskets/tally.hpp"
#include "read/layouts.hpp"
#include "read/merge_labels.hpp"
#include "read/row_parser.hpp"

namespace tallyset::reading {
namespace {

/// A part holds its rows' used cells in turn, each as 1 + its code, which wraps a blank to 0.
class ColumnParser final : public RowParser {
 public:
  ColumnParser(const TextFile& file, const FilePlan& plan)
      : RowParser(file, plan), context_(file.context()) {
    require_columns(plan.columns.used.size() * context_.threads(), context_);
    values.resize(plan.columns.used.size());
  }

  Part parse(std::string_view text) override {
    tokens_.clear();
    std::size_t growth = 0;
    for (const LabelSet& set : values) growth = std::max(growth, set.growth_bytes(text.size() / 2));
    // The workers meet new labels at the same rate, so their tables grow together.
    context_.require_memory(growth * context_.threads(), "the labels");
    pending_.clear();
    Part part = parse_rows(text);
    look_up_pending();
    std::size_t largest = 0;
    for (const LabelSet& set : values) largest = std::max(largest, set.size());
    part.codes = packer_.pack(tokens_, static_cast<Code>(largest));
    return part;
  }

  std::vector<LabelSet> values;

 private:
  void add_row(Cells cells) override {
    for (const std::size_t column : plan().columns.used) {
      pending_.push_back(trim(cells[column]));
      check_label(pending_.back());
    }
    if (pending_.size() >=
        std::max(tuning::kPendingCells, values.size() * tuning::kFewestPendingRows))
      look_up_pending();
  }

  void look_up_pending() {
    if (pending_.empty()) return;
    const std::size_t width = values.size();
    const std::size_t first = tokens_.size();
    tokens_.resize(first + pending_.size());
    cells_.resize(pending_.size() / width);
    codes_.resize(cells_.size());
    for (std::size_t column = 0; column < width; ++column) {
      for (std::size_t row = 0; row < cells_.size(); ++row)
        cells_[row] = pending_[row * width + column];
      values[column].add_all(cells_, codes_);
      for (std::size_t row = 0; row < cells_.size(); ++row)
        tokens_[first + row * width + column] = codes_[row] + 1;
    }
    pending_.clear();
  }

  /// The used cells of some rows, and scratch space for one column of them.
  std::vector<std::string_view> pending_;
  std::vector<std::string_view> cells_;
  std::vector<Code> codes_;
  Context& context_;
  Buffer<Code> tokens_;
  CodePacker packer_;
};

}  // namespace

ParsedColumns parse_columns(TextFile& file, const FilePlan& plan) {
  Context& context = file.context();
  Parsers<ColumnParser> parsers;
  std::vector<Part> parts = parse_body(file, plan, parsers);
  const std::size_t width = plan.columns.used.size();
  require_columns(width, context);
  ParsedColumns result{std::vector<CodedColumn>(width)};
  std::vector<std::size_t> first_row;
  for (const Part& part : parts) {
    first_row.push_back(result.rows);
    result.rows += part.rows;
    result.skipped += part.skipped;
  }

  context.require_memory(result.rows * width * sizeof(Code), "the columns");
  std::vector<std::vector<Buffer<Code>>> code_of(width);
  for (std::size_t column = 0; column < width; ++column) {
    context.checkpoint();
    std::vector<Labels> lists;
    for (const auto& parser : parsers)
      lists.push_back(parser ? parser->values[column].release() : Labels());
    MergedLabels merged = merge_labels(std::move(lists), context);
    code_of[column] = std::move(merged.codes);
    result.columns[column].values = std::move(merged.labels);
    result.columns[column].codes.resize(result.rows);
  }
  parsers.clear();

  context.parallel_for(parts.size(), [&](std::size_t index, unsigned /*worker*/) {
    const Part part = std::move(parts[index]);
    part.codes.visit([&](auto tokens) {
      for (std::size_t column = 0; column < width; ++column) {
        const Code* const codes = code_of[column][part.worker].data();
        Code* const out = result.columns[column].codes.data() + first_row[index];
        for (std::size_t row = 0; row < part.rows; ++row) {
          const Code token = tokens[row * width + column];
          out[row] = token == 0 ? kNoValue : codes[token - 1];
        }
      }
    });
  });
  return result;
}

}  // namespace tallyset::reading
