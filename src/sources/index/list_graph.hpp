#pragma once

#include "sources/index/support_graph.hpp"
#include "tallyset/search.hpp"
#include "tallyset/sink.hpp"

namespace tallyset {

/// Sends the frequent, closed or maximal sets of `graph` to `sink`, without bounds. For the last
/// two, the graph reaches one item past `options.max_size`.
void list_graph(const SupportGraph& graph, const SearchOptions& options, Sink& sink,
                Context& context);

}  // namespace tallyset
