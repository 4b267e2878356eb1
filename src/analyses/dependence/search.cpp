#include "analyses/dependence/search.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <memory>

#include "analyses/chance/size_model.hpp"
#include "analyses/dependence/findings.hpp"
#include "analyses/dependence/for_size.hpp"
#include "analyses/dependence/significance.hpp"
#include "analyses/dependence/walk.hpp"
#include "tallyset/deduce.hpp"
#include "theory/max_entropy.hpp"

namespace tallyset {
namespace {

constexpr double kDefaultMinDependence = 0.001;
/// A dependence within this share of the threshold reaches it, so that rounding in the estimate
/// cannot lose one that equals it.
constexpr double kRounding = 1e-10;

/// One search under either test.
class Search {
 public:
  Search(const Source& source, const DependenceOptions& options, const DependencePlan& plan,
         Context& context)
      : options_(&options),
        plan_(&plan),
        context_(&context),
        dictionary_(&source.dictionary()),
        baskets_(source.basket_count()),
        item_counts_(dictionary_->counts().first(dictionary_->frequent_size(plan.min_count))),
        walk_{.min_count = plan.min_count,
              .max_size = plan.max_size,
              .infrequent_border = plan.border},
        sizes_(open_size_model(plan.chance, source, item_counts_.size(), context)),
        findings_(source, options, item_counts_.size(), sizes_ ? &*sizes_ : nullptr, context),
        independence_(context.threads(), Independence(source)),
        counter_(source.open_counter(plan.min_count, context)) {
    for (const ItemSpan left_out : {frequent(plan.without), frequent(plan.out_of_reach)}) {
      walk_.without.insert(walk_.without.end(), left_out.begin(), left_out.end());
    }
  }

  Dependences run() {
    Dependences result{.chance = plan_->chance, .min_count = plan_->min_count};
    result.stats = options_->test == DependenceTest::kChi2 ? by_chi2() : by_entropy();
    for (const LevelStats& level : result.stats.levels) {
      if (level.size >= 2) result.tested += level.candidates;
    }
    result.pairs_only = frequent(plan_->pairs_only).size();
    result.explained_by_size = explained_by_size_;
    result.found = findings_.count();
    result.sets = findings_.finish();
    return result;
  }

 private:
  SearchStats by_chi2() {
    const std::size_t paired = item_counts_.size() - frequent(plan_->without).size();
    const Significance significance(*options_,
                                    {paired, paired - frequent(plan_->pairs_only).size()});
    WalkOptions options = walk_;
    options.max_size = std::min(options.max_size, significance.largest_size(baskets_));
    options.visits_empty_pair = [&](Count first, Count second) {
      return odds(first) * odds(second) * static_cast<double>(baskets_) >=
             significance.least_chi2(2);
    };
    // An item in every basket adds nothing to chi-squared, so no minimal set holds it.
    for (Item item = 0; item < item_counts_.size() && item_counts_[item] == baskets_; ++item) {
      if (!options_->all) options.without.push_back(item);
    }
    return walk(options, [&](ItemSpan items, std::span<const Count> cells, unsigned worker) {
      const bool wanted = findings_.wants(items);
      if (options_->all && !wanted) return true;
      const double chi2 = independence_[worker].compare(items, cells);
      const std::optional<double> log_p = significance.test(cells, chi2);
      if (log_p && wanted) {
        judge_for_size({items, cells, independence_[worker].expected(), chi2, 0, *log_p},
                       significance, worker);
      }
      // A set that only basket size explains ends its branch too. So the findings are among those
      // against independence, and the rest can be counted.
      return options_->all || !log_p;
    });
  }

  /// Lists a set that beats independence, unless basket size explains it.
  void judge_for_size(Passed set, const Significance& significance, unsigned worker) {
    const bool above = static_cast<double>(set.cells[0]) > set.expected[0];
    if (!has_direction(above)) return;
    if (sizes_) {
      const auto log_p = test_for_size(*sizes_, significance, set.items, set.cells, above);
      if (!log_p) {
        explained_by_size_.fetch_add(1, std::memory_order_relaxed);
        return;
      }
      set.weakness = std::max(set.weakness, *log_p);
    }
    set.estimate = max_entropy_support(set.cells);
    findings_.add(set, worker);
  }

