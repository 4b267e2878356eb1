#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "analyses/rules/set_pile.hpp"

namespace tallyset::rules {

/// A set's position within its level.
using Node = std::uint32_t;

/// Some of a set's literals: bit j stands for the j-th. A lattice holds all 2^k subsets of a set
/// of k literals, so k stays far below 64.
using Mask = std::uint64_t;

[[nodiscard]] inline Mask whole_set(std::size_t size) { return (Mask{1} << size) - 1; }

/// The sets of one size k, in lexicographic order.
struct Level {
  Buffer<Literal> last;
  Buffer<Count> counts;
  /// For each set, k nodes of the level below: the set without its first literal, without its
  /// second, and so on. The final one is the set's parent.
  Buffer<Node> links;
  /// The sets that add a greater literal to set i are nodes [children[i], children[i + 1]) of
  /// the level above.
  Buffer<Node> children;

  [[nodiscard]] std::size_t size() const { return counts.size(); }
};

/// Walks the children of one set in search of rising literals.
class ChildCursor {
 public:
  ChildCursor(const Level& parents, const Level& level, Node parent)
      : last_(level.last.data()),
        node_(parents.children[parent]),
        end_(parents.children[parent + 1]) {}

  /// Moves to the first child whose last literal is not below `literal`, and says if it is equal.
  bool seek(Literal literal) {
    constexpr int kNearby = 8;
    for (int step = 0; step < kNearby; ++step, ++node_) {
      if (node_ == end_) return false;
      if (last_[node_] >= literal) return last_[node_] == literal;
    }
    node_ = static_cast<Node>(std::lower_bound(last_ + node_, last_ + end_, literal) - last_);
    return node_ != end_ && last_[node_] == literal;
  }

  [[nodiscard]] Node node() const { return node_; }
  [[nodiscard]] std::span<const Literal> rest() const { return {last_ + node_, last_ + end_}; }

 private:
  const Literal* last_;
  Node node_;
  Node end_;
};

/// A family of sets that holds every subset of its members, each linked to its immediate subsets.
/// The counts behind a rule are then a step or two away, without hashing or searching.
struct Lattice {
  /// Indexed by size. Level 0 is the empty set, and the last level has no sets.
  std::vector<Level> levels;

  [[nodiscard]] Count total() const { return levels[0].counts[0]; }
  [[nodiscard]] std::size_t largest_size() const { return levels.size() - 2; }

  /// The set without its literal at `position`.
  [[nodiscard]] Node without(std::size_t size, Node node, std::size_t position) const {
    return levels[size].links[node * size + position];
  }

  /// The count of the subset that `kept` selects.
  [[nodiscard]] Count subset_count(std::size_t size, Node node, Mask kept) const {
    // Dropping from the end leaves the earlier positions as they are.
    for (Mask dropped = whole_set(size) & ~kept; dropped != 0; --size) {
      const auto position = static_cast<std::size_t>(std::bit_width(dropped) - 1);
      node = without(size, node, position);
      dropped ^= Mask{1} << position;
    }
    return levels[size].counts[node];
  }

  /// Fills `literals`, whose length gives the set's size.
  void read(Node node, std::span<Literal> literals) const {
    for (std::size_t size = literals.size(); size > 0; --size) {
      literals[size - 1] = levels[size].last[node];
      node = without(size, node, size - 1);
    }
  }
};

/// A lattice that has only the empty set, and not yet its closing level.
Lattice start_lattice(Count total);

/// Throws LimitError unless a level can hold this many sets.
void require_node_range(std::size_t sets);

/// Sorts and links the sets of `pile`. Of equal sets the later one stays. Throws UsageError when a
/// subset is missing.
Lattice build_lattice(SetPile pile, Count total, Context& context);

/// The frequent sets that are at most `max_extra` items larger than a generator (a set without a
/// subset of the same count), up to `max_size`. `stored` holds the frequent generators and their
/// frequent border.
Lattice grow_from_generators(const Lattice& stored, std::size_t max_extra, std::size_t max_size,
                             Context& context);

}  // namespace tallyset::rules
