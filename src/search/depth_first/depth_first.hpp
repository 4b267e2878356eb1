#pragma once

#include "tallyset/search.hpp"

namespace tallyset {

/// The search for frequent, closed and maximal sets. `options.with` has no repeats.
void search_depth_first(const Dataset& data, const SearchOptions& options, Sink& sink,
                        Context& context);

}  // namespace tallyset
