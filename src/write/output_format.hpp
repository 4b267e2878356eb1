#pragma once

#include <optional>
#include <string_view>

namespace tallyset {

enum class Format { kTable, kCsv, kJsonl, kFimi };

/// An unknown name is a UsageError.
Format parse_format(std::string_view name);

/// Throws UsageError, with `remedy`, if the extension promises a format that no command writes.
void refuse_foreign_format(std::string_view path, std::string_view remedy);

/// The format that a file's extension stands for, if any. One that promises something we do not
/// write, such as .gz or .xlsx, is a UsageError.
std::optional<Format> format_of_path(std::string_view path);

}  // namespace tallyset
