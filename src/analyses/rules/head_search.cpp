#include "analyses/rules/head_search.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

#include "analyses/rules/body_tree.hpp"
#include "analyses/rules/tasks.hpp"
#include "base/tuning.hpp"
#include "sets/top_k.hpp"

namespace tallyset::rules {
namespace {

/// Bodies that one task extends.
constexpr std::size_t kBodiesPerTask = 128;
/// About ten megabytes.
constexpr std::size_t kMostBodiesTogether = 200'000;
/// With no threshold, the bitmap words that the bodies of two items may cost: about a tenth of a
/// second. Each later level gets half as much. Large data still gets the least number of bodies,
/// and rules that face no test get few, since most of them are listed.
constexpr std::size_t kLevelWords = 100'000'000;
constexpr std::size_t kLeastCandidates = 20'000;
constexpr std::size_t kUntestedCandidates = 2'000;

/// The order of the lattice's rules. Unranked rules all have a merit of 0.
struct IsBetterFound {
  bool ranked;

  bool operator()(const FoundRule& a, const FoundRule& b) const {
    if (a.merit != b.merit) return a.merit > b.merit;
    if (ranked && a.rule.margins.both != b.rule.margins.both)
      return a.rule.margins.both > b.rule.margins.both;
    return std::tie(a.rule.size, a.literals, a.rule.head) <
           std::tie(b.rule.size, b.literals, b.rule.head);
  }
};

/// The rules that compete for one `top`: those of one head, or all.
struct Contest {
  TopK<FoundRule, IsBetterFound> best;
  Count min_count;
};

/// A tree before it has grown, which takes far less room.
struct Seed {
  Literal head;
  std::uint32_t base;
  std::size_t contest;
  Count base_count;
  Count hits;
};

struct LiveTree {
  BodyTree tree;
  std::size_t contest;
  Growth next;
};

class HeadSearch {
 public:
  /// Each contest keeps its best `top` rules.
  HeadSearch(const RuleSearch& search, std::size_t top, RuleStats& stats)
      : search_(search),
        plan_(search.plan),
        context_(search.context),
        top_(top),
        stats_(stats),
        counter_(*search.source.covers(context_), search.alphabet, context_.isa()),
        choices_(literals_where([&](Item item) { return plan_.allows_in_body(item); })),
        growers_(context_.threads(), BodyGrower(search, counter_, choices_)) {}

  /// Best first. Sets `cut` to the last rule of each contest that had more than it could keep.
  std::vector<FoundRule> run(std::vector<FoundRule>& cut) {
    context_.begin_phase("growing rules");
    allowance_ = first_allowance();
    sow();
    sprout();
    // Growing all trees together raises the bar soonest, and finishing one at a time takes the
    // least memory. Rationing needs them together.
    while (!trees_.empty() && (plan_.threshold_chosen || top_bodies() <= kMostBodiesTogether))
      grow();
    for (LiveTree& live : std::exchange(trees_, {})) {
      trees_.push_back(std::move(live));
      while (!trees_.empty()) grow();
    }
    TopK<FoundRule, IsBetterFound> all(kUnlimited, {plan_.by.has_value()}, context_);
    stats_.found = 0;
    for (Contest& contest : contests_) {
      stats_.found += contest.best.offered();
      stats_.highest_min_count = std::max(stats_.highest_min_count, contest.min_count);
      if (const FoundRule* const worst = contest.best.worst(0)) cut.push_back(*worst);
      for (FoundRule& found : contest.best.take()) all.offer(std::move(found), 0);
    }
    return all.take();
  }

 private:
  template <typename Allows>
  [[nodiscard]] std::vector<Literal> literals_where(const Allows& allows) const {
    std::vector<Literal> literals;
    for (Literal literal = 0; literal < 2 * search_.alphabet.item_count(); ++literal) {
      if ((plan_.max_negated > 0 || !is_negated(literal)) && allows(search_.alphabet.item(literal)))
        literals.push_back(literal);
    }
    return literals;
  }

  /// The bodies that one level may count when no threshold was given. It depends on the number of
  /// baskets and not of rows, so that weights change no result.
  [[nodiscard]] double first_allowance() const {
    if (!plan_.is_tested()) return kUntestedCandidates;
    const Count words = search_.source.basket_count() / 64 + tuning::kRuleLookupOverhead;
    return static_cast<double>(std::max<Count>(kLevelWords / words, kLeastCandidates));
  }

