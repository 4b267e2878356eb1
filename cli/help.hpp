#pragma once

#include <span>
#include <string>
#include <string_view>

#include "tallyset/command.hpp"

namespace tallyset::cli {

/// What `tallyset --help` and `tallyset COMMAND --help` print.
std::string overview();
std::string help(const Description& description);

/// Such as "tallyset table SOURCE ITEM... [OPTIONS]".
std::string usage(const Description& description);
bool is_operand(const Description& description, const Option& row);

/// "did you mean X?" for the name that `word` begins or nearly spells, or else `otherwise`.
std::string suggestion(std::string_view word, std::span<const std::string> names,
                       std::string_view otherwise);

}  // namespace tallyset::cli
