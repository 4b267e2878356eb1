#pragma once

#include <string>

#include "tallyset/buffer.hpp"
#include "tallyset/context.hpp"

namespace tallyset {

/// All the bytes of a file or pipe, in memory that nothing done to the file can change. The path
/// "-" is standard input, and `name` stands for the file in messages.
Buffer<char> read_whole_file(const std::string& path, const std::string& name, Context& context);

}  // namespace tallyset
