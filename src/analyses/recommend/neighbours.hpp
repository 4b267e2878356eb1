#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "analyses/recommend/evidence.hpp"

namespace tallyset::recommend {

/// Every estimate starts from this many imagined baskets in which the body says nothing, so that a
/// few real ones cannot make it large. It is the ridge of the regression.
inline constexpr double kPriorBaskets = 10;

/// The sum of the squares of the item's departures from its mean, with the ridge.
double spread(const Evidence& evidence, Item item);

/// The standard deviation that the count of two independent items has.
double noise(const Evidence& evidence, Item one, Item other);

/// For each item, in rising order, the few others that say most about it: those whose correlation
/// with it is greatest, once one standard deviation of noise is taken off. Items that are tied by
/// construction would explain each other fully and say nothing, so they are never neighbours.
ItemLists choose_neighbours(const Evidence& evidence, Context& context);

}  // namespace tallyset::recommend
