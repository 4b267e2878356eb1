#pragma once

#include <memory>

#include "platform/output_file.hpp"
#include "tallyset/context.hpp"
#include "tallyset/search.hpp"
#include "tallyset/sink.hpp"
#include "tallyset/source.hpp"
#include "write/output_format.hpp"

namespace tallyset {

/// A sink that writes a line for each set in FIMI, CSV or JSON Lines. It gives the same text as
/// frames would, several times as fast.
class SetWriter : public Sink {
 public:
  /// Writes what a search with `options` on `source` sends, with bounds if they ask for them.
  /// Throws UsageError at once if FIMI could not hold a label that may come up. The file, the
  /// source and the context must outlive the writer.
  static std::unique_ptr<SetWriter> open(OutputFile& file, const Source& source,
                                         const SearchOptions& options, Format format,
                                         Context& context);

  /// Writes what is still held, and returns the number of sets written in all.
  virtual Count finish() = 0;
};

}  // namespace tallyset
