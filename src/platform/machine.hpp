#pragma once

#include <cstddef>

namespace tallyset {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20U;

/// The most threads that a user may ask for.
inline constexpr std::size_t kMaxThreads = 1024;

/// The cores that affinity and a container's quota let this process use.
unsigned usable_cores();

/// The memory that this process can still take before the machine or its container runs out.
std::size_t obtainable_memory();

/// The process's resident memory that no file backs, which the system cannot reclaim.
std::size_t private_memory();

/// The most resident memory that the process has had, in bytes.
std::size_t peak_memory();

}  // namespace tallyset
