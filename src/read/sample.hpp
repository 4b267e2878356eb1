#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "read/row_splitter.hpp"
#include "read/text_file.hpp"

namespace tallyset::reading {

/// How much of a file's top decides its layout. What is inferred is enforced on the rest.
inline constexpr std::size_t kSampleBytes = std::size_t{64} << 10U;
/// For the checks that every file of plain baskets goes through.
inline constexpr std::size_t kSmallSampleBytes = std::size_t{8} << 10U;
inline constexpr std::size_t kLargestSample = std::size_t{16} << 20U;

struct SampleRow {
  /// Trimmed.
  std::vector<std::string_view> cells;
  /// The cells that are not blank, and the number up to the last of them.
  std::size_t filled = 0;
  std::size_t extent = 0;
  Cursor start;
  Cursor end;
  bool after_blank = false;

  void add(std::string_view cell) {
    cells.push_back(cell);
    if (cell.empty()) return;
    ++filled;
    extent = cells.size();
  }
  /// Blank past the row's end.
  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
};

using SampleRows = std::span<const SampleRow>;

/// The first rows of a delimited file, without blank ones and comments.
class Sample {
 public:
  /// It takes more than `bytes` if those hold only a few rows.
  Sample(TextFile& file, Cursor from, const Dialect& dialect, std::size_t bytes = kSampleBytes);

  [[nodiscard]] SampleRows rows() const { return rows_; }
  /// Throws the DataError that cut the sample short, if one did.
  void check() const;

  /// Blanks the word, such as NA, that pads the rows to one width, and gives it if there is one.
  std::string drop_padding();

 private:
  /// Says whether more text is needed.
  bool split(TextFile& file, const Lines& lines, Cursor from, const Dialect& dialect);

  Buffer<char> buffer_;
  std::deque<std::string> unescaped_;
  std::vector<SampleRow> rows_;
  Message error_;
};

/// The most common number of cells; of equally common ones, the largest.
std::size_t usual_width(SampleRows rows);

/// The position of the first row that is not a title above the table.
std::size_t first_table_row(SampleRows rows);

/// The number of the distinct values of rows[0] that the other rows hold. A header that comes
/// again, as in files that were joined, does not count.
std::size_t recurring_values(SampleRows rows);

/// The separators that `text` may have, likeliest first.
struct SeparatorGuess {
  std::vector<char> candidates;
  /// The first two are too close to tell apart.
  bool in_doubt = false;
};

SeparatorGuess guess_separator(std::string_view text);

/// Whether the words of `text` stand in single quotes.
bool has_single_quotes(std::string_view text, char separator);

}  // namespace tallyset::reading
