#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/hashing.hpp"
#include "baskets/covers.hpp"
#include "tallyset/context.hpp"

namespace tallyset {

/// The trie of all sets, grown where it is walked. A support is counted the first time it is asked
/// for. Listed sets share most of their subsets, so a table then costs look-ups and not counts.
/// Items fall along a path.
class SupportTrie {
 public:
  using Node = std::uint32_t;

  /// The covers, the counts and the context must outlive it.
  SupportTrie(const Covers& covers, std::span<const Count> item_counts, Context& context);

  [[nodiscard]] static Node root() { return 0; }

  Node child(Node node, Item item) {
    std::size_t slot = first_slot(node, item);
    for (; slots_[slot].child != root(); slot = (slot + 1) & (slots_.size() - 1)) {
      if (slots_[slot].parent == node && slots_[slot].item == item) return slots_[slot].child;
    }
    return add(slot, node, item);
  }

  Count support(Node node) {
    return entries_[node].support == kUncounted ? count(node) : entries_[node].support;
  }

  /// Forgets everything once the trie has grown large. Invalidates every node.
  void trim();

 private:
  static constexpr Count kUncounted = ~Count{0};

  struct Entry {
    Node parent;
    Item item;
    Count support;
  };
  /// Empty when its child is the root.
  struct Slot {
    Node parent = 0;
    Item item = 0;
    Node child = 0;
  };

  [[nodiscard]] std::size_t first_slot(Node node, Item item) const {
    return (((std::uint64_t{node} << 32U) | item) * kHashMultiplier) >> shift_;
  }
  Node add(std::size_t slot, Node node, Item item);
  void rehash(std::size_t slot_count);
  Count count(Node node);

  CoverCounter counter_;
  std::span<const Count> item_counts_;
  Context* context_;
  std::vector<Entry> entries_;
  std::vector<Slot> slots_;
  int shift_ = 0;
  std::vector<Item> path_;
  std::size_t counted_ = 0;
};

}  // namespace tallyset
