#include "read/cell_coder.hpp"

#include <algorithm>
#include <utility>

#include "base/tuning.hpp"
#include "read/merge_labels.hpp"
#include "read/rows.hpp"

namespace tallyset::reading {

CellCoder::CellCoder(std::vector<std::size_t> columns, Context& context)
    : columns_(std::move(columns)), context_(context) {
  require_columns(columns_.size() * context.threads(), context);
  values_.resize(columns_.size());
  // Very wide rows wait in smaller batches, since a block holds only a few of them.
  constexpr std::size_t kMostPending = std::size_t{1} << 17U;
  const std::size_t width = std::max<std::size_t>(1, columns_.size());
  batch_rows_ = std::clamp(kMostPending / width, std::size_t{1},
                           std::max(tuning::kPendingCells / width, tuning::kFewestPendingRows));
  pending_.resize(batch_rows_ * columns_.size());
}

void CellCoder::start_block(std::size_t bytes) {
  tokens_.clear();
  pending_rows_ = 0;
  std::size_t growth = 0;
  for (const LabelSet& set : values_) growth = std::max(growth, set.growth_bytes(bytes / 2));
  // The workers meet new labels at the same rate, so their tables grow together.
  context_.require_memory(growth * context_.threads(), "the labels");
}

PackedCodes CellCoder::finish_block() {
  if (columns_.empty()) return {};
  look_up_pending();
  std::size_t largest = 0;
  for (const LabelSet& set : values_) largest = std::max(largest, set.size());
  return packer_.pack(tokens_, static_cast<Code>(largest));
}

void CellCoder::look_up_pending() {
  const std::size_t rows = std::exchange(pending_rows_, 0);
  const std::size_t width = values_.size();
  const std::size_t first = tokens_.size();
  tokens_.resize(first + rows * width);
  codes_.resize(rows);
  for (std::size_t column = 0; column < width; ++column) {
    const auto cells = std::span(pending_).subspan(column * batch_rows_, rows);
    if (column == follower_) {
      follow(cells, std::span(tokens_).subspan(first));
      continue;
    }
    values_[column].add_all(cells, codes_);
    for (std::size_t row = 0; row < rows; ++row)
      tokens_[first + row * width + column] = codes_[row] + 1;
  }
}

void CellCoder::follow(std::span<const std::string_view> cells, std::span<Code> tokens) {
  LabelSet& values = values_[follower_];
  guesses_.resize(values_[leader_].size() + 1, kNoValue);
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const std::span<Code> of_row = tokens.subspan(row * values_.size());
    Code& guess = guesses_[of_row[leader_]];
    if (guess == kNoValue || values.labels()[guess] != cells[row])
      guess = cells[row].empty() ? kNoValue : values.add(cells[row]);
    of_row[follower_] = guess + 1;
  }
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
