#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "analyses/chance/size_model.hpp"
#include "sets/top_k.hpp"
#include "tallyset/dependence.hpp"
#include "tallyset/dictionary.hpp"

namespace tallyset {

/// Meo's dependence value: the share of the baskets by which a count exceeds its estimate.
inline double dependence_value(Count count, double estimate, Count basket_count) {
  return (static_cast<double>(count) - estimate) / static_cast<double>(basket_count);
}

/// Compares one table at a time with that of independent items.
class alignas(64) Independence {
 public:
  explicit Independence(const Source& source)
      : item_counts_(source.dictionary().counts()), basket_count_(source.basket_count()) {}

  /// Gives the table's chi-squared.
  double compare(ItemSpan items, std::span<const Count> cells);
  /// Of the table that was compared last.
  [[nodiscard]] std::span<const double> expected() const { return expected_; }

 private:
  std::span<const Count> item_counts_;
  Count basket_count_;
  std::vector<Count> counts_;
  std::vector<double> expected_;
};

/// A set that passed its test.
struct Passed {
  ItemSpan items;
  std::span<const Count> cells;
  std::span<const double> expected;
  double chi2;
  double estimate;
  /// The order of the result: lower is stronger. Under kChi2, ln of the p that decided.
  double weakness;
};

/// Gathers the sets that pass, from any number of workers, and puts them in order.
class FoundSets {
 public:
  /// The sets consist of the first `item_count` items. `sizes` is null unless the test allows for
  /// basket size. The arguments must outlive it.
  FoundSets(const Source& source, const DependenceOptions& options, std::size_t item_count,
            const SizeModel* sizes, Context& context);

  /// Whether the size filter and `with` let the set be listed.
  [[nodiscard]] bool wants(ItemSpan items) const;
  void add(const Passed& set, unsigned worker);

  /// How many were added.
  [[nodiscard]] Count count() const { return best_.offered(); }
  Frame finish();

 private:
  struct Finding {
    double weakness;
    /// In label order.
    std::vector<Item> items;
    /// The cell that departs most: bit j says that item j is absent.
    std::uint32_t cell;
    Count count;
    Count cell_count;
    double expected;
    double cell_expected;
    double chi2;
    double log_p;
    double estimate;
  };

  /// Strongest or commonest first, then the smaller set, then label order.
  struct Order {
    bool by_count;
    std::span<const std::uint32_t> label_ranks;

    bool operator()(const Finding& left, const Finding& right) const;
  };

  const DependenceOptions* options_;
  const SizeModel* sizes_;
  Context* context_;
  Count basket_count_;
  std::vector<Item> with_;
  std::vector<std::uint32_t> label_ranks_;
  TopK<Finding, Order> best_;
};

}  // namespace tallyset
