#pragma once

#include <cstddef>
#include <string_view>

namespace tallyset {

/// Reads a memory limit: "4G", "1.5GiB", "512mb" or a number of bytes. Units are powers of 1024.
/// Anything else, or less than a mebibyte, is a UsageError.
std::size_t parse_bytes(std::string_view text);

}  // namespace tallyset
