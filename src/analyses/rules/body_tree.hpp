#pragma once

#include <vector>

#include "analyses/rules/covering.hpp"
#include "analyses/rules/literal_counter.hpp"
#include "base/runs.hpp"

namespace tallyset::rules {

/// A rule that carries its own literals.
struct FoundRule {
  double merit;
  Rule rule;
  std::vector<Literal> literals;
};

/// What a rule must reach to be of use.
struct Bar {
  Count min_count = 1;
  /// The worst of the best rules so far, once there are enough of them.
  const FoundRule* rival = nullptr;
};

/// The bodies that may yet grow into a rule for one head. Each holds the literals of `base`, which
/// the request demands, and those of a set of `lattice`.
struct BodyTree {
  struct Hits {
    /// The body's baskets that meet the head. The lattice counts all its baskets.
    Count count;
    /// The highest confidence of the body and of its subsets in the lattice.
    double best_confidence;
  };

  Literal head;
  Count head_count;
  Literals base;
  Lattice lattice;
  /// Parallel to the lattice's levels.
  std::vector<Buffer<Hits>> hits;
};

/// Consecutive bodies of a tree's next level, and the rules met on the way.
struct Growth {
  Level bodies;
  Buffer<BodyTree::Hits> hits;
  std::vector<FoundRule> rules;
  Count counted = 0;
  Count only_by_size = 0;
};

/// Adds one literal to bodies, with the scratch space of one thread.
///
/// A body is dropped, and with it every larger one, when
/// - it has too few hits to reach the bar even if it lost all its misses and none of its hits;
/// - one of its literals removes no miss, or it has no miss left. A larger body is then redundant;
/// - one of its literals removes too few misses to pass the test, or too few are left for another.
class BodyGrower {
 public:
  /// `choices` are the rising literals that a body may hold. They and `search` must outlive it.
  BodyGrower(const RuleSearch& search, LiteralCounter counter, Literals choices);

  /// Judges the rule whose body is the tree's base alone.
  void judge_base(const BodyTree& tree, const Bar& bar, Growth& growth);

  /// Extends some bodies of the tree's top level.
  void extend(const BodyTree& tree, Run parents, const Bar& bar, Growth& growth);

 private:
  /// One body: the current parent with a key, or the base alone when `links` is empty.
  struct Body {
    Literal key;
    std::span<const Node> links;
    Count count;
    Count hits;
  };

  [[nodiscard]] static std::size_t next_rule_size(const BodyTree& tree);
  [[nodiscard]] Margins margins(const BodyTree& tree, Count body, Count hits) const;
  [[nodiscard]] bool reaches(const Bar& bar, const Margins& margins, std::size_t size) const;
  [[nodiscard]] Count fewest_hits(const BodyTree& tree, const Bar& bar) const;
  [[nodiscard]] bool may_win_by_missing(const BodyTree& tree, Node parent, const Bar& bar) const;
  [[nodiscard]] bool fits(Literal key) const;
  [[nodiscard]] bool holds_set_aside(const BodyTree& tree, const Body& body) const;

  void list_candidates(const BodyTree& tree, Node parent, Count floor, LatticeJoin& join);
  void count_candidates(const BodyTree& tree, Node parent, Count floor, const Bar& bar,
                        Growth& growth);
  void consider(const BodyTree& tree, const Body& body, const Bar& bar, Growth& growth);
  void judge(const BodyTree& tree, const Body& body, const Bar& bar, Growth& growth);
  [[nodiscard]] bool beats_bodies_without_base(const BodyTree& tree, const FoundRule& found);
  [[nodiscard]] double count_part(const BodyTree& tree, const Body& body, const FoundRule& found,
                                  Mask part);

  const RuleSearch* search_;
  const RulePlan* plan_;
  Literals choices_;
  bool has_ties_;
  LiteralCounter counter_;
  /// The head, the base and the current parent's keys.
  std::vector<Literal> set_;
  /// The parent's candidates: each one's key, links and hits.
  std::vector<Literal> keys_;
  std::vector<Node> links_;
  std::vector<Count> hits_;
};

}  // namespace tallyset::rules
