#pragma once

#include "sources/index/stored_sets.hpp"
#include "tallyset/search.hpp"

namespace tallyset {

/// Lists the sets of a closed index that pass the threshold, the sizes and `with` of `options`.
void list_stored_closed_sets(const StoredSets& sets, const SearchOptions& options, Sink& sink,
                             Context& context);

}  // namespace tallyset
