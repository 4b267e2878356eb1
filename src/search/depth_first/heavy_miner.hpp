#pragma once

#include <cstddef>

#include "tallyset/search.hpp"

namespace tallyset {

/// The search of miner.hpp for baskets that are too heavy for its 32-bit kernels. It keeps to one
/// plain form, lists of rows. `baskets` all hold the options' `with`, and are at least `min_count`.
void search_heavy_baskets(const Baskets& baskets, std::size_t item_count,
                          const SearchOptions& options, Sink& sink, Context& context);

}  // namespace tallyset
