#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "read/blocks.hpp"

namespace tallyset::reading {

/// Codes some columns of the rows that one worker parses. A block's codes are its rows' cells in
/// turn, each as 1 + its code, which wraps a blank to 0.
class CellCoder {
 public:
  CellCoder(std::vector<std::size_t> columns, Context& context);

  void start_block(std::size_t bytes);
  /// The text must last until finish_block. Cells that the row lacks are blank.
  void add_row(std::span<const std::string_view> cells);
  PackedCodes finish_block();

  /// Hands over the values of the nth of its columns.
  Labels release(std::size_t column) { return values_[column].release(); }

 private:
  void look_up_pending();

  std::vector<std::size_t> columns_;
  Context& context_;
  std::vector<LabelSet> values_;
  /// The cells of some rows, and scratch space for one column of them.
  std::vector<std::string_view> pending_;
  std::vector<std::string_view> cells_;
  std::vector<Code> codes_;
  Buffer<Code> tokens_;
  CodePacker packer_;
};

/// The `width` columns of all parts, whose `cells` it frees. A worker that parsed nothing has a
/// null coder.
std::vector<CodedColumn> gather_columns(std::span<Part> parts, std::span<CellCoder* const> coders,
                                        std::size_t width, Context& context);

}  // namespace tallyset::reading
