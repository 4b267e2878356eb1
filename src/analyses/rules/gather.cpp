#include "analyses/rules/gather.hpp"

#include <exception>
#include <limits>
#include <memory>

#include "analyses/rules/tasks.hpp"
#include "base/tuning.hpp"
#include "baskets/items.hpp"
#include "sources/worker_readers.hpp"

namespace tallyset::rules {
namespace {

struct TooManySets : std::exception {};

class PileSink : public Sink {
 public:
  PileSink(const Alphabet& alphabet, std::size_t limit, Context& context)
      : alphabet_(alphabet), limit_(limit), context_(context) {}

  std::unique_ptr<Lane> open_lane() override { return std::make_unique<PileLane>(*this); }
  SetPile release() { return std::move(pile_); }

 private:
  class PileLane : public Lane {
   public:
    explicit PileLane(PileSink& sink) : sink_(sink) {}

    void prepare(const SetBatch& batch) override {
      batch.for_each_set([&](ItemSpan items, Count count, std::size_t /*family*/) {
        literals_.resize(items.size());
        std::ranges::transform(items, literals_.begin(),
                               [&](Item item) { return sink_.alphabet_.present(item); });
        pile_.add(literals_, count);
      });
    }

    void commit() override {
      sink_.pile_.take(pile_, sink_.context_);
      if (sink_.pile_.size() > sink_.limit_) throw TooManySets();
    }

   private:
    PileSink& sink_;
    SetPile pile_;
    std::vector<Literal> literals_;
  };

