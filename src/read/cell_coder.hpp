#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "baskets/tally.hpp"
#include "read/blocks.hpp"

namespace tallyset::reading {

/// Codes some columns of the rows that one worker parses. A block's codes are its rows' cells in
/// turn, each as 1 + its code, which wraps a blank to 0.
class CellCoder {
 public:
  CellCoder(std::vector<std::size_t> columns, Context& context);

  /// Says that the `follower`th of its columns nearly always has one value for each value of the
  /// earlier `leader`th, as a name has for its item. A look at that value then spares the search.
  void expect_to_follow(std::size_t leader, std::size_t follower) {
    leader_ = leader;
    follower_ = follower;
  }

  void start_block(std::size_t bytes);
  /// The text must last until finish_block. Cells that the row lacks are blank.
  void add_row(std::span<const std::string_view> cells) {
    std::size_t place = pending_rows_;
    for (const std::size_t column : columns_) {
      // The splitter has just stored the two words one by one, and loading them as one would stall.
      const char* const text = column < cells.size() ? cells[column].data() : nullptr;
      const std::size_t size = column < cells.size() ? cells[column].size() : 0;
      const std::string_view cell = trim({text, size});
      check_label(cell);
      pending_[place] = cell;
      place += batch_rows_;
    }
    if (++pending_rows_ == batch_rows_) look_up_pending();
  }
  PackedCodes finish_block();

  /// Hands over the values of the nth of its columns.
  Labels release(std::size_t column) { return values_[column].release(); }

 private:
  void look_up_pending();
  /// `tokens` are those of the rows that `cells` belong to.
  void follow(std::span<const std::string_view> cells, std::span<Code> tokens);

  std::vector<std::size_t> columns_;
  Context& context_;
  std::vector<LabelSet> values_;
  /// The cells of some rows: `batch_rows_` places for each column in turn.
  std::vector<std::string_view> pending_;
  std::size_t pending_rows_ = 0;
  std::size_t batch_rows_ = 0;
  std::vector<Code> codes_;
  std::size_t leader_ = 0;
  std::size_t follower_ = kUnlimited;
  /// By the leader's token: the code that the follower had last.
  std::vector<Code> guesses_;
  Buffer<Code> tokens_;
  CodePacker packer_;
};

/// The `width` columns of all parts, whose `cells` it frees. A worker that parsed nothing has a
/// null coder.
std::vector<CodedColumn> gather_columns(std::span<Part> parts, std::span<CellCoder* const> coders,
                                        std::size_t width, Context& context);

}  // namespace tallyset::reading
