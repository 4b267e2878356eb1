#include "read/cell_coder.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "base/tuning.hpp"
#include "baskets/tally.hpp"
#include "read/merge_labels.hpp"
#include "read/rows.hpp"

namespace tallyset::reading {

CellCoder::CellCoder(std::vector<std::size_t> columns, Context& context)
    : columns_(std::move(columns)), context_(context) {
  require_columns(columns_.size() * context.threads(), context);
  values_.resize(columns_.size());
}

void CellCoder::start_block(std::size_t bytes) {
  tokens_.clear();
  pending_.clear();
  std::size_t growth = 0;
  for (const LabelSet& set : values_) growth = std::max(growth, set.growth_bytes(bytes / 2));
  // The workers meet new labels at the same rate, so their tables grow together.
  context_.require_memory(growth * context_.threads(), "the labels");
}

void CellCoder::add_row(std::span<const std::string_view> cells) {
  for (const std::size_t column : columns_) {
    pending_.push_back(column < cells.size() ? trim(cells[column]) : "");
    check_label(pending_.back());
  }
  if (pending_.size() >=
      std::max(tuning::kPendingCells, values_.size() * tuning::kFewestPendingRows))
    look_up_pending();
}

PackedCodes CellCoder::finish_block() {
  if (columns_.empty()) return {};
  look_up_pending();
  std::size_t largest = 0;
  for (const LabelSet& set : values_) largest = std::max(largest, set.size());
  return packer_.pack(tokens_, static_cast<Code>(largest));
}

void CellCoder::look_up_pending() {
  if (pending_.empty()) return;
  const std::size_t width = values_.size();
  const std::size_t first = tokens_.size();
  tokens_.resize(first + pending_.size());
  cells_.resize(pending_.size() / width);
  codes_.resize(cells_.size());
  for (std::size_t column = 0; column < width; ++column) {
    for (std::size_t row = 0; row < cells_.size(); ++row)
      cells_[row] = pending_[row * width + column];
    values_[column].add_all(cells_, codes_);
    for (std::size_t row = 0; row < cells_.size(); ++row)
      tokens_[first + row * width + column] = codes_[row] + 1;
  }
  pending_.clear();
}

std::vector<CodedColumn> gather_columns(std::span<Part> parts, std::span<CellCoder* const> coders,
                                        std::size_t width, Context& context) {
  if (width == 0) return {};
  std::vector<std::size_t> first_row{0};
  for (const Part& part : parts) first_row.push_back(first_row.back() + part.rows);
  require_columns(width, context);
  context.require_memory(first_row.back() * width * sizeof(Code), "the columns");
  std::vector<CodedColumn> columns(width);
  std::vector<std::vector<Buffer<Code>>> code_of(width);
  for (std::size_t column = 0; column < width; ++column) {
    context.checkpoint();
    std::vector<Labels> lists;
    for (CellCoder* coder : coders)
      lists.push_back(coder != nullptr ? coder->release(column) : Labels());
    MergedLabels merged = merge_labels(std::move(lists), context);
    code_of[column] = std::move(merged.codes);
    columns[column].values = std::move(merged.labels);
    columns[column].codes.resize(first_row.back());
  }

  context.parallel_for(parts.size(), [&](std::size_t index, unsigned /*worker*/) {
    Part& part = parts[index];
    std::exchange(part.cells, {}).visit([&](auto tokens) {
      for (std::size_t column = 0; column < width; ++column) {
        const Code* const codes = code_of[column][part.worker].data();
        Code* const out = columns[column].codes.data() + first_row[index];
        for (std::size_t row = 0; row < part.rows; ++row) {
          const Code token = tokens[row * width + column];
          out[row] = token == 0 ? kNoValue : codes[token - 1];
        }
      }
    });
  });
  return columns;
}

}  // namespace tallyset::reading
