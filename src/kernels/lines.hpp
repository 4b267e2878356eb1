#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/text_buffer.hpp"
#include "tallyset/isa.hpp"
#include "tallyset/sink.hpp"

namespace tallyset::kernels {

/// The bytes that must be readable before and after the text of LineLabels.
inline constexpr std::size_t kLabelMargin = 128;

/// Item i's text, with its separator, is text[offsets[i], offsets[i + 1]), within a Buffer.
struct LineLabels {
  const char* text = nullptr;
  const std::size_t* offsets = nullptr;
  std::size_t longest = 0;
  /// Each item's place in label order, for sorted lines.
  const std::uint32_t* ranks = nullptr;
};

/// What follows a set's items in its line. The text for recent counts is remembered.
class LineEndings {
 public:
  /// The longest ending, with room to scribble.
  static constexpr std::size_t kMostBytes = 192;

  /// `slots` is a power of two, 2 or more. An ending without bounds has at most `stride` bytes.
  LineEndings(std::size_t slots, std::size_t stride);
  virtual ~LineEndings() = default;

  struct Key {
    Count count;
    std::size_t size;
  };
  /// The remembered endings, for a loop to hold in registers.
  struct Table {
    const Key* keys;
    const char* texts;
    std::size_t mask;
    std::size_t stride;
  };
  [[nodiscard]] Table table() const { return {keys_.data(), texts_.data(), mask_, stride_}; }
  /// Puts the ending of `count` in the table, at slot count & mask.
  void remember(Count count);
  /// The view lies in a Buffer and lasts until the next call.
  std::string_view of(Count count, const Interval& bounds);

 protected:
  /// Returns the end of the text. `bounds` may be null.
  virtual char* write(char* out, Count count, const Interval* bounds) const = 0;

 private:
  std::size_t mask_;
  std::size_t stride_;
  std::vector<Key> keys_;
  Buffer<char> texts_;
  Buffer<char> latest_;
};

/// What one writer of lines keeps from batch to batch. None of it changes the text.
struct LineScratch {
  /// Where a prefix's text lies, and its length.
  struct Prefix {
    std::size_t start;
    std::size_t size;
  };

  std::vector<Prefix> prefixes;
  std::vector<Item> items;
  std::vector<Item> sorted_items;
  Buffer<char> prefix_texts;
  Buffer<std::size_t> row_sizes;
  /// Where each line of a family begins, and how far its optional items move an insertion.
  std::vector<std::size_t> line_starts;
  std::vector<std::size_t> shifts;
  /// The distinct items of the last batch, and for every item its place among them from 1, or 0.
  std::vector<Item> stencil_items;
  std::vector<std::uint32_t> places;
  /// The mean length of the last batch's lines, which picks the width of the moves.
  std::size_t usual_bytes = 48;
};

/// Each appends a line for each set of a batch, in the order of SetBatch::for_each_set, and returns
/// the number of lines.
struct LineKernels {
  Isa isa;
  /// A line is the required items, the optional ones that it holds with the first two last, and
  /// the ending.
  Count (*write_plain)(const SetBatch& batch, const LineLabels& labels, LineEndings& endings,
                       LineScratch& scratch, TextBuffer& text);
  /// A line is `opening`, the items by rank with "]" for the last one-byte separator, then the
  /// ending.
  Count (*write_sorted)(const SetBatch& batch, const LineLabels& labels, std::string_view opening,
                        LineEndings& endings, LineScratch& scratch, TextBuffer& text);
};

const LineKernels& line_kernels(Isa isa);

void sort_by_rank(std::span<Item> items, const std::uint32_t* ranks);

}  // namespace tallyset::kernels
