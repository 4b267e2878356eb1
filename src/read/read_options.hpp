#pragma once

#include <optional>
#include <span>
#include <string>

#include "tallyset/read.hpp"

namespace tallyset::reading {

/// The layout that the options name or imply.
std::optional<Layout> chosen_layout(const ReadOptions& options);

inline bool splits_cells(const ReadOptions& options) {
  return options.split.value_or(kNoSplit) != kNoSplit;
}

/// Throws UsageError for options that are out of range or at odds with each other.
void check_options(const ReadOptions& options);

/// As parse_separator reads it: "comma", "tab", or the character. kNoSplit is "none".
std::string separator_word(char separator);

/// "comma", "tab", or the character in quotes.
std::string separator_name(char separator);

/// What a Dataset records: the options that the table marks as stored, and the edges of the bins.
ReadSettings settings_of(const ReadOptions& options, const ReadReport& report);

}  // namespace tallyset::reading