  SearchStats by_entropy() {
    const double least = least_dependence(*options_);
    const double least_gap = least * static_cast<double>(baskets_);
    const auto test = [&](ItemSpan items, std::span<const Count> cells, Interval bounds,
                          unsigned worker) {
      if (!may_depart_from_max_entropy(cells, bounds, least_gap) || !findings_.wants(items)) return;
      const double estimate = max_entropy_support(cells, bounds);
      const double value = dependence_value(cells[0], estimate, baskets_);
      if (std::abs(value) < least || !has_direction(value > 0)) return;
      if (dictionary_->by_construction(items)) return;
      const double chi2 = independence_[worker].compare(items, cells);
      findings_.add(
          {items, cells, independence_[worker].expected(), chi2, estimate, -std::abs(value)},
          worker);
    };
    // A derivable set has a dependence of 0, so only a threshold of 0 needs every frequent set.
    if (least == 0) {
      return walk(walk_, [&](ItemSpan items, std::span<const Count> cells, unsigned worker) {
        test(items, cells, deduction_bounds(cells), worker);
        return true;
      });
    }
    const TableSearchOptions search{
        .min_count = walk_.min_count,
        .max_size = walk_.max_size,
        .min_width = options_->quota ? count_for_share(least, baskets_) : 1,
        .infrequent_border = walk_.infrequent_border,
        .without = walk_.without};
    const auto visit = [&](ItemSpan items, std::span<const Count> cells, Interval bounds,
                           unsigned worker) {
      spend(items, cells[0]);
      test(items, cells, bounds, worker);
    };
    return search_tables(item_counts_, baskets_, *counter_, search, visit, *context_);
  }

  template <typename Visit>
  SearchStats walk(const WalkOptions& options, Visit visit) {
    const auto visit_table = [&](ItemSpan items, std::span<Count> values, unsigned worker) {
      spend(items, values[0]);
      // Such a pair is no finding, and would make one of every set that holds it.
      if (items.size() == 2 && dictionary_->by_construction(items)) return false;
      quick_inclusion_exclusion(values, context_->isa());
      return visit(items, values, worker) &&
             (items.size() > 2 || std::ranges::none_of(items, [&](Item item) {
                return std::ranges::binary_search(plan_->pairs_only, item);
              }));
    };
    return walk_sets(item_counts_, baskets_, *counter_, options, visit_table, *context_);
  }

  void spend(ItemSpan items, Count count) {
    if (plan_->most_sets == kAnyNumberOfSets || count < plan_->min_count) return;
    if (spent_.fetch_add(1, std::memory_order_relaxed) >= plan_->most_sets) {
      throw OverBudget{items.size()};
    }
  }

  [[nodiscard]] bool has_direction(bool above) const {
    return options_->direction != (above ? Direction::kApart : Direction::kTogether);
  }

  /// The frequent ones among rising `items`.
  [[nodiscard]] ItemSpan frequent(ItemSpan items) const {
    return {items.begin(), std::ranges::lower_bound(items, item_counts_.size())};
  }

  [[nodiscard]] double odds(Count count) const {
    return static_cast<double>(count) / static_cast<double>(baskets_ - count);
  }

  const DependenceOptions* options_;
  const DependencePlan* plan_;
  Context* context_;
  const Dictionary* dictionary_;
  Count baskets_;
  /// Of the frequent items.
  std::span<const Count> item_counts_;
  WalkOptions walk_;
  std::optional<SizeModel> sizes_;
  FoundSets findings_;
  std::vector<Independence> independence_;
  std::unique_ptr<Counter> counter_;
  std::atomic<Count> explained_by_size_ = 0;
  std::atomic<Count> spent_ = 0;
};

}  // namespace

double least_dependence(const DependenceOptions& options) {
  return options.min_dependence.value_or(kDefaultMinDependence) * (1 - kRounding);
}

Dependences run_plan(const Source& source, const DependenceOptions& options,
                     const DependencePlan& plan, Context& context) {
  context.begin_phase("testing sets");
  return Search(source, options, plan, context).run();
}

}  // namespace tallyset
