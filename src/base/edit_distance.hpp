#pragma once

#include <cstddef>
#include <string_view>

namespace tallyset {

/// The number of edits (a swap of neighbours is one) that turn one text into the other.
std::size_t edit_distance(std::string_view left, std::string_view right);

}  // namespace tallyset
