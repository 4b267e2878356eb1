#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <span>
#include <vector>

#include "sources/index/plain_trie.hpp"
#include "tallyset/sink.hpp"

namespace tallyset {

/// What a trie holds before any set is added.
struct TrieStart {
  Count basket_count = 0;
  /// Of each item of the trie.
  std::span<const Count> item_counts;
  /// Turns the search's items into those of the trie.
  ItemSpan numbers;
  std::size_t most_sets = kUnlimited;
};

/// Gathers the sets of a search into the levels of a trie.
class TrieCollector : public Sink {
 public:
  /// Ends a search that has found more than `most_sets` of two or more items.
  struct TooManySets : std::exception {};

  /// Call it once, after the search. The levels start with the root's and that of all the items,
  /// and view the collector's memory.
  virtual std::vector<PlainLevel> take_levels() = 0;

  [[nodiscard]] const std::vector<Count>& sets_by_size() const { return sets_by_size_; }

 protected:
  TrieCollector(const TrieStart& start, Context& context);

  /// For commits.
  void count_sets(std::size_t size, std::size_t sets);

  /// The levels of a trie with `sizes[k]` nodes of k items from 2 on, whose last number is 0. It
  /// fills in the end of each level's children, the root, and the items but for their children, all
  /// with hints of 0. A hint has a bit for each item and one more if it `has_rules`.
  std::vector<PlainLevel> make_levels(std::vector<std::size_t> sizes, bool has_rules);

  [[nodiscard]] const TrieStart& start() const { return start_; }
  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] unsigned item_width() const { return item_width_; }
  [[nodiscard]] unsigned count_width() const { return NodeField::width_for(start_.basket_count); }

 private:
  TrieStart start_;
  Context* context_;
  unsigned item_width_;
  Buffer<char> levels_;
  std::vector<Count> sets_by_size_{0};
  std::size_t longer_sets_ = 0;
};

/// The bytes of a hint with a rule, for a set of `size` items.
unsigned rule_hint_width(std::size_t size);

/// For a search that gives SetBatch::rules at `min_count`. `numbers` keeps the order of the items.
std::unique_ptr<TrieCollector> make_level_collector(const TrieStart& start, Count min_count,
                                                    Context& context);

/// For sets in any order. If they are `closed`, each is marked, and a node has the highest count at
/// or below it. Otherwise every subset of a set is among them.
std::unique_ptr<TrieCollector> make_set_sorter(const TrieStart& start, bool closed,
                                               Context& context);

/// Throws LimitError unless a trie can have this many nodes below its items.
void require_node_count(std::size_t nodes);

}  // namespace tallyset
