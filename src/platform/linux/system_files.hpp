#pragma once

// The limits that Linux states in /proc and /sys. Each function looks for those two folders in
// `root`, which is empty but in tests.

#include <cstddef>
#include <optional>
#include <string>

namespace tallyset {

/// The start of a file under /proc or /sys; empty when there is none.
std::string read_system_file(const std::string& path);

/// The smallest quota of this process's cgroups, in cores and rounded up.
std::optional<std::size_t> quota_in_cores(const std::string& root);

/// The least memory that the machine or any of this process's cgroups has left.
std::optional<std::size_t> memory_available(const std::string& root);

}  // namespace tallyset
