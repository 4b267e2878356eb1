#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "base/text_buffer.hpp"
#include "write/frame_writer.hpp"
#include "write/label_text.hpp"

namespace tallyset {

/// Appends table number `record`, whose set is `items`, as a JSON array of cells: in CSV within a
/// quoted field. One table can be gigabytes of text, so `drain` is called whenever `text` is long.
void append_cell_array(const CellTables& tables, std::size_t record, ItemSpan items,
                       const LabelText& labels, Format format, TextBuffer& text,
                       const std::function<void(TextBuffer&)>& drain);

/// The FrameWriter for people when records have cells: a line for the set and its figures, and
/// below it a line for each cell, with "!" before an absent item.
std::unique_ptr<FrameWriter> open_cell_line_writer(OutputFile& file, const Dictionary& dictionary,
                                                   const FrameStyle& style, Context& context);

}  // namespace tallyset
