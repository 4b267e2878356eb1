#include "sets/linked_lattice.hpp"

#include <limits>
#include <numeric>
#include <utility>

#include "tallyset/error.hpp"

namespace tallyset {

void Lattice::Level::append(const Level& more) {
  last.insert(last.end(), more.last.begin(), more.last.end());
  counts.insert(counts.end(), more.counts.begin(), more.counts.end());
  links.insert(links.end(), more.links.begin(), more.links.end());
}

void Lattice::add_level(Level level) {
  require_node_range(level.size());
  const std::size_t size = levels.size();
  Buffer<Node>& children = levels.back().children;
  children.assign(levels.back().size() + 1, 0);
  for (std::size_t node = 1; node <= level.size(); ++node) {
    ++children[level.links[node * size - 1] + 1];
  }
  std::partial_sum(children.begin(), children.end(), children.begin());
  levels.push_back(std::move(level));
}

void Lattice::require_node_range(std::size_t sets) {
  if (sets >= std::numeric_limits<Node>::max()) {
    throw LimitError("the search reached 2^32 sets of one size; raise the threshold");
  }
}

}  // namespace tallyset
