#pragma once

#include "tallyset/context.hpp"
#include "tallyset/frame.hpp"
#include "tallyset/source.hpp"

namespace tallyset {

/// Passes frames on with the contingency table of each record's `items` in the column `cells`. It
/// cuts a frame into parts, so that few tables are held at once. With `exact`, a cell that an index
/// only bounds is a UsageError. The source and the context must outlive the sink.
FrameSink with_cell_tables(const Source& source, bool exact, FrameSink out, Context& context);

}  // namespace tallyset
