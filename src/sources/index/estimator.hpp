#pragma once

#include <span>
#include <vector>

#include "sources/index/index_reader.hpp"
#include "sources/index/size_mix.hpp"
#include "theory/cell_fitter.hpp"

namespace tallyset {

/// Estimates what an index only bounds, for one thread. It starts from the mix of basket sizes, and
/// fits that to the supports that the reader gives.
class Estimator {
 public:
  Estimator(const StoredSets& sets, IndexReader& reader, Context& context)
      : sets_(&sets),
        reader_(&reader),
        context_(&context),
        mix_(sets.head(), context),
        fitter_(context) {}

  /// The table to expect of items that fall. Bit j of a position says that items[j] is present.
  /// Valid until the next call.
  std::span<const double> cells(ItemSpan items);
  /// The same for items in any order, with the positions of SupportReader::table.
  std::vector<double> table(ItemSpan items);

  /// For a formula of any width, from the mix alone.
  double wide_count(const Formula& formula) { return mix_.expect_count(formula); }

 private:
  /// These two measure the members of CellFitter::OpenSets.
  double measure_spread();
  double lift_of(Item item);

  const StoredSets* sets_;
  IndexReader* reader_;
  Context* context_;
  SizeMix mix_;
  CellFitter fitter_;
  std::vector<double> lifts_;
  std::vector<Interval> supports_;
  std::vector<double> expected_;
};

}  // namespace tallyset
