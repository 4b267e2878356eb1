#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/pair_map.hpp"
#include "sources/index/rule_finder.hpp"
#include "sources/index/stored_sets.hpp"

namespace tallyset {

/// A stored set with a signed weight, kept modulo 2^64.
struct Term {
  SetTrie::Node node;
  Count weight = 1;
};

/// Stands for a set of baskets, or a signed sum of such: each basket weighs the sum of the weights
/// of the terms that it holds.
using Sum = std::vector<Term>;

/// Rewrites sets as sums of stored ones, for one thread.
///
/// An empty cell (X, not Y) is an identity between baskets, so it holds within any superset, and
/// it replaces a set by smaller ones. Adding one item at a time and rewriting at once keeps a sum
/// within the stored free subsets of the query, however long that is. Among closed sets a sum is
/// one node with the same baskets.
class Rewriter {
 public:
  /// Nothing on success. Otherwise an upper bound on the support of the set that the index could
  /// not express: below the threshold, unless the set is beyond the stored size.
  using Blocked = std::optional<Count>;

  Rewriter(const StoredSets& sets, Context& context)
      : sets_(&sets), context_(&context), finder_(sets.trie(), sets.info().depth, context.isa()) {}

  /// Appends to `out` the baskets of `term` that hold `item`, which is below all of its items.
  Blocked restrict(Term term, Item item, Sum& out);

  /// The same for a whole sum. `out` is replaced, and its terms are distinct.
  Blocked restrict(std::span<const Term> sum, Item item, Sum& out);

  /// Replaces `out` by the baskets that hold `items`, which fall.
  Blocked express(ItemSpan items, Sum& out);

  /// Adds up the weights of equal nodes, and drops those that cancel.
  void combine(Sum& sum);

  [[nodiscard]] Count count(std::span<const Term> sum) const;

  /// Whether some weight grew so large that it may have wrapped. Counts stay right regardless.
  [[nodiscard]] bool weights_unreliable() const { return weights_unreliable_; }

  /// What is known of a set that is not stored, though its strict subsets are stored, frequent and
  /// free, and it is within the stored size. Nothing when it is infrequent.
  std::optional<Derived> derive_border(ItemSpan items, SetTrie::Node parent);

  /// The bound on a set of that size that is neither stored nor derived.
  [[nodiscard]] Count unknown_bound(std::size_t size) const {
    return size > sets_->info().max_size ? sets_->basket_count() : sets_->min_count() - 1;
  }

  /// Forgets what it has worked out, if that has grown large. Call it between queries.
  void trim();

 private:
  struct Rewrite {
    std::size_t begin = 0;
    std::size_t end = 0;
    Blocked blocked;
  };
  /// Items that are absent from an empty cell of some subset, or else a bound.
  struct Reduction {
    std::vector<Item> absent;
    Count bound = 0;
  };

  Blocked rewrite(SetTrie::Node node, Item item, Sum& out);
  Reduction find_reduction(std::vector<Item> items);
  Reduction reduce_border(ItemSpan items);

  const StoredSets* sets_;
  Context* context_;
  RuleFinder finder_;
  /// From a node's id and an item to a place in `rewrites_`.
  PairMap known_;
  std::vector<Rewrite> rewrites_;
  Sum terms_;
  bool weights_unreliable_ = false;
};

}  // namespace tallyset
