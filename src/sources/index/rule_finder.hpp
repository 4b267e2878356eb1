#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "platform/compiler.hpp"
#include "sources/index/file_format.hpp"
#include "sources/index/trie.hpp"
#include "theory/shallow_cells.hpp"

namespace tallyset {

/// A count, and the rule of a set that is not free.
struct Derived {
  Count count = 0;
  RuleMask rule = 0;
};

/// Looks for empty cells in sets whose strict subsets are all stored. Items fall. It reuses the
/// work on the prefix that a set shares with the one before.
class RuleFinder {
 public:
  RuleFinder(const SetTrie& trie, std::size_t depth, Isa isa)
      : trie_{&trie}, depth_(depth), isa_(isa) {}

  /// The count and rule of a set that is not stored, if its bounds meet above 0.
  std::optional<Derived> derive(ItemSpan items);

 private:
  /// Reads a set that is not stored as one of support 0.
  struct Walk {
    using Node = SetTrie::Node;
    static constexpr Node kMissing{0, 1};
    const SetTrie* trie;

    [[nodiscard]] Node child(Node node, Item item) const {
      return node == kMissing ? node : trie->child(node, item).value_or(kMissing);
    }
    [[nodiscard]] Count support(Node node) const {
      return node == kMissing ? 0 : trie->count(node);
    }
  };
  using Cells = ShallowCells<Walk::Node>;

  Cells& table(ItemSpan items);

  Walk trie_;
  std::size_t depth_;
  Isa isa_;
  /// The last set, and the tables of each of its prefixes.
  std::vector<Item> items_;
  std::vector<Cells> tables_;
};

inline bool has_fewer_bits(RuleMask left, RuleMask right) {
  for (; left != 0 && right != 0; left &= left - 1) right &= right - 1;
  return right != 0;
}

/// Calls `visit(removed, adds)` for each term of the identity that an empty cell gives: the support
/// of any superset is the sum, over the non-empty subsets of the rule, of its support with these
/// items removed, added for an odd number of them and subtracted for an even number.
template <typename Visit>
void for_each_term(RuleMask rule, Visit&& visit) {
  for (RuleMask removed = rule; removed != 0; removed = (removed - 1) & rule) {
    visit(removed, has_odd_parity(removed));
  }
}

}  // namespace tallyset
