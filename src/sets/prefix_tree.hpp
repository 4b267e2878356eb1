#pragma once

#include <cstdint>

#include "base/pair_map.hpp"
#include "tallyset/context.hpp"
#include "tallyset/error.hpp"
#include "tallyset/types.hpp"

namespace tallyset {

/// A growing trie that knows only each node's parent. A node's number is above its parent's.
class PrefixTree {
 public:
  using Node = std::uint32_t;
  static constexpr Node kRoot = 0;

  explicit PrefixTree(Context& context) : context_(&context) {}

  [[nodiscard]] std::size_t size() const { return links_.size(); }
  [[nodiscard]] Node parent(Node node) const { return links_[node].parent; }
  [[nodiscard]] Item item(Node node) const { return links_[node].item; }

  /// Adds the child if it is new.
  Node child(Node parent, Item item) {
    const Node node = children_.insert(parent, item, static_cast<Node>(size()));
    if (node == size()) {
      if (size() == links_.capacity()) make_room();
      links_.push_back({parent, item});
    }
    return node;
  }

 private:
  struct Link {
    Node parent;
    Item item;
  };

  void make_room() {
    constexpr std::size_t kBytesPerNode = 96;
    if (size() >= std::size_t{1} << 31U) {
      throw LimitError("at most 2^31 sets can be held; raise the threshold");
    }
    context_->require_memory(size() * kBytesPerNode, "a tree of sets");
    links_.reserve(2 * size());
  }

  Context* context_;
  Buffer<Link> links_{Link{kRoot, 0}};
  PairMap children_;
};

}  // namespace tallyset
