#include "sources/index/subset_supports.hpp"

#include <algorithm>
#include <bit>

namespace tallyset {
namespace {

constexpr SetTrie::Node kMissing{0, 1};
constexpr std::uint32_t kSubsetsPerCheckpoint = 1U << 14U;

/// Moves bit j of `rule` to the j-th bit that is set in `subset`.
std::uint32_t spread(RuleMask rule, std::uint32_t subset) {
  std::uint32_t spread_out = 0;
  for (; rule != 0; rule >>= 1U, subset &= subset - 1) {
    spread_out |= (rule & 1U) != 0 ? subset & -subset : 0;
  }
  return spread_out;
}

}  // namespace

std::span<const Interval> SubsetSupports::of(ItemSpan items) {
  const std::size_t size = std::size_t{1} << items.size();
  if (nodes_.size() < size) {
    context_->require_memory(size * (sizeof(nodes_[0]) + sizeof(Interval) + sizeof(Mask)),
                             "the supports of a table");
    nodes_.resize(size);
    supports_.resize(size);
    rules_.resize(size);
  }
  nodes_[0] = SetTrie::root();
  supports_[0] = {sets_->basket_count(), sets_->basket_count()};
  rules_[0] = 0;
  if (sets_->is_closed()) {
    derive_from_closed(items);
  } else if (!look_up(items)) {
    for (Mask subset = 1; subset < size; ++subset) {
      if (subset % kSubsetsPerCheckpoint == 0) context_->checkpoint();
      if (nodes_[subset] == kMissing) {
        derive(items, subset);
      } else {
        rules_[subset] = spread(rule_of(sets_->trie().hint(nodes_[subset])), subset);
      }
    }
  }
  return std::span(supports_).first(size);
}

bool SubsetSupports::look_up(ItemSpan items) {
  const SetTrie& trie = sets_->trie();
  bool all_stored = true;
  Mask bit = 1;
  for (const Item item : items) {
    for (Mask prefix = 0; prefix < bit; ++prefix) {
      const auto node =
          nodes_[prefix] == kMissing ? std::nullopt : trie.child(nodes_[prefix], item);
      nodes_[prefix | bit] = node.value_or(kMissing);
      all_stored &= node.has_value();
    }
    bit *= 2;
  }
  // In a loop of their own, the cache misses overlap.
  for (Mask subset = 1; subset < bit; ++subset) {
    const Count count = nodes_[subset] == kMissing ? 0 : trie.count(nodes_[subset]);
    supports_[subset] = {count, count};
  }
  return all_stored;
}

void SubsetSupports::derive(ItemSpan items, Mask subset) {
  Mask rule = 0;
  Count upper = sets_->basket_count();
  bool subsets_stored = true;
  for (Mask rest = subset; rest != 0; rest &= rest - 1) {
    const Mask smaller = subset ^ (rest & -rest);
    const Mask other = rules_[smaller];
    if (other != 0 && (rule == 0 || has_fewer_bits(other, rule))) rule = other;
    upper = std::min(upper, supports_[smaller].upper);
    subsets_stored &= nodes_[smaller] != kMissing;
  }
  rules_[subset] = rule;
  supports_[subset] = {0, upper};

  if (rule != 0) {
    Count count = 0;
    bool exact = true;
    for_each_term(rule, [&](RuleMask removed, bool adds) {
      const Interval& term = supports_[subset ^ removed];
      count += adds ? term.lower : -term.lower;
      exact &= term.exact();
    });
    if (exact) supports_[subset] = {std::min(count, upper), std::min(count, upper)};
  } else if (subsets_stored && upper >= sets_->min_count()) {
    picked_.clear();
    for (Mask rest = subset; rest != 0; rest &= rest - 1) {
      picked_.push_back(items[std::countr_zero(rest)]);
    }
    const SetTrie::Node parent = nodes_[subset ^ std::bit_floor(subset)];
    const bool in_reach = picked_.size() <= sets_->info().max_size;
    if (const auto derived = in_reach ? rewriter_->derive_border(picked_, parent) : std::nullopt) {
      supports_[subset] = {derived->count, derived->count};
      rules_[subset] = spread(derived->rule, subset);
    } else {
      supports_[subset].upper = std::min(upper, rewriter_->unknown_bound(picked_.size()));
    }
  }
}

void SubsetSupports::derive_from_closed(ItemSpan items) {
  for (Mask subset = 1; subset >> items.size() == 0; ++subset) {
    if (subset % kSubsetsPerCheckpoint == 0) context_->checkpoint();
    const Mask last = std::bit_floor(subset);
    Count upper = sets_->basket_count();
    for (Mask rest = subset; rest != 0; rest &= rest - 1) {
      upper = std::min(upper, supports_[subset ^ (rest & -rest)].upper);
    }
    nodes_[subset] = kMissing;
    supports_[subset] = {0, upper};
    if (subset != last && (upper < sets_->min_count() || nodes_[subset ^ last] == kMissing))
      continue;
    sum_.clear();
    const Item item = items[std::countr_zero(last)];
    if (const auto bound = rewriter_->restrict(Term{nodes_[subset ^ last]}, item, sum_)) {
      supports_[subset].upper = std::min(upper, *bound);
    } else {
      const Count count = rewriter_->count(sum_);
      supports_[subset] = {count, count};
      if (!sum_.empty()) nodes_[subset] = sum_[0].node;
    }
  }
}

}  // namespace tallyset
