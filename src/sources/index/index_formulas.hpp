#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sources/formula_counter.hpp"
#include "sources/index/estimator.hpp"
#include "sources/index/index_reader.hpp"
#include "theory/formula_bounds.hpp"

namespace tallyset {

/// Counts formulas on an index.
class IndexFormulas final : public FormulaCounter {
 public:
  IndexFormulas(const StoredSets& sets, Context& context)
      : sets_(&sets), context_(&context), reader_(sets, context) {}

  Interval count(const Formula& formula) override;
  double estimate(const Formula& formula) override;
  std::vector<double> estimate_table(ItemSpan items) override { return estimator().table(items); }

  /// The answer if it is exact and comes cheaply.
  std::optional<Count> count_if_easy(const Formula& formula);

 private:
  static constexpr std::size_t kMostCells = std::size_t{1} << kMostTightlyBoundedItems;

  Estimator& estimator() {
    return estimator_ ? *estimator_ : estimator_.emplace(*sets_, reader_, *context_);
  }

  /// By the combined algorithm, for a conjunction of literals whose items are a stored set.
  [[nodiscard]] std::optional<Count> count_stored_conjunction(const Formula& formula) const;

  /// Nothing unless every support is exact.
  std::optional<Count> count_by_cells(const Formula& formula, std::span<const Interval> supports);
  Interval count_by_polynomial(std::span<const std::int16_t> values,
                               std::span<const Interval> supports);
  /// Fills `values_`.
  std::span<const std::int16_t> truth_table(const Formula& formula);

  const StoredSets* sets_;
  Context* context_;
  IndexReader reader_;
  FormulaBounds formula_bounds_;
  std::optional<Estimator> estimator_;
  std::vector<std::uint64_t> stack_;
  std::array<Count, kMostCells> cells_;
  /// The formula's value where bit j of the position says that item j is present.
  std::array<std::int16_t, kMostCells> values_;
  std::array<std::int16_t, kMostCells> weights_;
};

}  // namespace tallyset
