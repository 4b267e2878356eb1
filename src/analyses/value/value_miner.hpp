#pragma once

// A depth-first search for the sets of highest value, after Zida and others' EFIM.
//
// Each item has a *place*, and the items in baskets of little worth come first. A node is the data
// projected on a set, with equal rows merged. Its child adds one item, and keeps the later places.
// In one row, a set below the node is worth at most the node's own amount plus the positive amounts
// that can still join it. Summed over the rows with an item, that bounds every set with the item,
// which drops the item; with the later places alone it bounds the item's subtree. A row of negative
// worth adds nothing to a bound, since a larger set may leave that row behind.

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "analyses/value/amounts.hpp"
#include "analyses/value/kind_filter.hpp"
#include "analyses/value/leaders.hpp"

namespace tallyset {

struct ValueNode {
  struct Row {
    /// Its entries, by rising place.
    std::uint64_t begin;
    std::uint64_t end;
    Count weight;
    /// What the node's set is worth in the row.
    Amount amount;
  };
  struct Occurrence {
    std::uint32_t row;
    /// The row's entries up to and with this one. For the root, those before its first place.
    std::uint32_t skipped;
  };
  struct Child {
    std::uint32_t place;
    Count support;
    Amount bound;
    std::size_t begin;
    std::size_t end;
  };

  /// The number of items in the node's set.
  std::size_t size = 0;
  Buffer<Row> rows;
  /// For each row, one of the data's rows that it stands for.
  Buffer<Covers::Row> origins;
  Buffer<std::uint32_t> places;
  Buffer<Amount> amounts;
  /// By falling bound, so that the floor rises early.
  std::vector<Child> children;
  Buffer<Occurrence> occurrences;
  std::size_t next_child = 0;
};

/// One worker's share of the search.
class alignas(64) ValueMiner {
 public:
  /// `items` has the item at each place. All arguments must outlive the miner.
  ValueMiner(const Source& source, const SearchOptions& options, ItemSpan items, Leaders& leaders,
             Context& context);

  /// Fills the root's node with the rows of `data`, from the place `begin` on, and lists its
  /// children before `end`. It offers the root's set when `begin` is 0. Says whether to search on.
  bool enter_root(ValueNode& data, std::uint32_t begin, std::uint32_t end, ValueNode& root);
  [[nodiscard]] ItemSpan set() const { return set_; }
  /// Searches the subtree of a child of the root, whose items are `set`, but stops once work() is
  /// above `budget`.
  void search(const ValueNode& root, ItemSpan set, const ValueNode::Child& child, Count budget);

  /// About the number of entries read so far.
  [[nodiscard]] Count work() const { return work_; }

 private:
  using Occurrences = std::span<const ValueNode::Occurrence>;

  struct Tally {
    std::size_t rows = 0;
    Count support = 0;
    /// Bounds on the sets that hold the item, and on those in which it comes next.
    Amount anywhere = 0;
    Amount next = 0;
  };
  enum class Fate : std::uint8_t { kDropped, kKept, kJoined };

  bool visit(const ValueNode& parent, const ValueNode::Child& child, ValueNode& node);
  Amount tally_row(const ValueNode& node, const ValueNode::Row& row);
  bool choose_items(Count support);
  /// Among the tallied items alone.
  [[nodiscard]] bool has_frequent_extension() const;
  Amount project(const ValueNode& parent, Occurrences occurrences, bool adds_item, ValueNode& node);
  void list_children(ValueNode& node);
  void offer(Count support, Amount value);
  [[nodiscard]] std::span<const std::uint32_t> seen() const { return {seen_.data(), seen_count_}; }
  void clear_tallies();

  const SearchOptions& options_;
  ItemSpan items_;
  Leaders& leaders_;
  Context& context_;
  KindFilter kind_;

  std::vector<Item> set_;
  bool offers_root_ = false;
  std::deque<ValueNode> path_;
  /// For each place. Only those in `seen_` differ from the default.
  std::vector<Tally> tallies_;
  std::vector<Fate> fates_;
  /// Has room for every place, and one more.
  std::vector<std::uint32_t> seen_;
  std::size_t seen_count_ = 0;
  Buffer<Covers::Row> sample_;
  Buffer<std::uint32_t> slots_;
  Count work_ = 0;
  Count next_checkpoint_ = 0;
};

}  // namespace tallyset
