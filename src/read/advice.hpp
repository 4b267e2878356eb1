#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tallyset/read.hpp"

/// The parts of messages that tell users what to type, in the words of their interface.
namespace tallyset::reading {

/// A read option by its name on the command line, with its value if it is to be shown.
struct Setting {
  std::string_view name;
  std::optional<std::string> value;
};

/// `--skip-lines 2`, or `skip_lines=2`.
std::string spell(const ReadOptions& options, const Setting& setting);

/// The user's command with `settings` added, or only those when the command is not known.
std::string command_with(const ReadOptions& options, std::span<const Setting> settings);
inline std::string command_with(const ReadOptions& options,
                                std::initializer_list<Setting> settings) {
  return command_with(options, std::span(settings.begin(), settings.size()));
}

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
