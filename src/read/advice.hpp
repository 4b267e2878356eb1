#pragma once

#include <span>
#include <string>
#include <vector>

#include "tallyset/read.hpp"

/// The parts of messages that tell users what to type.
namespace tallyset::reading {

/// The names in quotes, as a list.
std::string list_names(std::span<const std::string> names);

/// What is known of a table whose layout is in doubt.
struct Doubt {
  std::string subject;
  /// The first row.
  std::vector<std::string> names;
  /// False when the first row looks like data.
  bool has_header = true;
  /// The lines up to and including the header. 0 for a table in memory.
  std::size_t header_lines = 0;
  /// The columns that stand in the way of reading it as one-hot.
  std::vector<std::string> not_boolean;
};

/// Throws the UsageError that shows the columns and the command for each reading.
[[noreturn]] void ask_for_layout(const Doubt& doubt, const ReadOptions& options);

}  // namespace tallyset::reading
