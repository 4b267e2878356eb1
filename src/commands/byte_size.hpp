#pragma once

#include <cstddef>
#include <string_view>

namespace tallyset {

/// Reads "4G", "1.5GiB", "512kb" or a number of bytes. Units are powers of 1024. Anything else is a
/// UsageError.
std::size_t parse_size(std::string_view text);

/// The same for a memory limit, which is at least a mebibyte.
std::size_t parse_bytes(std::string_view text);

}  // namespace tallyset
