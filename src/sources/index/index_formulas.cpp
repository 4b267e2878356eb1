#include "sources/index/index_formulas.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "sources/index/signed_total.hpp"
#include "sources/index/wide_formulas.hpp"
#include "tallyset/deduce.hpp"
#include "tallyset/inclusion_exclusion.hpp"

namespace tallyset {
namespace {

/// Evaluates 64 rows of a truth table at once.
struct TruthAlgebra {
  const Formula* formula;
  std::size_t word;

  [[nodiscard]] std::uint64_t item(Item item) const {
    static constexpr std::array<std::uint64_t, 6> kColumns{0xAAAAAAAAAAAAAAAA, 0xCCCCCCCCCCCCCCCC,
                                                           0xF0F0F0F0F0F0F0F0, 0xFF00FF00FF00FF00,
                                                           0xFFFF0000FFFF0000, 0xFFFFFFFF00000000};
    std::size_t position = 0;
    for (const Item other : formula->items) position += other > item ? 1 : 0;
    return position < kColumns.size() ? kColumns[position]
                                      : -(word >> (position - kColumns.size()) & 1U);
  }
  static std::uint64_t negate(std::uint64_t rows) { return ~rows; }
  static std::uint64_t apply(Formula::Op op, std::uint64_t left, std::uint64_t right) {
    return (op == Formula::Op::kAnd ? 0 : left ^ right) |
           (op == Formula::Op::kXor ? 0 : left & right);
  }
};

bool is_conjunction_of_literals(const Formula& formula) {
  return std::ranges::all_of(formula.steps, [](const Formula::Step& step) {
    return step.op == Formula::Op::kItem || (step.op == Formula::Op::kAnd && !step.negated);
  });
}

}  // namespace

Interval IndexFormulas::count(const Formula& formula) {
  if (is_conjunction_of_literals(formula)) {
    if (std::ranges::none_of(formula.steps, &Formula::Step::negated)) {
      return reader_.support(formula.items);
    }
    if (const auto count = count_stored_conjunction(formula)) return {*count, *count};
  }
  if (formula.items.size() > kMostTightlyBoundedItems) {
    return count_wide_formula(formula, *sets_, reader_, *context_);
  }
  const std::span<const Interval> supports = reader_.subset_supports(formula.items);
  if (const auto count = count_by_cells(formula, supports)) return {*count, *count};
  const std::span<const std::int16_t> values = truth_table(formula);
  const Interval sum = count_by_polynomial(values, supports);
  if (sum.exact()) return sum;
  return intersect(sum, formula_bounds_.of(values, reader_.conjunctions(formula.items, supports)));
}

double IndexFormulas::estimate(const Formula& formula) {
  if (formula.items.size() > kMostTightlyBoundedItems) return estimator().wide_count(formula);
  const std::span<const double> cells = estimator().cells(formula.items);
  const std::span<const std::int16_t> values = truth_table(formula);
  return std::inner_product(cells.begin(), cells.end(), values.begin(), 0.0);
}

std::optional<Count> IndexFormulas::count_if_easy(const Formula& formula) {
  if (sets_->is_closed() || formula.items.size() > kMostTightlyBoundedItems) return std::nullopt;
  return count_by_cells(formula, reader_.subset_supports(formula.items));
}

std::optional<Count> IndexFormulas::count_stored_conjunction(const Formula& formula) const {
  const bool repeats_item = formula.steps.size() != 2 * formula.items.size() - 1;
  if (repeats_item || sets_->is_closed() || !sets_->trie().find(formula.items)) return std::nullopt;
  std::uint64_t absent = 0;
  for (const Formula::Step& step : formula.steps) {
    if (step.negated) absent |= std::uint64_t{1} << formula.position(step.item);
  }
  const auto count = combined_cell_if_stored(sets_->trie(), formula.items, absent);
  return count <= sets_->basket_count() ? count : std::nullopt;
}

std::optional<Count> IndexFormulas::count_by_cells(const Formula& formula,
                                                   std::span<const Interval> supports) {
  const std::size_t all = supports.size() - 1;
  Count widths = 0;
  for (std::size_t subset = 0; subset <= all; ++subset) {
    cells_[all - subset] = supports[subset].lower;
    widths |= supports[subset].lower ^ supports[subset].upper;
  }
  if (widths != 0) return std::nullopt;
  quick_inclusion_exclusion(std::span(cells_).first(all + 1), context_->isa());
  Count count = 0;
  for (std::size_t first = 0; first <= all; first += 64) {
    const std::uint64_t rows = formula.evaluate(TruthAlgebra{&formula, first / 64}, stack_);
    for (std::size_t row = first; row <= std::min(all, first + 63); ++row) {
      count += cells_[all - row] & -(rows >> row % 64 & 1U);
    }
  }
  return std::min(count, sets_->basket_count());
}

std::span<const std::int16_t> IndexFormulas::truth_table(const Formula& formula) {
  const std::size_t size = std::size_t{1} << formula.items.size();
  for (std::size_t first = 0; first < size; first += 64) {
    const std::uint64_t rows = formula.evaluate(TruthAlgebra{&formula, first / 64}, stack_);
    for (std::size_t row = 0; row < std::min<std::size_t>(size, 64); ++row) {
      values_[first + row] = static_cast<std::int16_t>(rows >> row & 1U);
    }
  }
  return std::span(values_).first(size);
}

// Every formula is one polynomial in its items, with integer weights. The count of a product of
// items is their support.
Interval IndexFormulas::count_by_polynomial(std::span<const std::int16_t> values,
                                            std::span<const Interval> supports) {
  const std::size_t size = supports.size();
  std::ranges::copy(values, weights_.begin());
  scalar_quick_inclusion_exclusion(std::span(weights_).first(size));
  SignedTotal total;
  for (std::size_t subset = 0; subset < size; ++subset)
    total.add(weights_[subset], supports[subset]);
  return total.within(sets_->basket_count());
}

}  // namespace tallyset
