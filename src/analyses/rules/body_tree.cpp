#include "analyses/rules/body_tree.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <tuple>
#include <utility>

#include "base/real.hpp"

namespace tallyset::rules {
namespace {

bool holds(Literals set, Literal literal) { return std::ranges::find(set, literal) != set.end(); }

}  // namespace

BodyGrower::BodyGrower(const RuleSearch& search, LiteralCounter counter, Literals choices)
    : search_(&search),
      plan_(&search.plan),
      choices_(choices),
      has_ties_(!search.source.dictionary().facts().empty()),
      counter_(std::move(counter)) {}

std::size_t BodyGrower::next_rule_size(const BodyTree& tree) {
  return tree.base.size() + tree.lattice.levels.size() + 1;
}

Margins BodyGrower::margins(const BodyTree& tree, Count body, Count hits) const {
  return {real(search_->source.basket_count()), real(body), real(tree.head_count), real(hits)};
}

bool BodyGrower::reaches(const Bar& bar, const Margins& margins, std::size_t size) const {
  if (bar.rival == nullptr) return true;
  const Rule& rival = bar.rival->rule;
  return std::tuple(merit(plan_->by.value_or(Measure::kCount), margins), margins.both,
                    std::size_t{rival.size}) >=
         std::tuple(bar.rival->merit, rival.margins.both, size);
}

// Of the rules with so many hits or fewer, the best has them all and no miss.
Count BodyGrower::fewest_hits(const BodyTree& tree, const Bar& bar) const {
  const std::size_t size = next_rule_size(tree);
  Count low = bar.min_count;
  Count high = tree.head_count + 1;
  while (low < high && bar.rival != nullptr) {
    const Count middle = low + (high - low) / 2;
    if (reaches(bar, margins(tree, middle, middle), size)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/// Chi-squared also rewards a body that avoids the head. Only Prune::kNone lists such rules, and
/// the best of them would keep every miss and hardly a hit.
bool BodyGrower::may_win_by_missing(const BodyTree& tree, Node parent, const Bar& bar) const {
  if (plan_->prune != Prune::kNone || plan_->by != Measure::kChi2) return false;
  const Count misses = tree.lattice.levels.back().counts[parent] - tree.hits.back()[parent].count;
  const Margins fewest = margins(tree, misses + bar.min_count, bar.min_count);
  return bar.rival == nullptr || (fewest.both < expected_count(fewest) &&
                                  merit(Measure::kChi2, fewest) >= bar.rival->merit);
}

/// Whether one rule may hold the key and `set_`.
bool BodyGrower::fits(Literal key) const {
  std::size_t negated = is_negated(key) ? 1 : 0;
  for (std::size_t j = 0; j < set_.size(); ++j) {
    if (set_[j] / 2 == key / 2) return false;
    if (has_ties_ && is_tied(search_->source.dictionary(), search_->alphabet, set_[j], key, j > 0))
      return false;
    negated += is_negated(set_[j]) ? 1 : 0;
  }
  return negated <= plan_->max_negated;
}

bool BodyGrower::holds_set_aside(const BodyTree& tree, const Body& body) const {
  const auto is_aside = [&](Literal literal) {
    return plan_->is_set_aside(search_->alphabet.item(literal));
  };
  return is_aside(tree.head) || (!body.links.empty() && is_aside(body.key));
}

void BodyGrower::judge_base(const BodyTree& tree, const Bar& bar, Growth& growth) {
  set_.assign(1, tree.head);
  set_.insert(set_.end(), tree.base.begin(), tree.base.end());
  judge(tree, {0, {}, tree.lattice.total(), tree.hits[0][0].count}, bar, growth);
}

void BodyGrower::extend(const BodyTree& tree, Run parents, const Bar& bar, Growth& growth) {
  const Count fewest = fewest_hits(tree, bar);
  LatticeJoin join(tree.lattice);
  set_.assign(next_rule_size(tree) - 1, tree.head);
  std::ranges::copy(tree.base, set_.begin() + 1);
  for (auto parent = static_cast<Node>(parents.first); parent < parents.end; ++parent) {
    const Count floor = may_win_by_missing(tree, parent, bar) ? bar.min_count : fewest;
    if (tree.hits.back()[parent].count < floor) continue;
    tree.lattice.read(parent, std::span(set_).subspan(1 + tree.base.size()));
    list_candidates(tree, parent, floor, join);
    if (!keys_.empty()) count_candidates(tree, parent, floor, bar, growth);
  }
}

void BodyGrower::list_candidates(const BodyTree& tree, Node parent, Count floor,
                                 LatticeJoin& join) {
  keys_.clear();
  links_.clear();
  const Buffer<BodyTree::Hits>& hits = tree.hits.back();
  if (tree.hits.size() > 1) {
    join.extend(parent, [&](Literal key, std::span<const Node> links) {
      if (std::ranges::any_of(links, [&](Node link) { return hits[link].count < floor; })) return;
      // Among three or more keys, the subsets have checked each pair.
      if ((links.size() == 2 || plan_->max_negated > 0) && !fits(key)) return;
      keys_.push_back(key);
      links_.insert(links_.end(), links.begin(), links.end());
    });
    return;
  }
  for (const Literal key : counter_.likely_partners(set_, hits[0].count, choices_)) {
    if (counter_.own_count(key) >= floor && fits(key)) keys_.push_back(key);
  }
  links_.assign(keys_.size(), 0);
}

/// The hits come first, since most candidates have too few to be worth a second count.
void BodyGrower::count_candidates(const BodyTree& tree, Node parent, Count floor, const Bar& bar,
                                  Growth& growth) {
  const std::size_t size = tree.hits.size();
  const std::span<const Count> hits =
      counter_.count_with(set_, tree.hits.back()[parent].count, keys_);
  growth.counted += keys_.size();
  hits_.clear();
  for (std::size_t at = 0; at < hits.size(); ++at) {
    if (hits[at] < floor) continue;
    keys_[hits_.size()] = keys_[at];
    for (std::size_t j = 0; j < size; ++j) links_[hits_.size() * size + j] = links_[at * size + j];
    hits_.push_back(hits[at]);
  }
  keys_.resize(hits_.size());
  if (keys_.empty()) return;
  const std::span<const Count> counts = counter_.count_with(
      std::span(set_).subspan(1), tree.lattice.levels.back().counts[parent], keys_);
  for (std::size_t at = 0; at < keys_.size(); ++at) {
    consider(tree, {keys_[at], std::span(links_).subspan(at * size, size), counts[at], hits_[at]},
             bar, growth);
  }
}

void BodyGrower::consider(const BodyTree& tree, const Body& body, const Bar& bar, Growth& growth) {
  const std::size_t size = next_rule_size(tree);
  const Count misses = body.count - body.hits;
  Count fewest_removed = std::numeric_limits<Count>::max();
  double to_beat = 0;
  for (const Node link : body.links) {
    const BodyTree::Hits& hits = tree.hits.back()[link];
    fewest_removed =
        std::min(fewest_removed, tree.lattice.levels.back().counts[link] - hits.count - misses);
    to_beat = std::max(to_beat, hits.best_confidence);
  }
  const auto is_enough = [&](Count removed, std::size_t rule_size) {
    if (search_->test != nullptr) return search_->test->could_pass(body.hits, removed, rule_size);
    return removed > 0 || plan_->prune == Prune::kNone;
  };
  if (!is_enough(fewest_removed, size)) return;
  const double confidence = real(body.hits) / real(body.count);
  if (confidence > to_beat || plan_->prune == Prune::kNone) judge(tree, body, bar, growth);
  if (size >= std::min(plan_->max_size, kMaxRuleSize) || holds_set_aside(tree, body) ||
      !is_enough(misses, size + 1))
    return;
  growth.bodies.add(body.key, body.count, body.links);
  growth.hits.push_back({body.hits, std::max(confidence, to_beat)});
}

void BodyGrower::judge(const BodyTree& tree, const Body& body, const Bar& bar, Growth& growth) {
  const std::size_t size = set_.size() + (body.links.empty() ? 0 : 1);
  const Margins table = margins(tree, body.count, body.hits);
  if (size < plan_->min_size || size > plan_->max_size || !plan_->is_strong_enough(table) ||
      (size > 2 && holds_set_aside(tree, body)))
    return;
  const double its_merit = plan_->by ? merit(*plan_->by, table) : 0;
  if (bar.rival != nullptr && its_merit < bar.rival->merit) return;

  FoundRule found{its_merit, {table, 0, 0, static_cast<std::uint32_t>(size)}, set_};
  if (!body.links.empty()) found.literals.push_back(body.key);
  std::ranges::sort(found.literals);
  found.rule.head =
      Mask{1} << (std::ranges::find(found.literals, tree.head) - found.literals.begin());
  auto verdict = RuleTest::Verdict::kPasses;
  if (search_->test != nullptr) {
    verdict = search_->test->judge(found.literals, found.rule,
                                   [&](Mask part) { return count_part(tree, body, found, part); });
  }
  if (verdict == RuleTest::Verdict::kFails || !beats_bodies_without_base(tree, found)) return;
  if (verdict == RuleTest::Verdict::kOnlyBySize) {
    ++growth.only_by_size;
  } else {
    growth.rules.push_back(std::move(found));
  }
}

/// The lattice lacks the smaller bodies that lack some of the base, so they are counted here.
bool BodyGrower::beats_bodies_without_base(const BodyTree& tree, const FoundRule& found) {
  if (tree.base.empty() || plan_->prune == Prune::kNone) return true;
  Mask base = 0;
  for (std::size_t j = 0; j < found.literals.size(); ++j) {
    if (holds(tree.base, found.literals[j])) base |= Mask{1} << j;
  }
  const auto count = [&](Mask part) {
    return real(counter_.count(select_literals(found.literals, part)));
  };
  const double confidence = measure_value(Measure::kConfidence, found.rule.margins);
  const Mask body = whole_set(found.rule.size) ^ found.rule.head;
  for (Mask part = body; part != 0;) {
    part = (part - 1) & body;
    if ((part & base) == base) continue;
    search_->context.checkpoint();
    if (count(part | found.rule.head) / count(part) >= confidence) return false;
  }
  return true;
}

/// `part` is the body without one literal, with or without the head.
double BodyGrower::count_part(const BodyTree& tree, const Body& body, const FoundRule& found,
                              Mask part) {
  const auto position = static_cast<std::size_t>(std::countr_one(part | found.rule.head));
  const Literal missing = found.literals[position];
  if (holds(tree.base, missing)) return real(counter_.count(select_literals(found.literals, part)));
  const Literals keys = std::span(set_).subspan(1 + tree.base.size());
  const Node link =
      body.links[static_cast<std::size_t>(std::ranges::find(keys, missing) - keys.begin())];
  return real((part & found.rule.head) != 0 ? tree.hits.back()[link].count
                                            : tree.lattice.levels.back().counts[link]);
}

}  // namespace tallyset::rules
