#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sources/index/file_format.hpp"
#include "theory/formula.hpp"

namespace tallyset {

/// Where an estimate starts from: items are unrelated within each class of basket size, and have
/// their own rate in each. An index without the classes has a single one. For one thread.
class SizeMix {
 public:
  SizeMix(const IndexHead& head, Context& context);

  /// The expected table of `items`. Bit j of a position says that items[j] is present.
  void expect_cells(ItemSpan items, std::vector<double>& cells);

  /// The expected count of a formula of any width.
  double expect_count(const Formula& formula);

 private:
  struct SizeClass {
    double baskets = 0;
    /// The sum of their sizes, and about the largest of them.
    double entries = 0;
    double largest = 0;
  };

  /// Leaves the share of class s that holds items[j] in rates_[s * items.size() + j].
  void find_rates(ItemSpan items);

  const IndexHead* head_;
  Context* context_;
  std::vector<SizeClass> classes_;
  double entries_ = 0;
  std::vector<double> rates_;
  std::vector<double> own_cells_;
  std::vector<double> room_;
  std::vector<std::uint8_t> taken_;
};

}  // namespace tallyset