  /// Lists each head with each base that it can have: the required items but for the head's own,
  /// each of them present or absent.
  void sow() {
    std::vector<Literal> heads =
        literals_where([&](Item item) { return plan_.allows_in_head(item); });
    // Common heads tend to have the best rules, which raise the bar early.
    std::ranges::stable_sort(heads, {}, [&](Literal head) { return search_.alphabet.item(head); });
    std::vector<std::size_t> contest_of(2 * search_.alphabet.item_count(), 0);
    for (const Literal head : heads) {
      if (plan_.is_for_each_head() || contests_.empty())
        contests_.push_back({{top_, {plan_.by.has_value()}, context_}, plan_.min_count});
      contest_of[head] = contests_.size() - 1;
    }
    const ItemSpan required = plan_.required;
    for (std::size_t in_head = 0; in_head <= required.size(); ++in_head) {
      std::vector<Literal> its_heads;
      for (const Literal head : heads) {
        const auto place = std::ranges::find(required, search_.alphabet.item(head));
        if (place == required.begin() + static_cast<std::ptrdiff_t>(in_head))
          its_heads.push_back(head);
      }
      std::vector<Literal> base;
      bool allowed = !its_heads.empty();
      for (std::size_t at = 0; at < required.size() && allowed; ++at) {
        if (at == in_head) continue;
        allowed = plan_.allows_in_body(required[at]);
        base.push_back(search_.alphabet.present(required[at]));
      }
      if (allowed) sow_signs(base, 0, its_heads, contest_of);
    }
  }

  /// Sows `base` as it is, and with each choice of absences from `first` on.
  void sow_signs(std::vector<Literal>& base, std::size_t first, Literals heads,
                 std::span<const std::size_t> contest_of) {
    const auto negated = static_cast<std::size_t>(std::ranges::count_if(base, is_negated));
    const Count base_count = counter_.count(base);
    const std::span<const Count> hits = counter_.count_with(base, base_count, heads);
    std::vector<Literal> set{0};
    set.insert(set.end(), base.begin(), base.end());
    for (std::size_t at = 0; at < heads.size(); ++at) {
      set[0] = heads[at];
      if (hits[at] < plan_.min_count || negated + (heads[at] & 1U) > plan_.max_negated ||
          has_tie(search_.source.dictionary(), search_.alphabet, set, 1))
        continue;
      seeds_.push_back({heads[at], static_cast<std::uint32_t>(bases_.size()), contest_of[heads[at]],
                        base_count, hits[at]});
    }
    bases_.push_back(base);
    for (std::size_t at = first; at < base.size() && negated < plan_.max_negated; ++at) {
      ++base[at];
      sow_signs(base, at + 1, heads, contest_of);
      --base[at];
    }
  }

  [[nodiscard]] Bar bar_of(std::size_t contest) const {
    return {contests_[contest].min_count,
            plan_.bounded ? contests_[contest].best.worst(0) : nullptr};
  }

  /// With no threshold, raises each contest's count until its seeds or trees fit an equal share of
  /// the allowance. `work(entry, count)` is the number of bodies that one of them would count.
  template <typename Entry, typename Work>
  void ration(const std::vector<Entry>& entries, const Work& work) {
    if (!plan_.threshold_chosen) return;
    std::map<std::size_t, std::vector<const Entry*>> by_contest;
    for (const Entry& entry : entries) by_contest[entry.contest].push_back(&entry);
    for (const auto& [contest, members] : by_contest) {
      const double share = allowance_ / static_cast<double>(by_contest.size());
      for (Count& count = contests_[contest].min_count;; count += count / 8 + 1) {
        context_.checkpoint();
        double bodies = 0;
        for (const Entry* const entry : members) bodies += work(*entry, count);
        if (bodies <= share) break;
      }
    }
  }

  /// Finds the shortest rules, which are never rationed, and each tree's first level.
  void sprout() {
    // Every contest can afford one tree.
    const double cost = std::min(static_cast<double>(choices_.size()),
                                 allowance_ / static_cast<double>(contests_.size() + 1));
    ration(seeds_, [&](const Seed& seed, Count count) {
      return seed.hits >= count && !bases_[seed.base].empty() ? cost : 0;
    });
    const auto grow_seed = [&](Run run, unsigned worker) {
      const Seed& seed = seeds_[run.first];
      const double confidence =
          static_cast<double>(seed.hits) / static_cast<double>(seed.base_count);
      LiveTree live{{seed.head,
                     counter_.own_count(seed.head),
                     bases_[seed.base],
                     Lattice(seed.base_count),
                     {{{seed.hits, confidence}}}},
                    seed.contest,
                    {}};
      Bar bar = bar_of(seed.contest);
      if (live.tree.base.empty()) {
        bar.min_count = plan_.min_count;
      } else {
        growers_[worker].judge_base(live.tree, bar, live.next);
      }
      growers_[worker].extend(live.tree, {0, 1}, bar, live.next);
      return live;
    };
    map_runs_in_order(seeds_.size(), 1, context_, grow_seed, [&](LiveTree live) {
      collect(live.next, live.contest);
      if (finish_level(live)) trees_.push_back(std::move(live));
    });
  }

  /// How many bodies a tree would count next, at most: each pair of siblings makes one.
  static double candidates(const BodyTree& tree, Count min_count) {
    const Buffer<Node>& children = tree.lattice.levels[tree.hits.size() - 2].children;
    double pairs = 0;
    for (std::size_t parent = 0; parent + 1 < children.size(); ++parent) {
      double siblings = 0;
      for (Node node = children[parent]; node < children[parent + 1]; ++node) {
        if (tree.hits.back()[node].count >= min_count) pairs += siblings++;
      }
    }
    return pairs;
  }

