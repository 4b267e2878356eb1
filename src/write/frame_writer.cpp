#include "write/frame_writer.hpp"

#include <utility>

#include "write/cell_text.hpp"
#include "write/record_writer.hpp"
#include "write/table_writer.hpp"

namespace tallyset {

std::unique_ptr<FrameWriter> FrameWriter::open(OutputFile& file, const Dictionary& dictionary,
                                               const Frame& first, FrameStyle style,
                                               Context& context) {
  if (style.format == Format::kFimi) {
    throw UsageError(
        compose("the fimi format has no {@cells} or other columns; use {@format=jsonl} or csv"));
  }
  if (style.format != Format::kTable) {
    return open_record_writer(file, dictionary, std::move(style), context);
  }
  return (first.find("cells") != nullptr ? open_cell_line_writer : open_table_writer)(
      file, dictionary, style, context);
}

}  // namespace tallyset
