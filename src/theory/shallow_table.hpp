#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tallyset/isa.hpp"
#include "tallyset/types.hpp"

namespace tallyset {

/// Quick inclusion-exclusion on the d_l(k) positions of at most `depth` bits, in rising order, so
/// that shallow cells of a long set do not cost 2^k. `depths` holds the number of bits of each.
void shallow_inclusion_exclusion(std::span<Count> values, std::span<const std::uint8_t> depths,
                                 std::size_t items, std::size_t depth, Isa isa);

}  // namespace tallyset
