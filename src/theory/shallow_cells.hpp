#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "tallyset/types.hpp"
#include "theory/shallow_table.hpp"

namespace tallyset {

/// The subsets that lack at most `depth` items of a set, and from them its cells of at most that
/// depth. The set grows an item at a time, in the order of a trie as in inclusion_exclusion.hpp.
template <typename Node>
class ShallowCells {
 public:
  /// Starts over from the empty set.
  void reset(const Node& root, std::size_t depth) {
    nodes_.assign(1, root);
    depths_.assign(1, 0);
    size_ = 0;
    depth_ = depth;
  }

  /// Starts over from the set of `other`.
  void reset(const ShallowCells& other) {
    nodes_ = other.nodes_;
    depths_ = other.depths_;
    size_ = other.size_;
    depth_ = other.depth_;
  }

  template <typename Trie>
  void add_item(Trie& trie, Item item) {
    const std::size_t before = nodes_.size();
    if (size_++ < depth_) {
      nodes_.resize(2 * before);
      depths_.resize(2 * before);
      std::copy_n(nodes_.begin(), before, nodes_.begin() + before);
      for (std::size_t at = 0; at < before; ++at) depths_[before + at] = depths_[at] + 1;
    } else {
      for (std::size_t at = 0; at < before; ++at) {
        if (depths_[at] == depth_) continue;
        nodes_.push_back(nodes_[at]);
        depths_.push_back(depths_[at] + 1);
      }
    }
    for (std::size_t at = 0; at < before; ++at) nodes_[at] = trie.child(nodes_[at], item);
  }

  /// The cells, by rising position in the whole table, so the set's support is first.
  template <typename Trie>
  std::span<Count> cells(Trie& trie, Isa isa) {
    cells_.resize(nodes_.size());
    std::ranges::transform(nodes_, cells_.begin(), [&](auto node) { return trie.support(node); });
    shallow_inclusion_exclusion(cells_, depths_, size_, depth_, isa);
    return cells_;
  }

  /// The depth of each of those cells.
  [[nodiscard]] std::span<const std::uint8_t> depths() const { return depths_; }

  /// The deduction bounds of a set that is not empty, or nothing when its strict subsets pin its
  /// support. An empty cell of a strict subset, at less than the full depth, splits into empty
  /// cells of both parities. Until one turns up each such cell holds a basket, so the table stays
  /// within a factor of the set's size of the data.
  template <typename Trie>
  std::optional<Interval> bounds(Trie& trie, ItemSpan items, std::size_t depth, Isa isa) {
    reset(trie.root(), depth);
    for (const Item item : items.first(items.size() - 1)) {
      add_item(trie, item);
      if (depth == 1 || size_ == 1) continue;
      const auto [even, odd] = smallest(cells(trie, isa), depth - 1);
      if (even == 0 || odd == 0) return std::nullopt;
    }
    add_item(trie, items.back());
    const auto [even, odd] = smallest(cells(trie, isa), depth);
    return Interval{cells_[0] - even, cells_[0] + odd};
  }

 private:
  /// The smallest cell of even and that of odd depth, up to `deepest`.
  [[nodiscard]] std::array<Count, 2> smallest(std::span<const Count> of,
                                              std::size_t deepest) const {
    std::array<Count, 2> least{of[0], of[1]};
    for (std::size_t cell = 2; cell < of.size(); ++cell) {
      Count& side = least[depths_[cell] % 2];
      if (depths_[cell] <= deepest) side = std::min(side, of[cell]);
    }
    return least;
  }

  std::vector<Node> nodes_;
  std::vector<std::uint8_t> depths_;
  Buffer<Count> cells_;
  std::size_t size_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace tallyset
