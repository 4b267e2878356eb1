#pragma once

#include <string_view>

namespace tallyset {

/// What a finding must beat.
enum class Chance {
  /// Both independent items and items that are unrelated among baskets of one size, in the same
  /// direction. Large baskets hold more of everything, and this does not take that for affinity.
  kSizes,
  /// Independent items.
  kIndependent,
};

/// "sizes" or "independent". Anything else is a UsageError.
Chance parse_chance(std::string_view name);

}  // namespace tallyset
