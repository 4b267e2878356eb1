#include "tallyset/rules.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "analyses/rules/derive.hpp"
#include "analyses/rules/gather.hpp"
#include "analyses/rules/head_search.hpp"
#include "analyses/rules/rule_finder.hpp"
#include "analyses/rules/rule_frame.hpp"
#include "base/frames.hpp"
#include "base/stopwatch.hpp"
#include "base/tuning.hpp"
#include "sets/top_k.hpp"
#include "tallyset/automatic_threshold.hpp"

namespace tallyset {
namespace rules {
namespace {

/// Testing a rule costs about as much as deriving this many.
constexpr std::size_t kRulesPerTest = 32;

struct RankedRule {
  double merit;
  Rule rule;
};

/// A total order, so that the best K do not depend on who found them.
struct IsBetter {
  bool operator()(const RankedRule& a, const RankedRule& b) const {
    if (a.merit != b.merit) return a.merit > b.merit;
    return std::tie(b.rule.margins.both, a.rule.size, a.rule.node, a.rule.head) <
           std::tie(a.rule.margins.both, b.rule.size, b.rule.node, b.rule.head);
  }
};

/// Draws rules from the lattice of the frequent sets, which an index can give too.
class LatticeRules {
 public:
  LatticeRules(const RuleSearch& search, const Lattice& lattice, RuleStats& stats)
      : search_(search),
        context_(search.context),
        stats_(stats),
        lattice_(lattice),
        read_([this](const Rule& rule, std::span<Literal> set) { lattice_.read(rule.node, set); }),
        deriver_(search, lattice_),
        scratch_(context_.threads()) {
    for (std::size_t size = 1; size < lattice_.levels.size(); ++size) {
      stats_.sets += lattice_.levels[size].size();
    }
  }

  /// Calls `send(frame)` as the rules are found, without holding them.
  template <typename Send>
  void stream(const Send& send) {
    for_each_level([&](std::size_t sets, std::size_t run_length) {
      map_runs_in_order(
          sets, run_length, context_,
          [&](Run run, unsigned worker) {
            return rule_frame(derive(run, worker), read_, {}, search_);
          },
          send);
    });
    stats_.found = stats_.listed;
  }

  /// The list reads through this object.
  RuleList rank(Measure by) {
    const RulePlan& plan = search_.plan;
    const bool covers = plan.prune == Prune::kCovered;
    TopK<RankedRule, IsBetter> best(covers || plan.is_for_each_head() ? kUnlimited : plan.top, {},
                                    context_);
    for_each_level([&](std::size_t sets, std::size_t run_length) {
      if (plan.is_tested()) run_length = run_length / kRulesPerTest + 1;
      for_each_run(sets, run_length, context_, [&](Run run, unsigned worker) {
        for (const Rule& rule : derive(run, worker))
          best.offer({merit(by, rule.margins), rule}, worker);
      });
    });
    context_.begin_phase("sorting rules");
    const std::vector<RankedRule> ranked = best.take();
    context_.require_memory(ranked.size() * sizeof(Rule), "sorting the rules");
    RuleList list{.rules = std::vector<Rule>(ranked.size()), .read = read_};
    std::ranges::transform(ranked, list.rules.begin(), &RankedRule::rule);
    if (covers) keep_covering_rules(list, search_);
    stats_.found = covers ? list.rules.size() : best.offered();
    return list;
  }

 private:
  /// Calls `work(sets in the level, sets for one task)` at each size.
  template <typename Work>
  void for_each_level(const Work& work) {
    context_.begin_phase("deriving rules");
    std::size_t done = 0;
    for (std::size_t size = 1; size + 1 < lattice_.levels.size(); ++size) {
      context_.set_fraction(static_cast<double>(done) / static_cast<double>(stats_.sets + 1));
      deriver_.begin_level(size);
      work(lattice_.levels[size].size(), tuning::kRulesPerTask / deriver_.head_count() + 1);
      done += lattice_.levels[size].size();
    }
    stats_.only_by_size = deriver_.only_by_size();
  }

  std::span<const Rule> derive(Run sets, unsigned worker) {
    // Moved out while it grows, so that workers do not write to one cache line.
    std::vector<Rule> rules = std::move(scratch_[worker]);
    rules.clear();
    deriver_.derive(sets, worker, rules);
    return scratch_[worker] = std::move(rules);
  }

