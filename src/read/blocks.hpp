#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "read/packed_codes.hpp"
#include "read/rows.hpp"
#include "read/text_file.hpp"

namespace tallyset::reading {

/// Rows that give no basket, and are reported.
struct SkippedRows {
  std::uint64_t filtered = 0;
  std::uint64_t headers = 0;
  std::uint64_t comments = 0;
  std::uint64_t bad = 0;
  /// Rows that were read without what they hold to the right of the header.
  std::uint64_t side_notes = 0;

  SkippedRows& operator+=(const SkippedRows& other) {
    filtered += other.filtered;
    headers += other.headers;
    comments += other.comments;
    bad += other.bad;
    side_notes += other.side_notes;
    return *this;
  }
};

/// What one block of a file holds, in the codes of the worker that parsed it.
struct Part {
  unsigned worker = 0;
  std::size_t rows = 0;
  /// The tokens of its baskets, with the value of each item if the file has values.
  PackedCodes codes;
  Buffer<double> values;
  /// From the CellCoder.
  PackedCodes cells;
  /// Counted from the part's first row and from `first_line`.
  std::vector<LineMark> lines;
  std::uint64_t first_line = 0;
  /// The codes stand for integers, and not for the worker's labels.
  bool direct = false;
  SkippedRows skipped;
  /// Items that a basket held more than once.
  std::uint64_t repeats = 0;
  /// From SPMF's @ITEM lines: a label, and the name that replaces it.
  std::vector<std::pair<std::string, std::string>> item_names;
};

/// One worker's parser.
class BlockParser {
 public:
  BlockParser() = default;
  BlockParser(const BlockParser&) = delete;
  BlockParser& operator=(const BlockParser&) = delete;
  virtual ~BlockParser() = default;

  /// Parses the text of Lines, up to a last row whose quotes it does not close. If it throws, it
  /// has counted nothing.
  virtual Part parse(std::string_view text) = 0;
  /// Where the last call of parse stopped or failed.
  [[nodiscard]] virtual const char* position() const = 0;
  /// Takes back what a part of this parser's added to the counts.
  virtual void discard(const Part& /*part*/) {}
};

/// Parses the file from `start` on all threads, and gives the parts in order. `parser_of(worker)`
/// is called on that worker's thread, or while no other runs.
///
/// Each block is parsed on the guess that its first line starts a row. Where a quoted line break
/// proves that wrong, or the block fails, it is parsed again in order, so the rows and the first
/// error are those of a sequential reader.
std::vector<Part> parse_blocks(TextFile& file, Cursor start,
                               const std::function<BlockParser&(unsigned)>& parser_of);

}  // namespace tallyset::reading
