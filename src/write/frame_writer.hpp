#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "platform/output_file.hpp"
#include "tallyset/context.hpp"
#include "tallyset/dictionary.hpp"
#include "tallyset/frame.hpp"
#include "write/output_format.hpp"

namespace tallyset {

/// A table of up to this many records is shown whole, even on a terminal. The widths of a longer
/// one's columns come from as many first records.
inline constexpr std::size_t kWholeTableRecords = 1000;

struct FrameStyle {
  /// Not kFimi.
  Format format = Format::kCsv;
  /// In CSV, writes users' text plainly for a spreadsheet, with this between a list's items.
  std::optional<std::string> join;
  /// If not 0, a table longer than kWholeTableRecords shows only this many records.
  std::size_t screenful = 0;
};

/// Writes records as an aligned table, CSV or JSON Lines. An undefined real is "-" in a table,
/// empty in CSV and null in JSON; an infinite one is "inf" or "-inf", and null in JSON. A table
/// leaves out a column that is empty or undefined throughout, when it holds the whole result.
class FrameWriter {
 public:
  /// For frames with the columns of `first`. The file and the context must outlive the writer.
  /// Items are those of `dictionary`.
  static std::unique_ptr<FrameWriter> open(OutputFile& file, const Dictionary& dictionary,
                                           const Frame& first, FrameStyle style, Context& context);
  virtual ~FrameWriter() = default;

  /// Frames all have the same columns. A large one is formatted on every thread.
  virtual void write(const Frame& frame) = 0;
  /// Whether `screenful` has left any record out.
  [[nodiscard]] virtual bool is_full() const { return false; }
  /// Writes what is still held, and returns the number of records that `screenful` left out.
  virtual Count finish() = 0;
};

}  // namespace tallyset
