#pragma once

#include <cstddef>
#include <memory>

#include "tallyset/counter.hpp"

namespace tallyset {

/// A counter for baskets that are too heavy for 32-bit counts. It writes the weights in a base so
/// small that the rows under each digit are not, counts each digit on its own, and adds up.
std::unique_ptr<Counter> make_heavy_counter(const Baskets& baskets, std::size_t item_count,
                                            Context& context);

}  // namespace tallyset
