#include <algorithm>
#include <utility>
#include <vector>

#include "analyses/rules/gather.hpp"
#include "analyses/rules/literal_counter.hpp"
#include "analyses/rules/tasks.hpp"
#include "base/tuning.hpp"
#include "sources/worker_readers.hpp"
#include "tallyset/error.hpp"

namespace tallyset::rules {
namespace {

/// Adds absent items to sets. It counts on the baskets, or else asks an index, which determines
/// only some of the counts.
class NegationSearch {
 public:
  NegationSearch(const Source& source, const RulePlan& plan, const Alphabet& alphabet,
                 Context& context)
      : plan_(plan), alphabet_(alphabet), context_(context), readers_(source, context) {
    if (const Covers* const covers = source.covers(context)) {
      counters_.assign(context.threads(), LiteralCounter(*covers, alphabet, context.isa()));
    }
    for (Item item = 0; item < alphabet.item_count(); ++item) {
      if (!std::ranges::binary_search(plan.without, item))
        absences_.push_back(alphabet.present(item) + 1);
    }
  }

  void extend(Literals present, Count count, unsigned worker, SetPile& found) {
    std::vector<Literal> set(present.begin(), present.end());
    add_absent(set, count, absences_, worker, found);
  }

 private:
  /// Adds each choice among `choices`. An item of the set is never absent from its baskets.
  void add_absent(std::vector<Literal>& set, Count count, Literals choices, unsigned worker,
                  SetPile& found) {
    const auto negated = static_cast<std::size_t>(std::ranges::count_if(set, is_negated));
    if (set.size() >= plan_.max_size || negated == plan_.max_negated) return;
    const auto is_set_aside = [&](Literal each) {
      return plan_.is_set_aside(alphabet_.item(each));
    };
    if (set.size() >= 2 && std::ranges::any_of(set, is_set_aside)) return;
    context_.checkpoint();
    const std::vector<Count> counts = count_with(set, count, choices, negated, worker);
    for (std::size_t at = 0; at < choices.size(); ++at) {
      if (counts[at] < plan_.min_count || (set.size() >= 2 && is_set_aside(choices[at]))) continue;
      set.push_back(choices[at]);
      found.add(set, counts[at]);
      add_absent(set, counts[at], choices.subspan(at + 1), worker, found);
      set.pop_back();
    }
  }

  /// The last `negated` literals of `set` are absent. A count below the threshold may come as 0.
  std::vector<Count> count_with(Literals set, Count count, Literals choices, std::size_t negated,
                                unsigned worker) {
    if (!counters_.empty()) {
      const std::span<const Count> counts = counters_[worker].count_with(set, count, choices);
      return {counts.begin(), counts.end()};
    }
    std::vector<Count> counts(choices.size(), 0);
    std::vector<Item> items(set.size() + 1);
    std::ranges::transform(set, items.begin(), [&](Literal each) { return alphabet_.item(each); });
    const Mask cell = whole_set(negated + 1) << (set.size() - negated);
    for (std::size_t at = 0; at < choices.size(); ++at) {
      items.back() = alphabet_.item(choices[at]);
      if (std::ranges::count(items, items.back()) > 1) continue;
      const Interval bounds = readers_[worker].table(items)[cell];
      if (bounds.upper >= plan_.min_count) counts[at] = exact_count(bounds);
    }
    return counts;
  }

  const RulePlan& plan_;
  const Alphabet& alphabet_;
  Context& context_;
  WorkerReaders readers_;
  std::vector<LiteralCounter> counters_;
  std::vector<Literal> absences_;
};

}  // namespace

Count exact_count(Interval count) {
  if (count.exact()) return count.lower;
  throw UsageError(
      compose("the index only bounds some counts that {@negative} needs; add the baskets with "
              "{@data}, or lower {@max-size}"));
}

void add_negated_sets(const Source& source, const RulePlan& plan, const Alphabet& alphabet,
                      SetPile& pile, Context& context) {
  if (alphabet.item_count() == 0) return;
  context.begin_phase("counting absent items");
  NegationSearch search(source, plan, alphabet, context);
  SetPile negated;
  search.extend({}, source.basket_count(), 0, negated);
  const std::size_t run_length = tuning::kRuleSetsPerTask / alphabet.item_count() + 1;
  for (std::size_t size = 1; size < pile.groups().size(); ++size) {
    const SetPile::Group& group = pile.groups()[size];
    const auto extend = [&](Run run, unsigned worker) {
      SetPile found;
      for (std::size_t set = run.first; set < run.end; ++set) {
        search.extend(std::span(group.literals).subspan(set * size, size), group.counts[set],
                      worker, found);
      }
      return found;
    };
    map_runs_in_order(group.counts.size(), run_length, context, extend,
                      [&](SetPile found) { negated.take(found, context); });
  }
  negated.take(pile, context);
  pile = std::move(negated);
}

}  // namespace tallyset::rules