  const Alphabet& alphabet_;
  std::size_t limit_;
  Context& context_;
  SetPile pile_;
};

/// The sets of a search, unless there are more than `limit`.
std::optional<SetPile> collect(const Source& source, const SearchOptions& options,
                               const Alphabet& alphabet, std::size_t limit, Context& context) {
  PileSink sink(alphabet, limit, context);
  try {
    source.search(options, sink, context);
  } catch (const TooManySets&) {
    return std::nullopt;
  }
  return sink.release();
}

SetPile collect_all(const Source& source, const SearchOptions& options, const Alphabet& alphabet,
                    Context& context) {
  PileSink sink(alphabet, kUnlimited, context);
  source.search(options, sink, context);
  return sink.release();
}

SearchOptions wide_search(const RulePlan& plan) {
  SearchOptions options;
  // The subsets of a non-derivable set are non-derivable, so these sets are a lattice too.
  options.kind = plan.prune == Prune::kDerivable ? Kind::kNdi : Kind::kFrequent;
  options.min_count = plan.min_count;
  options.max_size = plan.max_size;
  options.without = plan.without;
  options.without.insert(options.without.end(), plan.set_aside.begin(), plan.set_aside.end());
  sort_distinct(options.without);
  return options;
}

/// A plan that drops redundant rules grows its lattice from the generators and their border.
SearchOptions lattice_search(const RulePlan& plan) {
  SearchOptions options = wide_search(plan);
  if (!plan.drops_redundant()) return options;
  options.kind = Kind::kFree;
  options.depth = 1;
  options.border = Border::kFrequent;
  return options;
}

/// Adds the sets of one or two items that `options` would give if no item were set aside.
void add_set_aside(const Source& source, SearchOptions options, const RulePlan& plan,
                   const Alphabet& alphabet, SetPile& pile, Context& context) {
  if (plan.set_aside.empty() || options.with.size() > 1) return;
  options.max_size = 2;
  options.without = plan.without;
  SetPile pairs = collect_all(source, options, alphabet, context);
  pile.take(pairs, context);
}

SetPile pile_of(const Lattice& lattice) {
  SetPile pile;
  std::vector<Literal> set;
  for (std::size_t size = 1; size < lattice.levels.size(); ++size) {
    set.resize(size);
    for (Node node = 0; node < lattice.levels[size].size(); ++node) {
      lattice.read(node, set);
      pile.add(set, lattice.levels[size].counts[node]);
    }
  }
  return pile;
}

SearchOptions narrow_search(const RulePlan& plan) {
  SearchOptions options = wide_search(plan);
  options.with = plan.required;
  return options;
}

/// How many sets the narrow search may find before asking for their subsets one by one costs more
/// than a wide search is likely to.
std::size_t narrow_limit(const Source& source, const RulePlan& plan) {
  const Count rarest = source.dictionary().counts()[plan.required.back()];
  const bool rare = rarest <= source.basket_count() / tuning::kRuleRareItemRatio;
  const std::size_t lookups =
      rare && !plan.drops_redundant()
          ? std::numeric_limits<Node>::max()
          : tuning::kRuleLookupWords / (source.basket_count() / 64 + tuning::kRuleLookupOverhead);
  return lookups >> std::min<std::size_t>(plan.required.size(), 32);
}

/// Adds each set without each choice of the required items, which all the sets hold.
void add_missing_subsets(const Source& source, ItemSpan required, const Alphabet& alphabet,
                         SetPile& pile, Context& context) {
  WorkerReaders readers(source, context);
  SetPile subsets;
  for (std::size_t size = required.size(); size < pile.groups().size(); ++size) {
    const SetPile::Group& group = pile.groups()[size];
    const auto count_subsets = [&](Run run, unsigned worker) {
      SetPile found;
      std::vector<Item> items;
      std::vector<Literal> literals;
      for (std::size_t set = run.first; set < run.end; ++set) {
        for (Mask kept = 0; kept < whole_set(required.size()); ++kept) {
          items.clear();
          literals.clear();
          for (const Literal literal : std::span(group.literals).subspan(set * size, size)) {
            const auto place = std::ranges::find(required, alphabet.item(literal));
            if (place != required.end() && ((kept >> (place - required.begin())) & 1U) == 0)
              continue;
            items.push_back(alphabet.item(literal));
            literals.push_back(literal);
          }
          if (!items.empty()) found.add(literals, readers[worker].support(items).lower);
        }
      }
      return found;
    };
    map_runs_in_order(group.counts.size(), tuning::kRuleLookupsPerTask, context, count_subsets,
                      [&](SetPile found) { subsets.take(found, context); });
  }
  pile.take(subsets, context);
}

}  // namespace

bool has_few_sets(const Source& source, const RulePlan& plan, std::size_t limit, Context& context) {
  SearchOptions options = narrow_search(plan);
  options.kind = Kind::kFrequent;
  return collect(source, options, Alphabet(source.dictionary(), plan.min_count), limit, context)
      .has_value();
}

bool has_few_larger_sets(const Source& source, const RulePlan& plan, std::size_t limit,
                         Context& context) {
  SearchOptions options = lattice_search(plan);
  options.min_size = 2;
  return collect(source, options, Alphabet(source.dictionary(), plan.min_count), limit, context)
      .has_value();
}

Lattice gather_lattice(const Source& source, const RulePlan& plan, const Alphabet& alphabet,
                       Context& context) {
  const auto build = [&](SetPile pile) {
    context.begin_phase("linking sets");
    return build_lattice(std::move(pile), source.basket_count(), context);
  };
  if (!plan.required.empty() && plan.required.back() >= alphabet.item_count()) return build({});
  if (!plan.required.empty() && plan.max_negated == 0) {
    auto pile = collect(source, narrow_search(plan), alphabet, narrow_limit(source, plan), context);
    if (pile) {
      add_set_aside(source, narrow_search(plan), plan, alphabet, *pile, context);
      add_missing_subsets(source, plan.required, alphabet, *pile, context);
      return build(std::move(*pile));
    }
  }
  const SearchOptions options = lattice_search(plan);
  SetPile pile;
  if (plan.drops_redundant()) {
    Lattice lattice = grow_from_generators(build(collect_all(source, options, alphabet, context)),
                                           plan.max_then, plan.max_size, context);
    if (plan.max_negated == 0 && plan.set_aside.empty()) return lattice;
    pile = pile_of(lattice);
  } else {
    pile = collect_all(source, options, alphabet, context);
  }
  add_set_aside(source, wide_search(plan), plan, alphabet, pile, context);
  if (plan.max_negated > 0) add_negated_sets(source, plan, alphabet, pile, context);
  return build(std::move(pile));
}

}  // namespace tallyset::rules
