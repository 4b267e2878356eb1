#pragma once

#include <span>
#include <string>
#include <vector>

#include "tallyset/dictionary.hpp"

namespace tallyset::rules {

/// The rising items that any of `patterns` names. A pattern is an item's name or key, or else text
/// in which each `*` stands for any run of characters. One that names no item is a UsageError.
std::vector<Item> match_items(const Dictionary& dictionary, std::span<const std::string> patterns);

}  // namespace tallyset::rules
