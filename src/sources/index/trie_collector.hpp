#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <vector>

#include "sets/prefix_tree.hpp"
#include "sources/index/file_format.hpp"
#include "tallyset/sink.hpp"

namespace tallyset {

/// Stands for the rule of a set that is not free, until that is worked out.
inline constexpr std::uint64_t kHintRuleWanted = 2;

/// Gathers the sets of a search, in whatever order they come, into the levels of a trie.
///
/// Most sets start no longer one, so a set is only appended to a list, under the node of its
/// prefix. The prefixes alone go into a tree, and the two are merged at the end.
class TrieCollector final : public Sink {
 public:
  /// Ends a search that has found more than `most_sets`.
  struct TooManySets : std::exception {};

  /// `numbers` turns the search's items into those of `head`, and keeps their order.
  TrieCollector(const IndexHead& head, ItemSpan numbers, std::size_t most_sets, Context& context);

  std::unique_ptr<Lane> open_lane() override;

  [[nodiscard]] const std::vector<Count>& sets_by_size() const { return sets_by_size_; }

  /// Leaves the collector spent.
  std::vector<PlainLevel> take_levels();

 private:
  class CollectorLane;

  enum class Role : std::uint8_t { kFree, kNotFree, kDerivable };

  /// A set of two or more items.
  struct Leaf {
    PrefixTree::Node prefix;
    Item item;
    std::uint64_t count : kMaxFieldBits;
    std::uint64_t hint : 64 - kMaxFieldBits;
  };

  void make_room();
  /// Orders `leaves_` by prefix, and returns where those of each prefix start.
  Buffer<std::uint32_t> group_leaves();

  [[nodiscard]] Role role_of(Count count, const Interval* bounds) const;
  /// `items` fall.
  void add(ItemSpan items, Count count, Role role);
  PrefixTree::Node node_of(ItemSpan items);

  const IndexHead* head_;
  ItemSpan numbers_;
  std::size_t most_sets_;
  Context* context_;
  PrefixTree tree_;
  Buffer<Leaf> leaves_;
  /// For the nodes of the tree.
  Buffer<Count> counts_;
  Buffer<std::uint8_t> hints_;
  /// The nodes along the last prefix, from its first item on.
  std::vector<PrefixTree::Node> path_;
  std::vector<Count> sets_by_size_;
};

}  // namespace tallyset
