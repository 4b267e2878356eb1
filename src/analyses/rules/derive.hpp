#pragma once

#include <atomic>
#include <vector>

#include "analyses/rules/covering.hpp"
#include "analyses/rules/tasks.hpp"
#include "sources/worker_readers.hpp"

namespace tallyset::rules {

/// Finds the rules of a lattice, one set size after another from size 1 up.
class Deriver {
 public:
  Deriver(const RuleSearch& search, const Lattice& lattice);

  /// Moves to the next size, once every set of this one has been derived.
  void begin_level(std::size_t size);

  /// The ways to choose a head among a set's literals at this size.
  [[nodiscard]] std::size_t head_count() const { return heads_.size(); }

  /// Appends the rules of some sets. Different workers may run at once.
  void derive(Run sets, unsigned worker, std::vector<Rule>& rules);

  /// The rules so far that failed only the test among baskets of one size.
  [[nodiscard]] Count only_by_size() const { return only_by_size_; }

 private:
  struct Head {
    Mask mask;
    std::uint32_t size;
    /// The position of its first literal, and the place in heads_ of the head without it.
    std::uint32_t first;
    std::uint32_t rest;
  };
  struct Scratch;

  void list_heads();
  void inherit_confidence(Node node, Scratch& scratch) const;
  void derive_set(Node node, Scratch& scratch, std::vector<Rule>& rules);
  [[nodiscard]] bool read_set(Node node, Scratch& scratch);
  [[nodiscard]] bool is_finding(const Rule& rule, Literals set);

  const RuleSearch& search_;
  const RulePlan& plan_;
  const Alphabet& alphabet_;
  const Lattice& lattice_;
  Context& context_;
  std::vector<double> literal_counts_;
  WorkerReaders readers_;

  std::size_t size_ = 0;
  /// By size, then in lexicographic order. The whole set is among them if it is small enough.
  std::vector<Head> heads_;
  /// Whether a set can hold two items that the way of reading ties.
  bool has_ties_;
  std::atomic<Count> only_by_size_ = 0;

  /// For redundancy, at [node * heads + head]: the highest confidence that the set's other
  /// literals, or any subset of them, give to that head. `below` is the same for the size below.
  Buffer<double> best_;
  Buffer<double> best_below_;
  std::size_t heads_below_ = 0;
  /// At [position * heads_below_ + h]: the place in heads_ of head h of the subset that lacks the
  /// literal at `position`.
  std::vector<std::uint32_t> head_above_;
};

}  // namespace tallyset::rules
