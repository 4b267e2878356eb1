#include "tallyset/dependence.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "analyses/chance/size_model.hpp"
#include "analyses/dependence/search.hpp"
#include "baskets/items.hpp"
#include "tallyset/automatic_threshold.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"

namespace tallyset {
namespace {

/// A lower threshold is tried only while the work could grow this much within the budget.
constexpr Count kGrowth = 8;
/// The first threshold may be far lower than the budget allows, for a rare item that was asked for.
/// Past this multiple of the budget the search keeps to smaller sets.
constexpr Count kOverdraft = 20;

void require_determined(const Source& source, const DependenceOptions& options) {
  if (options.border) require_infrequent_counts(source, option("border"));
  if (options.max_size > source.stored_max_size()) {
    const std::string size = std::to_string(source.stored_max_size());
    throw UsageError(compose("the index holds sets of up to {} items; add {}, or use the data",
                             size, option("max-size", size)));
  }
}

Chance choose_chance(const Source& source, const DependenceOptions& options, Context& context) {
  const bool published = options.test == DependenceTest::kEntropy ||
                         options.correction == Correction::kNone || options.df;
  if (published && !options.chance) return Chance::kIndependent;
  return resolve_chance(options.chance, source, context);
}

/// Takes the items in every basket out of the plan, and keeps the other items that are set aside to
/// pairs. Gives them all.
std::vector<Item> set_aside(const Source& source, const DependenceOptions& options,
                            DependencePlan& plan, Context& context) {
  std::vector<Item> items =
      set_aside_items(source, find_items(source.dictionary(), options.with), plan.without, context);
  for (const Item item : items) {
    const bool constant = source.dictionary().counts()[item] == source.basket_count();
    (constant ? plan.without : plan.pairs_only).push_back(item);
  }
  sort_distinct(plan.without);
  return items;
}

/// Picks the threshold by running the search, from one that is sure to be quick down to the lowest
/// whose work is within the budget. In dense data most pairs are dependent and end their branches,
/// so that is far lower than the number of frequent sets would suggest.
class AutomaticSearch {
 public:
  AutomaticSearch(const Source& source, const DependenceOptions& options, DependencePlan plan,
                  Context& context)
      : source_(&source),
        options_(&options),
        context_(&context),
        with_(find_items(source.dictionary(), options.with)),
        plan_(std::move(plan)) {}

  Dependences run() {
    Workload work{.budget = budgets::kDependence,
                  .max_size = plan_.max_size,
                  .wanted = with_,
                  .without = plan_.without,
                  .fits = [this](Count min_count) { return fits(min_count); }};
    if (!is_chi2() && least_dependence(*options_) > 0) {
      work.kind = Kind::kNdi;
    } else {
      work.set_aside = set_aside(*source_, *options_, plan_, *context_);
    }
    const Count lowest = lowest_min_count(*source_, work);
    if (!is_chi2() || !is_narrow_and_dense(lowest) || !run_at(lowest)) descend(work);
    result_.threshold_chosen = true;
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_chi2() const { return options_->test == DependenceTest::kChi2; }

  [[nodiscard]] double items_at(Count min_count) const {
    return static_cast<double>(source_->dictionary().frequent_size(min_count));
  }

  [[nodiscard]] bool has_few_items(Count min_count) const {
    return items_at(min_count) * items_at(min_count) <= 2.0 * budgets::kDependence.sets;
  }

  /// Such data, a table for one, mostly fits at the lowest threshold, so that is tried first.
  [[nodiscard]] bool is_narrow_and_dense(Count min_count) const {
    double entries = 0;
    for (const Count count : source_->dictionary().counts()) entries += static_cast<double>(count);
    const double cells = items_at(min_count) * static_cast<double>(source_->basket_count());
    return has_few_items(min_count) && entries * 8 >= cells;
  }

  void descend(const Workload& work) {
    const Count chosen = choose_min_count(*source_, work, *context_);
    if (chosen == result_.min_count || run_at(chosen)) return;
    // The estimate was too hopeful, so the runs in between are needed after all.
    for (Count lower = result_.min_count / 2; lower > chosen && has_room(); lower /= 2) {
      if (!run_at(lower)) break;
    }
  }

  /// The entropy test ends no branch early, so its first threshold already follows its work.
  [[nodiscard]] bool has_room() const {
    return is_chi2() && result_.tested <= budgets::kDependence.sets / kGrowth;
  }

  bool fits(Count min_count) {
    if (!has_result_) return run_first(min_count);
    if (!has_room()) return false;
    // Among few items the work grows about as their pairs do, which saves the runs in between.
    const double growth = items_at(min_count) / std::max(1.0, items_at(result_.min_count));
    const double work = static_cast<double>(result_.tested) * growth * growth;
    return (has_few_items(min_count) && work <= budgets::kDependence.sets) || run_at(min_count);
  }

  /// Keeps the result, unless the search would test more than `most_sets`.
  bool run_at(Count min_count, Count most_sets = budgets::kDependence.sets) {
    plan_.min_count = min_count;
    plan_.out_of_reach = out_of_reach(min_count);
    plan_.most_sets = most_sets;
    try {
      result_ = run_plan(*source_, *options_, plan_, *context_);
      has_result_ = true;
      return true;
    } catch (const OverBudget& over) {
      too_large_ = over.size;
      return false;
    }
  }

  /// Always gives a result, if need be of the smaller sets alone.
  bool run_first(Count min_count) {
    if (run_at(min_count, budgets::kDependence.sets * kOverdraft)) return true;
    plan_.max_size = std::max<std::size_t>(2, too_large_ - 1);
    run_at(min_count, kAnyNumberOfSets);
    if (plan_.max_size < options_->max_size) result_.stopped_at_size = plan_.max_size;
    return false;
  }

  /// The items that are in no frequent set with all of `with`.
  [[nodiscard]] std::vector<Item> out_of_reach(Count min_count) const {
    if (with_.empty() || plan_.border || source_->data() == nullptr) return {};
    const auto reader = source_->open_reader(*context_);
    std::vector<Item> set = with_;
    set.push_back(0);
    std::vector<Item> items;
    for (Item item = 0; item < source_->dictionary().frequent_size(min_count); ++item) {
      set.back() = item;
      if (!std::ranges::binary_search(with_, item) && reader->support(set).upper < min_count) {
        items.push_back(item);
      }
    }
    return items;
  }

  const Source* source_;
  const DependenceOptions* options_;
  Context* context_;
  std::vector<Item> with_;
  DependencePlan plan_;
  Dependences result_;
  bool has_result_ = false;
  /// The size of the sets at which a search last went over its budget.
  std::size_t too_large_ = 0;
};

}  // namespace

Dependences find_dependences(const Source& source, const DependenceOptions& options,
                             Context& context) {
  check_dependence_options(options);
  require_determined(source, options);
  const std::optional<Count> given = resolve_threshold(options.threshold, source);
  DependencePlan plan{.max_size = options.max_size,
                      .chance = choose_chance(source, options, context),
                      .border = options.border,
                      .without = find_items(source.dictionary(), options.without)};
  if (!given) return AutomaticSearch(source, options, std::move(plan), context).run();
  plan.min_count = *given;
  if (options.set_aside) set_aside(source, options, plan, context);
  return run_plan(source, options, plan, context);
}

}  // namespace tallyset
