#pragma once

#include <optional>
#include <span>
#include <string>

#include "tallyset/read.hpp"

namespace tallyset::reading {

/// The layout that the options name or imply.
std::optional<Layout> chosen_layout(const ReadOptions& options);

/// Throws UsageError for options that are out of range or at odds with each other.
void check_options(const ReadOptions& options);

/// Throws UsageError for options that pick other rows, columns or labels than an index was built
/// from, since it could only ignore them.
void require_settings(const ReadOptions& options, const ReadSettings& settings);

/// "comma", "tab", or the character in quotes.
std::string separator_name(char separator);

/// What a Dataset records. Options that only say how a file spells its rows are left out, so that
/// the same rows give the same index from a file and from memory.
ReadSettings settings_of(const ReadOptions& options, const ReadReport& report);

}  // namespace tallyset::reading