  const RuleSearch& search_;
  Context& context_;
  RuleStats& stats_;
  const Lattice& lattice_;
  ReadLiterals read_;
  Deriver deriver_;
  std::vector<std::vector<Rule>> scratch_;
};

/// Calls `send(frame)` for the rules of `list` that `top` lets through.
template <typename Send>
void send_top(RuleList list, const RuleSearch& search, const Send& send) {
  const RulePlan& plan = search.plan;
  if (plan.is_for_each_head()) keep_first_of_each_head(list, plan.top);
  const auto make_frame = [&](Run run, unsigned /*worker*/) {
    const std::size_t size = run.end - run.first;
    std::span<const Count> new_counts = list.new_counts;
    if (!new_counts.empty()) new_counts = new_counts.subspan(run.first, size);
    return rule_frame(std::span(list.rules).subspan(run.first, size), list.read, new_counts,
                      search);
  };
  map_runs_in_order(
      plan.is_for_each_head() ? list.rules.size() : std::min(list.rules.size(), plan.top),
      tuning::kRulesPerTask, search.context, make_frame, send);
}

}  // namespace

RuleFinder::RuleFinder(const Source& source, RulePlan plan, Context& context)
    : source_(&source),
      plan_(std::move(plan)),
      context_(&context),
      alphabet_(source.dictionary(), plan_.min_count) {
  if (plan_.is_tested()) test_.emplace(source, plan_, alphabet_, context);
}

RuleStats RuleFinder::run(double min_confidence, const FrameSink& sink) {
  plan_.min_confidence = min_confidence;
  const RulePlan& plan = plan_;
  Stopwatch watch;
  RuleStats stats{.min_count = plan.min_count,
                  .threshold_chosen = plan.threshold_chosen,
                  .highest_min_count = plan.min_count,
                  .set_aside = plan.set_aside.size(),
                  .min_confidence = plan.min_confidence,
                  .prune = plan.prune,
                  .by = plan.by};
  if (test_) stats.chance = plan.chance;
  const RuleSearch search{*source_, plan, alphabet_, test_ ? &*test_ : nullptr, *context_};
  FrameJoiner out(sink, *context_);
  std::set<Item> heads_left(plan.then_any.begin(), plan.then_any.end());
  const auto send = [&](Frame frame) {
    for (const char* const side : {"then", "then_not"}) {
      if (heads_left.empty()) break;
      for (const Item item : frame.get<ItemLists>(side).items) heads_left.erase(item);
    }
    stats.listed += frame.size();
    out.add(std::move(frame));
  };
  if (plan.by_head) {
    RuleList list = search_by_head(search, stats);
    stats.phases.push_back({"growing rules", watch.lap()});
    send_top(std::move(list), search, send);
  } else {
    if (!lattice_) lattice_ = gather_lattice(*source_, plan, alphabet_, *context_);
    LatticeRules rules(search, *lattice_, stats);
    stats.phases.push_back({"finding sets", watch.lap()});
    if (plan.by) {
      send_top(rules.rank(*plan.by), search, send);
    } else {
      rules.stream(send);
    }
  }
  out.finish(rule_frame({}, {}, {}, search));
  stats.heads_without_rules = heads_left.size();
  if (!stats.found_all) {
    stats.found = stats.listed;
    stats.only_by_size = 0;
  }
  stats.phases.push_back({"listing rules", watch.lap()});
  return stats;
}

}  // namespace rules

RuleStats find_rules(const Source& source, const RuleOptions& options, const FrameSink& sink,
                     Context& context) {
  rules::RuleFinder finder(
      source, rules::plan_rules(source, options, budgets::kRules.sets, context), context);
  const rules::RulePlan& plan = finder.plan();
  if (!plan.threshold_chosen || !plan.is_tested() || options.min_confidence ||
      plan.min_confidence == 0)
    return finder.run(plan.min_confidence, sink);
  // In a shop of many goods, no true rule may be right half of the time. Then the floor goes.
  const auto unless_empty = [&](Frame&& frame) {
    if (frame.size() > 0) sink(std::move(frame));
  };
  RuleStats stats = finder.run(plan.min_confidence, unless_empty);
  if (stats.listed > 0) return stats;
  stats = finder.run(0, sink);
  stats.dropped_confidence_floor = true;
  return stats;
}

}  // namespace tallyset
