#pragma once

#include <cstddef>

#include "search/ranking/ordered_sets.hpp"

namespace tallyset {

/// Sets, with the figures of the search that found them.
struct OrderedResult {
  std::unique_ptr<OrderedSets> sets;
  SearchStats stats;
};

/// The best `wanted` sets of a search, 1 or more, without bounds.
OrderedResult top_sets(const Source& source, const SearchOptions& options, std::size_t wanted,
                       Context& context);

}  // namespace tallyset
