#pragma once

#include <cstdint>

namespace tallyset {

/// 2^64 over the golden ratio. Its multiples spread evenly in their high bits, which pick a slot.
inline constexpr std::uint64_t kHashMultiplier = 0x9E3779B97F4A7C15U;

}  // namespace tallyset
