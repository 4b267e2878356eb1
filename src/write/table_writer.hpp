#pragma once

#include "write/frame_writer.hpp"

namespace tallyset {

/// The FrameWriter for aligned tables.
std::unique_ptr<FrameWriter> open_table_writer(OutputFile& file, const Dictionary& dictionary,
                                               const FrameStyle& style, Context& context);

}  // namespace tallyset
