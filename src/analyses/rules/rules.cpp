#include "tallyset/rules.hpp"

#include <array>
#include <tuple>

#include "analyses/rules/derive.hpp"
#include "analyses/rules/gather.hpp"
#include "base/frames.hpp"
#include "base/stopwatch.hpp"
#include "base/tuning.hpp"
#include "sets/top_k.hpp"

namespace tallyset {
namespace rules {
namespace {

/// In the order of their columns: bit 0 is the head, bit 1 absence.
constexpr std::array<const char*, 4> kSideNames{"if", "then", "if_not", "then_not"};

std::array<ItemLists, 4> split_sides(std::span<const Rule> rules, const Lattice& lattice,
                                     const Alphabet& alphabet, bool negative) {
  std::size_t literal_count = 0;
  for (const Rule& rule : rules) literal_count += rule.size;
  std::array<ItemLists, 4> sides;
  std::array<std::size_t, 4> ends{};
  const std::size_t used = negative ? 4 : 2;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    sides[side].offsets.resize(rules.size() + 1, 0);
    if (side < used) sides[side].items.resize(literal_count);
  }
  std::vector<Literal> literals;
  std::vector<Item> items;
  Mask negated = 0;
  for (std::size_t row = 0; row < rules.size(); ++row) {
    const Rule& rule = rules[row];
    if (row == 0 || rule.node != rules[row - 1].node || rule.size != rules[row - 1].size) {
      literals.resize(rule.size);
      items.resize(rule.size);
      lattice.read(rule.node, literals);
      negated = 0;
      for (std::size_t j = 0; j < rule.size; ++j) {
        items[j] = alphabet.item(literals[j]);
        negated |= Mask{literals[j] & 1U} << j;
      }
    }
    const Mask body = whole_set(rule.size) ^ rule.head;
    const std::array<Mask, 4> parts{body & ~negated, rule.head & ~negated, body & negated,
                                    rule.head & negated};
    for (std::size_t side = 0; side < used; ++side) {
      Item* const start = sides[side].items.data();
      Item* next = start + ends[side];
      for (Mask left = parts[side]; left != 0; left &= left - 1) {
        *next++ = items[static_cast<std::size_t>(std::countr_zero(left))];
      }
      ends[side] = static_cast<std::size_t>(next - start);
      sides[side].offsets[row + 1] = ends[side];
    }
  }
  for (std::size_t side = 0; side < used; ++side) sides[side].items.resize(ends[side]);
  return sides;
}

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

class RuleLister {
 public:
  RuleLister(const Source& source, const RulePlan& plan, const FrameSink& sink, Context& context)
      : plan_(plan),
        out_(sink, context),
        context_(context),
        alphabet_(source.dictionary(), plan.min_count),
        lattice_(gather_lattice(source, plan, alphabet_, context)),
        deriver_(source, plan, alphabet_, lattice_, context),
        scratch_(context.threads()) {
    for (std::size_t size = 1; size < lattice_.levels.size(); ++size) {
      stats_.sets += lattice_.levels[size].size();
    }
  }

  RuleStats list() {
    context_.begin_phase("deriving rules");
    if (plan_.by) {
      list_ranked(*plan_.by);
    } else {
      list_as_found();
    }
    out_.finish(make_frame({}));
    return stats_;
  }

 private:
  /// Calls `work(sets in the level, sets for one task)` at each size.
  template <typename Work>
  void for_each_level(const Work& work) {
    std::size_t done = 0;
    for (std::size_t size = 1; size + 1 < lattice_.levels.size(); ++size) {
      context_.set_fraction(static_cast<double>(done) / static_cast<double>(stats_.sets + 1));
      deriver_.begin_level(size);
      work(lattice_.levels[size].size(), tuning::kRulesPerTask / deriver_.head_count() + 1);
      done += lattice_.levels[size].size();
    }
  }

  std::span<const Rule> derive(Run sets, unsigned worker) {
    // Moved out while it grows, so that workers do not write to one cache line.
    std::vector<Rule> rules = std::move(scratch_[worker]);
    rules.clear();
    deriver_.derive(sets, worker, rules);
    return scratch_[worker] = std::move(rules);
  }

  [[nodiscard]] Frame make_frame(std::span<const Rule> rules) const {
    Frame frame;
    std::array<ItemLists, 4> sides = split_sides(rules, lattice_, alphabet_, plan_.max_negated > 0);
    for (std::size_t side = 0; side < sides.size(); ++side) {
      frame.columns.push_back({kSideNames[side], std::move(sides[side])});
    }
    Buffer<Margins> margins(rules.size());
    std::ranges::transform(rules, margins.begin(), &Rule::margins);
    for (const Measure measure : plan_.measures)
      frame.columns.push_back(measure_column(measure, margins));
    return frame;
  }

  void send(Frame frame) {
    stats_.listed += frame.size();
    out_.add(std::move(frame));
  }

  void list_as_found() {
    for_each_level([&](std::size_t sets, std::size_t run_length) {
      map_runs_in_order(
          sets, run_length, context_,
          [&](Run run, unsigned worker) { return make_frame(derive(run, worker)); },
          [&](Frame frame) { send(std::move(frame)); });
    });
    stats_.found = stats_.listed;
  }

  void list_ranked(Measure by) {
    TopK<RankedRule, IsBetter> best(plan_.top, {}, context_);
    for_each_level([&](std::size_t sets, std::size_t run_length) {
      for_each_run(sets, run_length, context_, [&](Run run, unsigned worker) {
        for (const Rule& rule : derive(run, worker))
          best.offer({merit(by, rule.margins), rule}, worker);
      });
    });
    stats_.found = best.offered();
    context_.begin_phase("sorting rules");
    const std::vector<RankedRule> ranked = best.take();
    map_runs_in_order(
        ranked.size(), tuning::kRulesPerTask, context_,
        [&](Run run, unsigned /*worker*/) {
          std::vector<Rule> rules;
          for (std::size_t row = run.first; row < run.end; ++row) rules.push_back(ranked[row].rule);
          return make_frame(rules);
        },
        [&](Frame frame) { send(std::move(frame)); });
  }

  const RulePlan& plan_;
  FrameJoiner out_;
  Context& context_;
  Alphabet alphabet_;
  Lattice lattice_;
  Deriver deriver_;
  std::vector<std::vector<Rule>> scratch_;
  RuleStats stats_;
};

}  // namespace

RuleStats run_plan(const Source& source, const RulePlan& plan, const FrameSink& sink,
                   Context& context) {
  Stopwatch watch;
  RuleLister lister(source, plan, sink, context);
  const double gathering = watch.lap();
  RuleStats stats = lister.list();
  stats.phases = {{"finding sets", gathering}, {"listing rules", watch.lap()}};
  stats.min_count = plan.min_count;
  stats.threshold_chosen = plan.threshold_chosen;
  stats.min_confidence = plan.min_confidence;
  stats.prune = plan.prune;
  stats.by = plan.by;
  return stats;
}

}  // namespace rules

RuleStats find_rules(const Source& source, const RuleOptions& options, const FrameSink& sink,
                     Context& context) {
  // Few enough that the rules can be read, and that each rests on a fair number of baskets.
  constexpr Count kSetBudget = 5000;
  return rules::run_plan(source, rules::plan_rules(source, options, kSetBudget, context), sink,
                         context);
}

}  // namespace tallyset
