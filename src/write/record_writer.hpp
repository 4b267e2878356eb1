#pragma once

#include "write/frame_writer.hpp"

namespace tallyset {

/// The FrameWriter for CSV and JSON Lines.
std::unique_ptr<FrameWriter> open_record_writer(OutputFile& file, const Dictionary& dictionary,
                                                FrameStyle style, Context& context);

}  // namespace tallyset
