#pragma once

#include <memory>

#include "sources/index/stored_sets.hpp"
#include "sources/index/support_graph.hpp"
#include "tallyset/counter.hpp"

namespace tallyset {

/// Counts from the stored sets, which are not closed ones. It may give 0 for a candidate that has
/// a strict subset which is not free at `search_depth`.
std::unique_ptr<Counter> make_trie_counter(const StoredSets& sets, std::size_t search_depth,
                                           Context& context);

/// Counts from a SupportGraph, which it derives first. An infrequent candidate gets 0.
std::unique_ptr<Counter> make_graph_counter(const StoredSets& sets, const GraphOptions& options,
                                            Context& context);

}  // namespace tallyset
