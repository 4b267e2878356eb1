#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "tallyset/context.hpp"

namespace tallyset {

/// Nodes [first, end) of one level of a trie.
struct NodeRun {
  std::size_t level;
  std::size_t first;
  std::size_t end;
};

inline constexpr std::size_t kNodesPerRun = std::size_t{1} << 14U;

/// Appends the runs that threads share a level by. Each starts at a multiple of 8.
inline void add_node_runs(std::size_t level, std::size_t size, std::vector<NodeRun>& runs) {
  for (std::size_t first = 0; first < size; first += kNodesPerRun) {
    runs.push_back({level, first, std::min(size, first + kNodesPerRun)});
  }
}

/// Calls `work(place in runs, worker)` for each run, and starts no thread for a small trie.
template <typename Work>
void share_runs(std::span<const NodeRun> runs, Context& context, const Work& work) {
  std::size_t nodes = 0;
  for (const NodeRun& run : runs) nodes += run.end - run.first;
  if (nodes > 2 * kNodesPerRun) return context.parallel_for(runs.size(), work);
  for (std::size_t at = 0; at < runs.size(); ++at) work(at, 0);
}

}  // namespace tallyset
