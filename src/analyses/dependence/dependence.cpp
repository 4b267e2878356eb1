#include "tallyset/dependence.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "analyses/dependence/findings.hpp"
#include "analyses/dependence/significance.hpp"
#include "analyses/dependence/walk.hpp"
#include "baskets/items.hpp"
#include "tallyset/deduce.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"
#include "theory/max_entropy.hpp"

namespace tallyset {
namespace {

/// With no threshold, the one at which there are about this many frequent sets.
constexpr Count kDefaultFrequentSets = 50'000;
constexpr double kDefaultMinDependence = 0.001;
/// A dependence within this share of the threshold reaches it, so that rounding in the estimate
/// cannot lose one that equals it.
constexpr double kRounding = 1e-10;

std::vector<Item> removed_items(const Dictionary& dictionary, const DependenceOptions& options,
                                std::size_t item_count) {
  std::vector<Item> items = find_items(dictionary, options.without);
  std::erase_if(items, [&](Item item) { return item >= item_count; });
  return items;
}

void require_determined(const Source& source, const DependenceOptions& options) {
  if (options.border) require_infrequent_counts(source, option("border"));
  if (options.max_size > source.stored_max_size()) {
    const std::string size = std::to_string(source.stored_max_size());
    throw UsageError(compose("the index holds sets of up to {} items; add {}, or use the data",
                             size, option("max-size", size)));
  }
}

/// One search under either test.
class Search {
 public:
  Search(const Source& source, const DependenceOptions& options, Count min_count, Context& context)
      : options_(&options),
        context_(&context),
        baskets_(source.basket_count()),
        item_counts_(
            source.dictionary().counts().first(source.dictionary().frequent_size(min_count))),
        lattice_{.min_count = min_count,
                 .max_size = options.max_size,
                 .infrequent_border = options.border,
                 .without = removed_items(source.dictionary(), options, item_counts_.size())},
        findings_(source, options, item_counts_.size(), context),
        independence_(context.threads(), Independence(source)),
        counter_(source.open_counter(min_count, context)) {}

  SearchStats by_chi2() {
    const Significance significance(*options_, item_counts_.size() - lattice_.without.size());
    WalkOptions lattice = lattice_;
    lattice.max_size = std::min(lattice.max_size, significance.largest_size(baskets_));
    lattice.visits_empty_pair = [&](Count first, Count second) {
      return odds(first) * odds(second) * static_cast<double>(baskets_) >=
             significance.least_chi2(2);
    };
    // An item in every basket adds nothing to chi-squared, so no minimal set holds it.
    for (Item item = 0; item < item_counts_.size() && item_counts_[item] == baskets_; ++item) {
      if (!options_->all) lattice.without.push_back(item);
    }
    return walk(lattice, [&](ItemSpan items, std::span<const Count> cells, unsigned worker) {
      const bool wanted = findings_.wants(items);
      if (options_->all && !wanted) return true;
      const double chi2 = independence_[worker].compare(items, cells);
      const std::optional<double> log_p = significance.test(cells, chi2);
      if (log_p && wanted) {
        findings_.add({items, cells, independence_[worker].expected(), chi2,
                       max_entropy_support(cells), *log_p},
                      worker);
      }
      return options_->all || !log_p;
    });
  }

  SearchStats by_entropy() {
    const double least = options_->min_dependence.value_or(kDefaultMinDependence) * (1 - kRounding);
    const double least_gap = least * static_cast<double>(baskets_);
    const auto test = [&](ItemSpan items, std::span<const Count> cells, Interval bounds,
                          unsigned worker) {
      if (!may_depart_from_max_entropy(cells, bounds, least_gap) || !findings_.wants(items)) return;
      const double estimate = max_entropy_support(cells, bounds);
      const double strength = std::abs(dependence_value(cells[0], estimate, baskets_));
      if (strength < least) return;
      const double chi2 = independence_[worker].compare(items, cells);
      findings_.add({items, cells, independence_[worker].expected(), chi2, estimate, -strength},
                    worker);
    };
    // A derivable set has a dependence of 0, so only a threshold of 0 needs every frequent set.
    if (least == 0) {
      return walk(lattice_, [&](ItemSpan items, std::span<const Count> cells, unsigned worker) {
        test(items, cells, deduction_bounds(cells), worker);
        return true;
      });
    }
    const TableSearchOptions search{
        .min_count = lattice_.min_count,
        .max_size = lattice_.max_size,
        .min_width = options_->quota ? count_for_share(least, baskets_) : 1,
        .infrequent_border = lattice_.infrequent_border,
        .without = lattice_.without};
    return search_tables(item_counts_, baskets_, *counter_, search, test, *context_);
  }

  Findings& findings() { return findings_; }

 private:
  [[nodiscard]] double odds(Count count) const {
    return static_cast<double>(count) / static_cast<double>(baskets_ - count);
  }

  template <typename Visit>
  SearchStats walk(const WalkOptions& lattice, Visit visit) {
    const auto visit_table = [&](ItemSpan items, std::span<Count> values, unsigned worker) {
      quick_inclusion_exclusion(values, context_->isa());
      return visit(items, values, worker);
    };
    return walk_sets(item_counts_, baskets_, *counter_, lattice, visit_table, *context_);
  }

  const DependenceOptions* options_;
  Context* context_;
  Count baskets_;
  /// Of the frequent items.
  std::span<const Count> item_counts_;
  WalkOptions lattice_;
  Findings findings_;
  std::vector<Independence> independence_;
  std::unique_ptr<Counter> counter_;
};

}  // namespace

Dependences find_dependences(const Source& source, const DependenceOptions& options,
                             Context& context) {
  check_dependence_options(options);
  require_determined(source, options);
  const std::optional<Count> given = resolve_threshold(options.threshold, source);
  Dependences result{
      .min_count = given ? *given : suggest_min_count(source, kDefaultFrequentSets, context),
      .threshold_chosen = !given};

  context.begin_phase("testing sets");
  Search search(source, options, result.min_count, context);
  result.stats = options.test == DependenceTest::kChi2 ? search.by_chi2() : search.by_entropy();
  for (const LevelStats& level : result.stats.levels) {
    if (level.size >= 2) result.tested += level.candidates;
  }
  result.found = search.findings().count();
  result.sets = search.findings().finish();
  return result;
}

}  // namespace tallyset
