#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "sources/index/file_format.hpp"
#include "theory/formula.hpp"

namespace tallyset {

/// Where an estimate starts from: items are unrelated among baskets of one size, and have their
/// own rate in each class of sizes. An index with under two classes has a single step. For one
/// thread.
class SizeMix {
 public:
  SizeMix(const IndexHead& head, Context& context);

  /// The expected table of `items`. Bit j of a position says that items[j] is present.
  void expect_cells(ItemSpan items, std::vector<double>& cells);

  /// The expected count of a formula of any width.
  double expect_count(const Formula& formula);

  /// The baskets of `item` hold a known number of other items, and its frequent pairs account for
  /// some of them. This gives the rest over what the mix expects of its infrequent pairs.
  double infrequent_lift(Item item, const std::function<Interval(Item other)>& pair_support);

 private:
  struct Step {
    double baskets = 0;
    double mean_size = 0;
    /// Within a class, an item's odds of being in a basket are in proportion to this. It is the
    /// square of the size, which fits real baskets better than the size itself.
    double tilt = 1;
  };

  /// Whether the item counts towards the size of a basket.
  [[nodiscard]] bool takes_room(Item item) const;
  /// Shares `holders` out among the steps of a class, and writes their rates `stride` apart.
  void share_out(std::size_t size_class, double holders, double* rates, std::size_t stride) const;
  /// Leaves the share of step s that holds items[j] in rates_[s * items.size() + j].
  void find_rates(ItemSpan items);

  const IndexHead* head_;
  Context* context_;
  std::vector<Step> steps_;
  /// Where each class starts among the steps, and where the last one ends.
  std::vector<std::size_t> class_starts_;
  double entries_ = 0;
  std::vector<double> rates_;
  std::vector<double> own_cells_;
  std::vector<double> room_;
  std::vector<std::uint8_t> taken_;
};

}  // namespace tallyset
