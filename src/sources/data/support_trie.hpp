#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "base/tuning.hpp"
#include "baskets/covers.hpp"
#include "sets/prefix_tree.hpp"
#include "tallyset/context.hpp"

namespace tallyset {

/// The trie of all sets, grown where it is walked. A support is counted the first time it is asked
/// for. Listed sets share most of their subsets, so a table then costs look-ups and not counts.
/// Items fall along a path.
class SupportTrie {
 public:
  using Node = PrefixTree::Node;

  /// The covers and the context must outlive it.
  SupportTrie(const Covers& covers, Context& context)
      : counter_(covers, context.isa()),
        item_counts_(covers.data().dictionary().counts()),
        context_(&context),
        tree_(context),
        supports_{covers.basket_count()} {}

  [[nodiscard]] static Node root() { return PrefixTree::kRoot; }

  Node child(Node node, Item item) {
    const Node child = tree_.child(node, item);
    if (child == supports_.size()) {
      supports_.push_back(node == root() ? item_counts_[item] : kUncounted);
    }
    return child;
  }

  Count support(Node node) {
    if (supports_[node] == kUncounted) supports_[node] = count(node);
    return supports_[node];
  }

  /// Forgets everything once the trie has grown large. Invalidates every node.
  void trim() {
    if (tree_.size() < tuning::kRememberedSupports) return;
    tree_ = PrefixTree(*context_);
    supports_.resize(1);
  }

 private:
  static constexpr Count kUncounted = ~Count{0};
  static constexpr std::size_t kCountsPerCheckpoint = 256;

  Count count(Node node) {
    if (++counted_ % kCountsPerCheckpoint == 0) context_->checkpoint();
    if (supports_[tree_.parent(node)] == 0) return 0;
    path_.clear();
    for (; node != root(); node = tree_.parent(node)) path_.push_back(tree_.item(node));
    std::ranges::reverse(path_);
    return counter_.support(path_);
  }

  CoverCounter counter_;
  std::span<const Count> item_counts_;
  Context* context_;
  PrefixTree tree_;
  std::vector<Count> supports_;
  std::vector<Item> path_;
  std::size_t counted_ = 0;
};

}  // namespace tallyset
