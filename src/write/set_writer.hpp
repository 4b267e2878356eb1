#pragma once

#include <cstddef>
#include <memory>

#include "platform/output_file.hpp"
#include "tallyset/context.hpp"
#include "tallyset/search.hpp"
#include "tallyset/sink.hpp"
#include "tallyset/source.hpp"
#include "write/output_format.hpp"

namespace tallyset {

struct SetStyle {
  Format format = Format::kCsv;
  /// Adds each set's contingency table. Not for kFimi.
  bool cells = false;
  /// If not 0, a table longer than kWholeTableRecords stops the search with ScreenFull.
  std::size_t screenful = 0;
};

/// Thrown through the search by a table that has seen more than a screen should show.
struct ScreenFull {};

/// A sink that writes itemsets as text.
class SetWriter : public Sink {
 public:
  /// Writes what a search with `options` on `source` sends, with bounds if they ask for them.
  /// Throws UsageError at once if FIMI could not hold a label that may come up. The file, the
  /// source and the context must outlive the writer.
  static std::unique_ptr<SetWriter> open(OutputFile& file, const Source& source,
                                         const SearchOptions& options, SetStyle style,
                                         Context& context);

  /// Writes what is still held, and returns the number of sets written in all.
  virtual Count finish() = 0;
};

/// What the writers of each format work from.
struct SetOutput {
  OutputFile& file;
  const Source& source;
  SetStyle style;
  bool bounds;
  Context& context;
};

/// A line a set: FIMI, CSV or JSON Lines without cells.
std::unique_ptr<SetWriter> open_line_writer(const SetOutput& output);
/// An aligned table without cells.
std::unique_ptr<SetWriter> open_set_table_writer(const SetOutput& output);
/// Any format with cells.
std::unique_ptr<SetWriter> open_cell_writer(const SetOutput& output);

}  // namespace tallyset
