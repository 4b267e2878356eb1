#pragma once

#include <optional>
#include <span>

#include "analyses/chance/size_model.hpp"
#include "analyses/dependence/significance.hpp"

namespace tallyset {

/// Tests a set's count against items that are unrelated among baskets of one size, on the side of
/// independence that `above` gives. Gives ln of the corrected p, or nothing when it does not pass.
///
/// A larger set must pass for every way of cutting it in two, and each cut must beat independence
/// too. Otherwise any item would join a pair that is really related.
std::optional<double> test_for_size(const SizeModel& model, const Significance& significance,
                                    ItemSpan items, std::span<const Count> cells, bool above);

}  // namespace tallyset
