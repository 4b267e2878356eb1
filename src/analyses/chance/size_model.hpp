#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "analyses/chance/step_rates.hpp"
#include "tallyset/chance.hpp"
#include "tallyset/size_classes.hpp"
#include "tallyset/source.hpp"
#include "theory/tails.hpp"

namespace tallyset {

/// The baskets that hold all of `present` and none of `absent`.
struct Event {
  ItemSpan present = {};
  ItemSpan absent = {};
};

/// A count that the model expects.
struct Expectation {
  double count = 0;
  /// How far from it the mean count of unrelated items may lie. Unlike the noise of sampling, this
  /// keeps its share of the count however many baskets there are.
  double error = 0;
};

/// The counts to expect of items that are unrelated among baskets of one size.
///
/// Each step of basket size has its own rate for each item. A basket of a given size that holds
/// one item has less room for the next, so a product of rates is scaled down, by Hajek's
/// approximation for samples of a fixed size in a form that is exact when the rates are equal.
/// The model needs only the items' counts by class, so data and an index give the same answers.
///
/// Immutable, and safe to share between threads. The items of one call are distinct.
class SizeModel {
 public:
  /// For the first `item_count` items, for which `sizes` must have lists.
  SizeModel(const SizeClasses& sizes, const Dictionary& dictionary, std::size_t item_count,
            Context& context);

  /// The baskets that would hold both. It costs a few operations for each step, and may stop early
  /// with any number above `enough`.
  [[nodiscard]] double expected(Item first, Item second, double enough = HUGE_VAL) const;

  /// The Expectation::error of that.
  [[nodiscard]] double error(Item first, Item second) const;

  /// The baskets that would meet `event` if all of its items were unrelated.
  [[nodiscard]] double expected(const Event& event) const;

  /// What `table.both` would be if the two events were unrelated to each other, whatever ties the
  /// items within each. The table counts the baskets that meet `given`: its total is their number,
  /// and its margins are those of them that meet `first` and `second`. The result is within the
  /// range that the margins allow.
  [[nodiscard]] Expectation expected(const Event& first, const Event& second,
                                     const statistics::TwoByTwo& table,
                                     const Event& given = {}) const;

  /// The baskets that would hold two or more of `items`.
  [[nodiscard]] double expected_two_or_more(ItemSpan items) const;

 private:
  /// A number for each step.
  using BySize = std::array<double, kMostSizeSteps>;

  [[nodiscard]] const double* rates(Item item) const { return &rates_[item * steps_]; }
  /// Writes the baskets of each step that would meet all of `events`.
  void spread(std::span<const Event> events, BySize& baskets) const;
  /// Multiplies by the chance of holding, or of lacking, all the events' items of that kind.
  /// Gives the number of them that take room, and writes the sums of their rates' complements and
  /// of their variances.
  std::size_t scale_by(std::span<const Event> events, ItemSpan Event::*kind, BySize& baskets,
                       BySize& complements, BySize& own) const;
  /// Turns `baskets`, the spread of `event`, into the factors that fit it to its true `count`.
  void fit_to_count(const Event& event, Count count, BySize& baskets) const;

  void prepare_errors(const StepFit& fit);
  /// What a literal brings to the model's error in a step, when it is met with `chance`.
  [[nodiscard]] double doubt(std::size_t step, double rate, double chance) const;
  /// Of an event's literals, by step: the product of their chances, the sum of their doubts, and
  /// the sum of the products of each two doubts.
  struct Doubts {
    BySize chance;
    BySize sum;
    BySize pairs;
  };
  void gather_doubts(const Event& event, Doubts& doubts) const;
  /// The four spreads that a lift is made of, fitted to the count of `given`.
  struct Spreads {
    BySize factors;
    BySize among;
    BySize with_first;
    BySize with_second;
    BySize with_both;
  };
  [[nodiscard]] double lift_error(const Event& first, const Event& second, const Event& given,
                                  const Spreads& spreads) const;
  [[nodiscard]] double sum(const BySize& baskets) const;

  std::size_t steps_;
  std::vector<double> baskets_;
  std::vector<double> mean_sizes_;
  /// The variance that independent items would give a basket's size, and its mean over the items
  /// with each one's own share as its weight.
  std::vector<double> variances_;
  std::vector<double> item_variances_;
  /// The items' mean rate, the doubt that every item has, and the error for each unit of doubt
  /// squared.
  std::vector<double> mean_rates_;
  std::vector<double> least_doubts_;
  std::vector<double> error_scales_;
  /// By item, then step.
  Buffer<double> rates_;
  /// By item: whether it counts towards a basket's size.
  std::vector<char> takes_room_;
};

/// The choice that applies to `source`: the given one, or else kIndependent for the table layout
/// and kSizes for the rest. Throws UsageError for kSizes on an index that lacks the counts.
Chance resolve_chance(std::optional<Chance> given, const Source& source, Context& context);

/// The model for the first `item_count` items, or nothing when the choice is kIndependent.
std::optional<SizeModel> open_size_model(std::optional<Chance> given, const Source& source,
                                         std::size_t item_count, Context& context);

/// ln of the chance of `table.both` or more, when `expected` is its mean. The count is taken as
/// binomial within the smallest of the table's four margins. That has heavier tails than the sum of
/// the classes' hypergeometric counts, so the p errs on the safe side. The mean is first moved
/// towards the count by the model's error.
double log_p_above(const statistics::TwoByTwo& table, Expectation expected);
/// The same for `table.both` or fewer.
double log_p_below(const statistics::TwoByTwo& table, Expectation expected);

}  // namespace tallyset
