#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "tallyset/types.hpp"

namespace tallyset {

/// A family of sets that holds every subset of its members, each linked to its immediate subsets.
/// The count of any subset is then a step or two away, without hashing or searching.
struct Lattice {
  /// Stands for an item. The user chooses the numbering, and keys rise within a set.
  using Key = std::uint32_t;
  /// A set's position within its level.
  using Node = std::uint32_t;

  /// The sets of one size k, in lexicographic order.
  struct Level {
    Buffer<Key> last;
    Buffer<Count> counts;
    /// For each set, k nodes of the level below: the set without its first key, without its
    /// second, and so on. The final one is the set's parent.
    Buffer<Node> links;
    /// The sets that add a greater key to set i are nodes [children[i], children[i + 1]) of the
    /// level above.
    Buffer<Node> children;

    [[nodiscard]] std::size_t size() const { return counts.size(); }

    void add(Key key, Count count, std::span<const Node> subsets) {
      last.push_back(key);
      counts.push_back(count);
      links.insert(links.end(), subsets.begin(), subsets.end());
    }
    /// Appends the sets that another task found.
    void append(const Level& more);
  };

  /// Only the empty set, which `total` baskets hold.
  explicit Lattice(Count total = 0) : levels(1) { levels[0].counts.push_back(total); }

  /// Adds the sets of the next size, and tells their parents where they are.
  void add_level(Level level);

  /// Throws LimitError unless a level can hold this many sets.
  static void require_node_range(std::size_t sets);

  [[nodiscard]] Count total() const { return levels[0].counts[0]; }

  /// The set without its key at `position`.
  [[nodiscard]] Node without(std::size_t size, Node node, std::size_t position) const {
    return levels[size].links[node * size + position];
  }

  /// The count of the subset that keeps the j-th key if bit j of `kept` is set.
  [[nodiscard]] Count subset_count(std::size_t size, Node node, std::uint64_t kept) const {
    // Dropping from the end leaves the earlier positions as they are.
    for (auto dropped = ((std::uint64_t{1} << size) - 1) & ~kept; dropped != 0; --size) {
      const auto position = static_cast<std::size_t>(std::bit_width(dropped) - 1);
      node = without(size, node, position);
      dropped ^= std::uint64_t{1} << position;
    }
    return levels[size].counts[node];
  }

  /// Writes the counts of the set without each subset of its first `keys` keys: bit j of a
  /// position in `counts` says that the j-th key is left out.
  void subset_counts(std::size_t size, Node node, std::size_t keys, Count* counts) const {
    counts[0] = levels[size].counts[node];
    for (std::size_t j = 0; j < keys; ++j) {
      subset_counts(size - 1, without(size, node, j), j, counts + (std::size_t{1} << j));
    }
  }

  /// Fills `keys`, whose length gives the set's size.
  void read(Node node, std::span<Key> keys) const {
    for (std::size_t size = keys.size(); size > 0; --size) {
      keys[size - 1] = levels[size].last[node];
      node = without(size, node, size - 1);
    }
  }

  /// Indexed by size.
  std::vector<Level> levels;
};

/// Walks the children of one set in search of rising keys.
class ChildCursor {
 public:
  /// `parent` is a set of `size` keys.
  ChildCursor(const Lattice& lattice, std::size_t size, Lattice::Node parent)
      : last_(lattice.levels[size + 1].last.data()),
        node_(lattice.levels[size].children[parent]),
        end_(lattice.levels[size].children[parent + 1]) {}

  /// Moves to the first child whose last key is not below `key`, and says if it is equal.
  bool seek(Lattice::Key key) {
    constexpr int kNearby = 8;
    for (int step = 0; step < kNearby; ++step, ++node_) {
      if (node_ == end_) return false;
      if (last_[node_] >= key) return last_[node_] == key;
    }
    node_ = static_cast<Lattice::Node>(std::lower_bound(last_ + node_, last_ + end_, key) - last_);
    return node_ != end_ && last_[node_] == key;
  }

  [[nodiscard]] Lattice::Node node() const { return node_; }
  [[nodiscard]] std::span<const Lattice::Key> rest() const { return {last_ + node_, last_ + end_}; }

 private:
  const Lattice::Key* last_;
  Lattice::Node node_;
  Lattice::Node end_;
};

/// Finds the candidates for a lattice's next level, with the scratch space of one thread.
///
/// A key extends a set when it extends each subset that is one key smaller, so the candidates are
/// the intersection of those subsets' children. The places where they meet are the candidate's own
/// links.
class LatticeJoin {
 public:
  /// The top level of `lattice` holds sets of one or more keys.
  explicit LatticeJoin(const Lattice& lattice)
      : lattice_(&lattice), size_(lattice.levels.size() - 1), links_(size_ + 1) {}

  /// Calls `visit(key, links)`, by rising key, for each set that adds a greater key to `parent` and
  /// has all its immediate subsets in the top level.
  template <typename Visit>
  void extend(Lattice::Node parent, const Visit& visit) {
    extend_by(parent, lattice_->levels[size_].last, visit, /*shortest=*/true);
  }

  /// The same among the rising `keys` alone.
  template <typename Visit>
  void extend(Lattice::Node parent, std::span<const Lattice::Key> keys, const Visit& visit) {
    extend_by(parent, keys, visit, /*shortest=*/false);
  }

 private:
  template <typename Visit>
  void extend_by(Lattice::Node parent, std::span<const Lattice::Key> keys, const Visit& visit,
                 bool shortest) {
    subsets_.clear();
    for (std::size_t j = size_; j-- > 0 && !keys.empty();) {
      ChildCursor& cursor =
          subsets_.emplace_back(*lattice_, size_ - 1, lattice_->without(size_, parent, j));
      cursor.seek(lattice_->levels[size_].last[parent] + 1);
      if (shortest && cursor.rest().size() < keys.size()) keys = cursor.rest();
    }
    links_[size_] = parent;
    for (const Lattice::Key key : keys) {
      if (!std::ranges::all_of(subsets_, [&](ChildCursor& each) { return each.seek(key); }))
        continue;
      for (std::size_t j = 0; j < size_; ++j) links_[size_ - 1 - j] = subsets_[j].node();
      visit(key, std::span<const Lattice::Node>(links_));
    }
  }

  const Lattice* lattice_;
  std::size_t size_;
  /// In reverse order of the parent's links, so that its siblings come first.
  std::vector<ChildCursor> subsets_;
  std::vector<Lattice::Node> links_;
};

}  // namespace tallyset
