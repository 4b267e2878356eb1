#include "sources/index/rewriter.hpp"

#include <algorithm>
#include <bit>

#include "base/tuning.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kRewritesPerCheckpoint = 256;
/// Products of two weights below this, summed over any sum that fits in memory, do not wrap.
constexpr Count kSafeWeight = Count{1} << 16U;

std::vector<Item> items_of(ItemSpan items, RuleMask rule) {
  std::vector<Item> picked;
  for (; rule != 0; rule &= rule - 1) picked.push_back(items[std::countr_zero(rule)]);
  return picked;
}

void copy_without(ItemSpan items, std::size_t position, std::vector<Item>& out) {
  out.assign(items.begin(), items.end());
  out.erase(out.begin() + position);
}

}  // namespace

Rewriter::Blocked Rewriter::restrict(Term term, Item item, Sum& out) {
  const SetTrie& trie = sets_->trie();
  const std::optional<SetTrie::Node> child = trie.child(term.node, item);
  if (child && (sets_->is_closed() ? child->size == 1 || trie.hint(*child) == kHintMark
                                   : rule_of(trie.hint(*child)) == 0)) {
    out.push_back({*child, term.weight});
    return std::nullopt;
  }

  std::uint32_t place = known_.find(trie.id(term.node), item);
  if (place == PairMap::kAbsent) {
    Sum sum;
    Blocked blocked = rewrite(term.node, item, sum);
    if (blocked) {
      sum.clear();
      blocked = std::min({*blocked, trie.count(term.node), sets_->item_counts()[item]});
      if (blocked == 0U) blocked.reset();
    }
    place = static_cast<std::uint32_t>(rewrites_.size());
    rewrites_.push_back({terms_.size(), terms_.size() + sum.size(), blocked});
    terms_.insert(terms_.end(), sum.begin(), sum.end());
    known_.insert(trie.id(term.node), item, place);
    if ((place + 1) % kRewritesPerCheckpoint == 0) context_->checkpoint();
  }
  const Rewrite& known = rewrites_[place];
  for (std::size_t at = known.begin; at < known.end; ++at) {
    out.push_back({terms_[at].node, terms_[at].weight * term.weight});
  }
  return known.blocked;
}

Rewriter::Blocked Rewriter::restrict(std::span<const Term> sum, Item item, Sum& out) {
  out.clear();
  Blocked least;
  for (const Term& term : sum) {
    // Each term is a subset, so its bound is one on the whole.
    if (const Blocked blocked = restrict(term, item, out)) {
      least = std::min(*blocked, least.value_or(*blocked));
      if (*least < sets_->min_count()) break;
    }
  }
  combine(out);
  return least;
}

Rewriter::Blocked Rewriter::express(ItemSpan items, Sum& out) {
  out.assign(1, {SetTrie::root()});
  Sum before;
  for (const Item item : items) {
    before.swap(out);
    if (const Blocked blocked = restrict(before, item, out)) return blocked;
  }
  return std::nullopt;
}

void Rewriter::combine(Sum& sum) {
  std::ranges::sort(sum, {}, [](const Term& term) { return std::bit_cast<Count>(term.node); });
  std::size_t kept = 0;
  for (std::size_t at = 0; at < sum.size();) {
    Term total = sum[at];
    for (++at; at < sum.size() && sum[at].node == total.node; ++at) total.weight += sum[at].weight;
    weights_unreliable_ |= total.weight + kSafeWeight >= 2 * kSafeWeight;
    if (total.weight != 0) sum[kept++] = total;
  }
  sum.resize(kept);
}

Count Rewriter::count(std::span<const Term> sum) const {
  Count total = 0;
  for (const Term& term : sum) total += term.weight * sets_->trie().count(term.node);
  return total;
}

void Rewriter::trim() {
  if (!weights_unreliable_ && rewrites_.size() + terms_.size() < tuning::kRememberedTerms) return;
  known_.clear();
  rewrites_.clear();
  terms_.clear();
  weights_unreliable_ = false;
}

Rewriter::Blocked Rewriter::rewrite(SetTrie::Node node, Item item, Sum& out) {
  const SetTrie& trie = sets_->trie();
  if (trie.count(node) < sets_->min_count()) return trie.count(node);
  std::vector<Item> items;
  trie.path(node, items);
  items.push_back(item);

  if (sets_->is_closed()) {
    const std::optional<SetTrie::Node> superset = sets_->closed_superset(items, *context_);
    if (!superset) return sets_->min_count() - 1;
    out.push_back({*superset});
    return std::nullopt;
  }

  const Reduction reduction = find_reduction(items);
  if (reduction.absent.empty()) return reduction.bound;
  Blocked blocked;
  std::vector<Item> smaller;
  Sum part;
  for_each_term(low_bits(reduction.absent.size()), [&](RuleMask removed, bool adds) {
    if (blocked) return;
    smaller = items;
    for (const Item gone : items_of(reduction.absent, removed)) std::erase(smaller, gone);
    blocked = express(smaller, part);
    for (const Term& term : part) out.push_back({term.node, adds ? term.weight : -term.weight});
  });
  combine(out);
  return blocked;
}

// Descends through subsets that are not stored, until one is stored with a rule or is on the
// border.
Rewriter::Reduction Rewriter::find_reduction(std::vector<Item> items) {
  const SetTrie& trie = sets_->trie();
  if (const auto own = trie.find(items)) return {items_of(items, rule_of(trie.hint(*own)))};
  std::vector<Item> subset;
  while (true) {
    Reduction best;
    std::optional<std::size_t> missing;
    for (std::size_t position = 0; position < items.size(); ++position) {
      copy_without(items, position, subset);
      const std::optional<SetTrie::Node> node = trie.find(subset);
      if (!node) {
        missing = missing.value_or(position);
      } else if (trie.count(*node) < sets_->min_count()) {
        return {.bound = trie.count(*node)};
      } else if (const RuleMask rule = rule_of(trie.hint(*node)); rule != 0) {
        std::vector<Item> absent = items_of(subset, rule);
        if (best.absent.empty() || absent.size() < best.absent.size()) best.absent.swap(absent);
      }
    }
    if (!best.absent.empty()) return best;
    if (!missing) return reduce_border(items);
    items.erase(items.begin() + *missing);
  }
}

Rewriter::Reduction Rewriter::reduce_border(ItemSpan items) {
  if (items.size() <= sets_->info().max_size) {
    const SetTrie::Node parent = *sets_->trie().find(items.first(items.size() - 1));
    if (const auto derived = derive_border(items, parent)) return {items_of(items, derived->rule)};
  }
  return {.bound = unknown_bound(items.size())};
}

std::optional<Derived> Rewriter::derive_border(ItemSpan items, SetTrie::Node parent) {
  if (!sets_->may_hide_children(parent)) return std::nullopt;
  if (!sets_->keeps_generators()) {
    const std::optional<Derived> derived = finder_.derive(items);
    return derived && derived->count >= sets_->min_count() ? derived : std::nullopt;
  }
  // It is no generator, so it has the support of its rarest subset.
  std::optional<Derived> least;
  std::vector<Item> subset;
  for (std::size_t position = 0; position < items.size(); ++position) {
    copy_without(items, position, subset);
    const std::optional<SetTrie::Node> node = sets_->trie().find(subset);
    const Count count = node ? sets_->trie().count(*node) : 0;
    if (!least || count < least->count) least = {count, RuleMask{1} << position};
  }
  return least;
}

}  // namespace tallyset
