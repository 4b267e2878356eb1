#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "analyses/rules/lattice.hpp"
#include "analyses/rules/measures.hpp"
#include "tallyset/dictionary.hpp"

namespace tallyset::rules {

/// A set of literals, split in two.
struct Rule {
  Margins margins;
  Mask head;
  /// With `size`, this says where the set is kept: in a lattice, or in a list.
  Node node;
  std::uint32_t size;
};

/// Fills in a rule's rising literals, given room for as many as it has.
using ReadLiterals = std::function<void(const Rule&, std::span<Literal>)>;

/// Rules in the order in which they are listed.
struct RuleList {
  std::vector<Rule> rules;
  ReadLiterals read;
  /// After covering, one for each rule: the baskets that it is the first to get right.
  Buffer<Count> new_counts;

  [[nodiscard]] std::vector<Literal> literals(const Rule& rule) const {
    std::vector<Literal> set(rule.size);
    read(rule, set);
    return set;
  }
};

/// The literals of `set` whose bit is set in `part`.
std::vector<Literal> select_literals(Literals set, Mask part);

/// Whether the way of reading alone ties two literals of a rule. Two items that are tied may still
/// share a side when one is absent, as in "dairy, but not milk".
bool is_tied(const Dictionary& dictionary, const Alphabet& alphabet, Literal first, Literal second,
             bool same_side);
/// Whether it ties any two.
bool has_tie(const Dictionary& dictionary, const Alphabet& alphabet, Literals set, Mask head);

}  // namespace tallyset::rules
