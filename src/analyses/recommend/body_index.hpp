#pragma once

#include <cstdint>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/types.hpp"

namespace tallyset::recommend {

/// A rule's position in a list that is ranked best first.
using Rank = std::uint32_t;

/// A trie over the bodies of ranked rules, rarest item first, so that a basket walks only paths
/// that it holds. Each node knows the best rule and the heads below it, and a search skips the
/// subtrees that cannot improve on what it has.
class BodyIndex {
 public:
  /// Rule r says that bodies[r], which is not empty, suggests heads[r]. Items are below
  /// `item_count`.
  BodyIndex(const ItemLists& bodies, ItemSpan heads, std::size_t item_count, Context& context);

  /// One thread's searches.
  class Search {
   public:
    explicit Search(const BodyIndex& index);

    /// The best rule for each of the `top` best heads outside `basket`, best first. `top` is at
    /// least 1.
    std::span<const Rank> run(ItemSpan basket, std::size_t top);

   private:
    void visit(std::uint32_t node);
    void offer(Rank rank, Item head);

    const BodyIndex& index_;
    std::size_t top_ = 1;
    /// For each item: 0 if the basket holds it, else 1 more than the best rank that suggests it.
    std::vector<Rank> bars_;
    std::vector<Item> suggested_;
    std::vector<Rank> ranks_;
    std::vector<std::uint32_t> roots_;
    /// Only rules ranked before this can still be among the best.
    Rank cutoff_ = 0;
    std::uint64_t wanted_heads_ = 0;
  };

 private:
  struct Node {
    /// One bit for each of the 63 commonest items, and one for all the rest.
    std::uint64_t heads;
    Item item;
    Rank best;
    /// Children and the node's own rules, each by rank. They end where the next node's begin.
    std::uint32_t first_child;
    std::uint32_t first_rule;
  };
  struct Entry {
    Rank rank;
    Item head;
  };

  Buffer<Node> nodes_;
  Buffer<Entry> entries_;
  /// For each item, the root's child, or 0.
  std::vector<std::uint32_t> root_of_;
};

}  // namespace tallyset::recommend
