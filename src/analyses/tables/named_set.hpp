#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tallyset/dictionary.hpp"
#include "tallyset/types.hpp"

namespace tallyset {

/// The items of one or more distinct labels, in label order. Anything else is a UsageError.
std::vector<Item> named_set(const Dictionary& dictionary, std::span<const std::string> labels);

/// Those `items` whose bit is clear in `left_out`.
std::vector<Item> subset_without(ItemSpan items, std::uint64_t left_out);

}  // namespace tallyset