  [[nodiscard]] std::size_t top_bodies() const {
    std::size_t bodies = 0;
    for (const LiveTree& live : trees_) bodies += live.tree.hits.back().size();
    return bodies;
  }

  void grow() {
    ration(trees_, [](const LiveTree& live, Count count) { return candidates(live.tree, count); });
    allowance_ /= 2;
    std::vector<std::pair<LiveTree*, Run>> tasks;
    for (LiveTree& live : trees_) {
      const std::size_t parents = live.tree.hits.back().size();
      for (std::size_t first = 0; first < parents; first += kBodiesPerTask) {
        tasks.emplace_back(&live, Run{first, std::min(parents, first + kBodiesPerTask)});
      }
    }
    const auto extend = [&](Run run, unsigned worker) {
      const auto [live, parents] = tasks[run.first];
      Growth growth;
      growers_[worker].extend(live->tree, parents, bar_of(live->contest), growth);
      return std::pair(live, std::move(growth));
    };
    map_runs_in_order(tasks.size(), 1, context_, extend, [&](std::pair<LiveTree*, Growth> done) {
      auto& [live, growth] = done;
      collect(growth, live->contest);
      Growth& next = live->next;
      if (next.hits.size() + growth.hits.size() > next.hits.capacity()) {
        context_.require_memory(
            next.bodies.links.size() * sizeof(Node) + next.hits.size() * 2 * sizeof(BodyTree::Hits),
            "the bodies of rules");
      }
      next.bodies.append(growth.bodies);
      next.hits.insert(next.hits.end(), growth.hits.begin(), growth.hits.end());
    });
    std::vector<LiveTree> alive;
    for (LiveTree& live : trees_) {
      if (finish_level(live)) alive.push_back(std::move(live));
    }
    trees_ = std::move(alive);
  }

  void collect(Growth& growth, std::size_t contest) {
    for (FoundRule& found : growth.rules) contests_[contest].best.offer(std::move(found), 0);
    stats_.sets += growth.counted;
    stats_.only_by_size += growth.only_by_size;
  }

  /// Says whether the new level has two bodies to join.
  static bool finish_level(LiveTree& live) {
    Growth next = std::exchange(live.next, {});
    if (next.hits.size() < 2) return false;
    live.tree.lattice.add_level(std::move(next.bodies));
    live.tree.hits.push_back(std::move(next.hits));
    return true;
  }

  const RuleSearch& search_;
  const RulePlan& plan_;
  Context& context_;
  std::size_t top_;
  RuleStats& stats_;
  LiteralCounter counter_;
  std::vector<Literal> choices_;
  std::vector<BodyGrower> growers_;
  double allowance_ = 0;
  std::vector<Contest> contests_;
  std::vector<std::vector<Literal>> bases_;
  std::vector<Seed> seeds_;
  std::vector<LiveTree> trees_;
};

RuleList make_list(std::vector<FoundRule> found) {
  Lattice::require_node_range(found.size());
  RuleList list;
  for (const FoundRule& each : found) {
    list.rules.push_back(each.rule);
    list.rules.back().node = static_cast<Node>(list.rules.size() - 1);
  }
  list.read = [kept = std::make_shared<std::vector<FoundRule>>(std::move(found))](
                  const Rule& rule, std::span<Literal> literals) {
    std::ranges::copy((*kept)[rule.node].literals, literals.begin());
  };
  return list;
}

/// Whether covering has kept enough rules in the contest that ended with `last`.
bool has_enough(const RuleList& list, const FoundRule& last, const RulePlan& plan) {
  if (!plan.is_for_each_head()) return list.rules.size() >= plan.top;
  const std::vector<Literal> head = select_literals(last.literals, last.rule.head);
  const auto rules = std::ranges::count_if(list.rules, [&](const Rule& rule) {
    return select_literals(list.literals(rule), rule.head) == head;
  });
  return static_cast<std::size_t>(rules) >= plan.top;
}

}  // namespace

RuleList search_by_head(const RuleSearch& search, RuleStats& stats) {
  const RulePlan& plan = search.plan;
  if (!plan.required.empty() && plan.required.back() >= search.alphabet.item_count()) return {};
  // Covering drops an unknown share of the best rules, so a bounded search may need another try.
  constexpr std::size_t kSpare = 8;
  const bool covers = plan.prune == Prune::kCovered;
  for (std::size_t top = plan.top;;) {
    if (covers) top = plan.bounded && top < kUnlimited / kSpare ? top * kSpare : kUnlimited;
    std::vector<FoundRule> cut;
    RuleList list = make_list(HeadSearch(search, top, stats).run(cut));
    stats.found_all = !plan.bounded || cut.empty();
    if (!covers) return list;
    keep_covering_rules(list, search);
    stats.found = list.rules.size();
    if (std::ranges::all_of(cut,
                            [&](const FoundRule& last) { return has_enough(list, last, plan); }))
      return list;
  }
}

}  // namespace tallyset::rules
