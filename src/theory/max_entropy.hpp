#pragma once

#include <span>

#include "tallyset/types.hpp"

// Adding t to a set's support, while every strict subset keeps its own, adds t to each cell of even
// depth and takes it from each of odd depth. The entropy is concave in t, and greatest where the
// products of the even and of the odd cells are equal.
namespace tallyset {

/// Whether the maximum-entropy support may be `gap` or more away from the real one. Never wrong
/// when it says no, and far cheaper than finding the maximum. `bounds` are the table's.
bool may_depart_from_max_entropy(std::span<const Count> cells, Interval bounds, double gap);

/// max_entropy_support for a table whose bounds are known.
double max_entropy_support(std::span<const Count> cells, Interval bounds);

}  // namespace tallyset
