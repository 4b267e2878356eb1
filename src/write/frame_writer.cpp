#include "write/frame_writer.hpp"

#include <utility>

#include "write/record_writer.hpp"
#include "write/table_writer.hpp"

namespace tallyset {

std::unique_ptr<FrameWriter> FrameWriter::open(OutputFile& file, const Dictionary& dictionary,
                                               FrameStyle style, Context& context) {
  if (style.format == Format::kFimi) {
    throw UsageError("the fimi format holds itemsets only; use --format table, csv or jsonl");
  }
  return style.format == Format::kTable
             ? open_table_writer(file, dictionary, std::move(style), context)
             : open_record_writer(file, dictionary, std::move(style), context);
}

}  // namespace tallyset
