#pragma once

#include <cstddef>

#include "search/ranking/itemsets.hpp"

namespace tallyset {

/// The best `wanted` sets of a search, 1 or more, without bounds.
OrderedSets top_sets(const Source& source, const SearchOptions& options, std::size_t wanted,
                     Context& context);

}  // namespace tallyset
