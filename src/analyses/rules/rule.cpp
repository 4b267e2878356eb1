#include "analyses/rules/rule.hpp"

namespace tallyset::rules {

std::vector<Literal> select_literals(Literals set, Mask part) {
  std::vector<Literal> selected;
  for (std::size_t j = 0; j < set.size(); ++j) {
    if (((part >> j) & 1U) != 0) selected.push_back(set[j]);
  }
  return selected;
}

bool is_tied(const Dictionary& dictionary, const Alphabet& alphabet, Literal first, Literal second,
             bool same_side) {
  if (same_side && (is_negated(first) || is_negated(second))) return false;
  return dictionary.by_construction(alphabet.item(first), alphabet.item(second));
}

bool has_tie(const Dictionary& dictionary, const Alphabet& alphabet, Literals set, Mask head) {
  for (std::size_t j = 1; j < set.size(); ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      const bool same_side = (((head >> i) ^ (head >> j)) & 1U) == 0;
      if (is_tied(dictionary, alphabet, set[i], set[j], same_side)) return true;
    }
  }
  return false;
}

}  // namespace tallyset::rules
