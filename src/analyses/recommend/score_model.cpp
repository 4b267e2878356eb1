#include "analyses/recommend/score_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "analyses/recommend/evidence.hpp"
#include "analyses/recommend/regression.hpp"
#include "base/runs.hpp"
#include "tallyset/error.hpp"

namespace tallyset::recommend {
namespace {

using Link = ScoreModel::Link;

/// An item keeps its weightiest links, this many with a body of one and as many with a body of
/// two. That bounds the time that a basket takes.
constexpr std::size_t kMostLinks = 256;
/// What sells changes faster than what goes together, so popularity alone is trusted this far.
constexpr double kPopularityShare = 0.7;
/// A reason's merit is its confidence with this many failures added, so that 2 of 2 does not
/// outrank 80 of 100.
constexpr double kAddedFailures = 2;

/// The regression takes an absent item as a sign, but a short basket may only be unfinished. So the
/// best rule adds this share, over the basket's size, of its confidence beyond that lift.
constexpr double kRuleShare = 0.3;
constexpr double kStrongLift = 2;

constexpr std::size_t kItemsPerTask = 256;

std::int32_t in_units(double weight) {
  constexpr double kLargest = 100;
  return static_cast<std::int32_t>(std::clamp(weight, -kLargest, kLargest) / ScoreModel::kUnit);
}

/// Moves the links that `item` keeps to the front, and gives their number.
std::uint32_t keep_weightiest(Item item, std::span<Link> links) {
  const auto rank = [item](const Link& link) {
    return std::tuple(link.partner != item, -std::abs(link.weight), link.head, link.partner);
  };
  if (links.size() > kMostLinks) {
    std::ranges::sort(links, {}, rank);
  } else {
    std::ranges::stable_partition(links, [item](const Link& link) { return link.partner == item; });
  }
  const auto singles = static_cast<std::size_t>(std::ranges::count(links, item, &Link::partner));
  const std::size_t kept = std::min(singles, kMostLinks);
  const auto pairs = links.subspan(singles, std::min(links.size() - singles, kMostLinks));
  if (kept < singles) std::ranges::copy(pairs, links.data() + kept);
  return static_cast<std::uint32_t>(kept + pairs.size());
}

/// Lists the terms by item. For now, a merit of 1 marks the links that may be reasons.
void add_links(std::vector<Term> terms, const ScorePlan& plan, ScoreModel& model,
               Context& context) {
  std::erase_if(terms, [&](const Term& term) { return plan.heads[term.head] == 0; });
  if (terms.size() >= ScoreModel::kNoRule) {
    throw LimitError("the rules to recommend from are 2^32 or more; give a threshold");
  }
  context.require_memory(terms.size() * sizeof(Link), "the rules to recommend from");
  const std::size_t item_count = plan.usable.size();
  std::vector<std::uint32_t> starts(item_count + 2, 0);
  for (const Term& term : terms) ++starts[term.item + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  model.links.resize(terms.size());
  for (const Term& term : terms) {
    model.links[starts[term.item + 1]++] = {term.head, term.partner, in_units(term.weight),
                                            term.attracts && term.weight > 0 ? 1U : 0U};
  }
  std::vector<std::uint32_t> kept(item_count);
  for_each_run(item_count, kItemsPerTask, context, [&](Run run, unsigned /*worker*/) {
    for (auto item = static_cast<Item>(run.first); item < run.end; ++item) {
      Link* const links = model.links.data();
      kept[item] = keep_weightiest(item, {links + starts[item], links + starts[item + 1]});
    }
  });
  model.starts.assign(1, 0);
  for (Item item = 0; item < item_count; ++item) {
    const std::uint32_t start = model.starts.back();
    for (std::uint32_t at = 0; at < kept[item]; ++at) {
      model.links[start + at] = model.links[starts[item] + at];
    }
    model.starts.push_back(start + kept[item]);
  }
  model.links.resize(model.starts.back());
}

/// Calls `visit(item, place of one of its links)` for every link.
template <typename Visit>
void for_each_link(const ScoreModel& model, const Visit& visit) {
  for (Item item = 0; item + 1 < model.starts.size(); ++item) {
    for (std::uint32_t at = model.starts[item]; at < model.starts[item + 1]; ++at) visit(item, at);
  }
}

/// A baseline is the regression's intercept: the item's share of the baskets, less the part that
/// its links explain.
void add_baselines(const Evidence& evidence, const ScorePlan& plan, ScoreModel& model) {
  std::vector<double> explained(evidence.item_count(), 0);
  for_each_link(model, [&](Item item, std::uint32_t at) {
    const Link& link = model.links[at];
    if (link.partner != item) return;
    explained[link.head] += link.weight * ScoreModel::kUnit * evidence.count(item);
  });
  for (Item item = 0; item < evidence.item_count(); ++item) {
    const double rest = evidence.count(item) - explained[item];
    const double doubted = (1 - kPopularityShare) * std::clamp(rest, 0.0, evidence.count(item));
    model.baselines.push_back(in_units((rest - doubted) / evidence.total()));
    if (plan.heads[item] != 0) model.by_count.push_back(item);
  }
  model.by_baseline = model.by_count;
  std::ranges::sort(model.by_baseline, {},
                    [&](Item item) { return std::pair(-model.baselines[item], item); });
}

/// Counts the links that may be reasons, and gives a merit to those whose lift is above 1.
void add_rules(const Source& source, ScoreModel& model, Context& context) {
  context.require_memory(model.links.size() * (sizeof(ScoreModel::Rule) + sizeof(SmallSet)),
                         "the rules to recommend from");
  std::vector<SmallSet> sets;
  std::size_t paired_items = 0;
  for_each_link(model, [&](Item item, std::uint32_t at) {
    const Link& link = model.links[at];
    if (link.merit == 0) return;
    if (link.partner != item) {
      sets.push_back(SmallSet::of(item, link.partner, link.head));
      paired_items = item + 1;
    }
    sets.push_back(SmallSet::of(item, link.partner != item ? link.partner : link.head));
  });
  const Buffer<Count> counts = true_counts(source, sets, context);
  const std::span<const Count> item_counts = source.dictionary().counts();
  const std::vector<std::uint32_t> label_ranks = source.dictionary().label_ranks(paired_items);
  const auto total = static_cast<double>(source.basket_count());
  model.rules.assign(model.links.size(), {});
  const Count* next = counts.data();
  for_each_link(model, [&](Item item, std::uint32_t at) {
    Link& link = model.links[at];
    if (link.merit == 0) return;
    ScoreModel::Rule& rule = model.rules[at] = {{item, link.partner}, *next++, item_counts[item]};
    if (link.partner != item) {
      rule.body_count = *next++;
      if (label_ranks[item] > label_ranks[link.partner]) std::swap(rule.body[0], rule.body[1]);
    }
    const auto count = static_cast<double>(rule.count);
    const auto body_count = static_cast<double>(rule.body_count);
    const bool lifts = count * total > body_count * static_cast<double>(item_counts[link.head]);
    link.merit = lifts ? in_units(count / (body_count + kAddedFailures)) + 1 : 0;
  });
}

bool is_better(const Suggestion& one, const Suggestion& other) {
  return one.score != other.score ? one.score > other.score : one.item < other.item;
}

}  // namespace

ScoreModel learn_scores(const Source& source, const ScorePlan& plan, Context& context) {
  ScoreModel model;
  if (plan.usable.empty()) return model;
  {
    context.begin_phase("counting pairs");
    const Evidence evidence(source, plan.usable, plan.min_count, plan.by_size, context);
    context.begin_phase("weighing evidence");
    add_links(fit_terms(evidence, plan.pair_bodies, context), plan, model, context);
    add_baselines(evidence, plan, model);
  }
  context.begin_phase("counting reasons");
  add_rules(source, model, context);
  return model;
}

ScoreSearch::ScoreSearch(const ScoreModel& model, const Dictionary& dictionary, Count basket_count)
    : model_(model),
      dictionary_(dictionary),
      facts_(dictionary.facts()),
      basket_count_(basket_count),
      slots_(model.baselines.size()),
      touched_(model.baselines.size() + 1) {}

std::span<const Suggestion> ScoreSearch::run(ItemSpan basket, std::size_t top, bool fill) {
  hold(basket);
  touched_count_ = 0;
  for (const Item item : held_) add_links(item);
  best_.clear();
  if (fill) fill_up(top);
  const std::span<const Count> counts = dictionary_.counts();
  const double strong_share = kStrongLift / static_cast<double>(std::max<Count>(basket_count_, 1));
  const double rule_share =
      kRuleShare / static_cast<double>(std::max<std::size_t>(held_.size(), 1));
  for (const Item item : ItemSpan(touched_.data(), touched_count_)) {
    const Slot slot = std::exchange(slots_[item], {});
    const auto units = slot.sum + slot.pair_weight + model_.baselines[item];
    const double excess = static_cast<double>(slot.reason >> 32U) * ScoreModel::kUnit -
                          static_cast<double>(counts[item]) * strong_share;
    const double score =
        static_cast<double>(units) * ScoreModel::kUnit + rule_share * std::max(excess, 0.0);
    if (best_.size() == top && score < best_.front().score) continue;
    const bool has_reason = slot.reason >> 32U != 0;
    if ((!fill && !has_reason) || is_ruled_out(item)) continue;
    offer({item, has_reason ? static_cast<std::uint32_t>(slot.reason) : ScoreModel::kNoRule, score},
          top);
  }
  for (const Item item : held_) slots_[item] = {};
  std::ranges::sort(best_, is_better);
  return best_;
}

void ScoreSearch::hold(ItemSpan basket) {
  held_.clear();
  columns_.clear();
  for (const Item item : basket) {
    if (item < facts_.size() && facts_[item].column != 0) columns_.push_back(facts_[item].column);
    if (item >= slots_.size() || slots_[item].state == State::kHeld) continue;
    slots_[item].state = State::kHeld;
    held_.push_back(item);
  }
  std::ranges::sort(columns_);
}

void ScoreSearch::add_links(Item item) {
  Slot* const slots = slots_.data();
  Item* const touched = touched_.data();
  std::size_t count = touched_count_;
  for (std::uint32_t at = model_.starts[item], end = model_.starts[item + 1]; at < end; ++at) {
    const Link link = model_.links[at];
    Slot& slot = slots[link.head];
    if (link.partner == item) {
      slot.sum += link.weight;
    } else if (slots[link.partner].state == State::kHeld) {
      slot.pair_weight = std::max(slot.pair_weight, link.weight);
    } else {
      continue;
    }
    slot.reason = std::max(slot.reason, std::uint64_t{link.merit} << 32U | at);
    // Whether the head is new cannot be predicted, so it is noted without a branch.
    const bool is_new = slot.state == State::kUntouched;
    touched[count] = link.head;
    count += static_cast<std::size_t>(is_new);
    slot.state = std::max(slot.state, State::kTouched);
  }
  touched_count_ = count;
}

bool ScoreSearch::is_ruled_out(Item item) const {
  return !columns_.empty() && std::ranges::binary_search(columns_, facts_[item].column);
}

void ScoreSearch::offer(const Suggestion& suggestion, std::size_t top) {
  if (best_.size() == top) {
    if (!is_better(suggestion, best_.front())) return;
    std::ranges::pop_heap(best_, is_better);
    best_.pop_back();
  }
  best_.push_back(suggestion);
  std::ranges::push_heap(best_, is_better);
}

void ScoreSearch::fill_up(std::size_t top) {
  const bool says_nothing = touched_count_ == 0;
  const std::span<const Count> counts = dictionary_.counts();
  for (const Item item : says_nothing ? model_.by_count : model_.by_baseline) {
    if (best_.size() == top) break;
    if (slots_[item].state != State::kUntouched || is_ruled_out(item)) continue;
    const double score =
        says_nothing ? static_cast<double>(counts[item]) / static_cast<double>(basket_count_)
                     : model_.baselines[item] * ScoreModel::kUnit;
    offer({item, ScoreModel::kNoRule, score}, top);
  }
}

}  // namespace tallyset::recommend
