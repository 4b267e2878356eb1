#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "read/input.hpp"
#include "tallyset/read.hpp"

namespace tallyset::reading {

/// The start of a line.
struct Cursor {
  std::uint64_t offset = 0;
  std::uint64_t line = 1;
};

/// Whole lines of a file. Each ends in a line feed, and a carriage return stands only before one.
/// The text is padded as the scan kernels need, and lasts until its buffer is used again.
struct Lines {
  std::string_view text;
  /// Offsets in the file.
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::size_t count = 0;
  /// Where the text has a NUL or is not UTF-8, or null.
  const char* invalid = nullptr;
  /// Set, with no text, when a line is past kMaxLineBytes.
  bool overlong = false;

  /// The cursor of the line that holds `place`, given that of the first line.
  [[nodiscard]] Cursor cursor_at(Cursor first, const char* place) const;
};

/// An Input as lines of UTF-8, whatever its encoding and line ends.
class TextFile {
 public:
  /// Refuses the binary formats that it knows by name.
  TextFile(std::unique_ptr<Input> input, const ReadOptions& options, Context& context);

  [[nodiscard]] const std::string& name() const { return input_->name(); }
  [[nodiscard]] const ReadOptions& options() const { return options_; }
  [[nodiscard]] Context& context() const { return context_; }
  [[nodiscard]] const Input& input() const { return *input_; }

  /// Past the byte-order mark.
  [[nodiscard]] Cursor start() const { return start_; }
  [[nodiscard]] bool ends_at(std::uint64_t offset) const {
    return input_->complete() && offset >= input_->end();
  }

  /// Brings at hand the lines that start within `size` bytes of `from`, and gives where that range
  /// ends. Earlier lines of a stream may be gone for good.
  std::uint64_t load(Cursor from, std::uint64_t size);

  /// The loaded lines that start in [from, to). Safe from many threads. Unless `from` is known to
  /// start a line, the byte before it must be at hand.
  Lines copy_lines(std::uint64_t from, std::uint64_t to, bool starts_line,
                   Buffer<char>& buffer) const;

  /// Throws unless the lines, which start at `first`, are valid text within the limit.
  void check(const Lines& lines, Cursor first) const;

  /// Loads, copies and checks the lines that start within `size` bytes of `from`.
  Lines read_lines(Cursor from, std::uint64_t size, Buffer<char>& buffer);

  struct Beginning {
    std::string text;
    bool whole = true;
  };
  /// The text again, to try other options on: all of it, or the first lines of a large file.
  /// Nothing if it is a stream whose start has gone by.
  std::optional<Beginning> read_again();

  /// "orders.csv, line 7: " and the message.
  [[nodiscard]] Message at_line(std::uint64_t line, const Message& message) const;

  /// For a quote, opened in that line, that `bytes` of text did not close (0 for all the rest).
  [[nodiscard]] Message open_quote_message(std::uint64_t line, std::uint64_t bytes) const;

 private:
  std::unique_ptr<Input> input_;
  const ReadOptions& options_;
  Context& context_;
  Cursor start_;
};

/// Reads a file's opening lines one by one.
class LineReader {
 public:
  LineReader(TextFile& file, Cursor from) : file_(file), cursor_(from) {}

  /// The next line, trimmed, or nothing at the end. It lasts until the next call.
  std::optional<std::string_view> next();
  /// Of the line that `next` would give.
  [[nodiscard]] Cursor cursor() const { return cursor_; }

 private:
  TextFile& file_;
  Cursor cursor_;
  Buffer<char> buffer_;
  std::string_view rest_;
};

}  // namespace tallyset::reading
