#include "analyses/rules/set_pile.hpp"

#include <algorithm>

namespace tallyset::rules {

Alphabet::Alphabet(const Dictionary& dictionary, Count min_count)
    : ranks_(dictionary.label_ranks(dictionary.frequent_size(min_count))), items_(ranks_.size()) {
  for (Item item = 0; item < ranks_.size(); ++item) items_[ranks_[item]] = item;
}

void SetPile::add(std::span<const Literal> literals, Count count) {
  if (literals.size() >= groups_.size()) groups_.resize(literals.size() + 1);
  Group& group = groups_[literals.size()];
  const std::size_t start = group.literals.size();
  group.literals.resize(start + literals.size());
  // Counting the smaller literals sorts a short set without a branch to mispredict.
  for (const Literal literal : literals) {
    std::uint32_t place = 0;
    for (const Literal other : literals) place += other < literal ? 1 : 0;
    group.literals[start + place] = literal;
  }
  group.counts.push_back(count);
  ++size_;
}

void SetPile::take(SetPile& other, Context& context) {
  groups_.resize(std::max(groups_.size(), other.groups_.size()));
  std::size_t lattice_bytes = 0;
  for (std::size_t size = 1; size < groups_.size(); ++size) {
    Group& group = groups_[size];
    if (size < other.groups_.size()) {
      Group& more = other.groups_[size];
      group.literals.insert(group.literals.end(), more.literals.begin(), more.literals.end());
      group.counts.insert(group.counts.end(), more.counts.begin(), more.counts.end());
      more.literals.clear();
      more.counts.clear();
    }
    // A link for each literal; a last literal, a count and a first child for each set.
    lattice_bytes +=
        group.literals.size() * sizeof(Literal) + group.counts.size() * 2 * sizeof(Count);
  }
  size_ += other.size_;
  other.size_ = 0;
  if (lattice_bytes > checked_bytes_ + checked_bytes_ / 8) {
    context.require_memory(lattice_bytes, "the sets that rules are drawn from");
    checked_bytes_ = lattice_bytes;
  }
}

}  // namespace tallyset::rules
