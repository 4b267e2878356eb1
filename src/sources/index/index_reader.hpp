#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sources/index/rewriter.hpp"
#include "sources/index/size_mix.hpp"
#include "sources/index/stored_sets.hpp"
#include "sources/index/subset_supports.hpp"
#include "tallyset/source.hpp"
#include "theory/cell_fitter.hpp"
#include "theory/interval_cells.hpp"
#include "theory/shallow_cells.hpp"

namespace tallyset {

/// Up to this many items, an answer that is not exact gets the bounds of all 3^k conjunctions.
inline constexpr std::size_t kMostTightlyBoundedItems = 10;

class IndexReader final : public SupportReader {
 public:
  IndexReader(const StoredSets& sets, Context& context)
      : sets_(&sets),
        context_(&context),
        rewriter_(sets, context),
        subsets_(sets, rewriter_, context),
        fitter_(context) {}
  IndexReader(const IndexReader&) = delete;
  IndexReader& operator=(const IndexReader&) = delete;
  ~IndexReader() override = default;

  Interval support(ItemSpan items) override;
  std::vector<Interval> table(ItemSpan items) override;
  Interval bounds(ItemSpan items, std::size_t depth) override;

  /// As support, for items that fall, and with no effort to narrow an interval.
  Interval rough_support(ItemSpan items);

  /// As SubsetSupports::of.
  std::span<const Interval> subset_supports(ItemSpan items) {
    rewriter_.trim();
    return subsets_.of(items);
  }

  /// For at most kMostTightlyBoundedItems that fall. `supports` are theirs, if at hand. Valid until
  /// a call with other items.
  const ConjunctionBounds& conjunctions(ItemSpan items, std::span<const Interval> supports = {});

  /// The table to expect of items that fall. Bit j of a position says that items[j] is present.
  std::span<const double> expect_cells(ItemSpan items);
  /// The same for items in any order, with the positions of `table`.
  std::vector<double> expect_table(ItemSpan items);

  [[nodiscard]] SizeMix& size_mix() {
    return mix_ ? *mix_ : mix_.emplace(sets_->head(), *context_);
  }
  [[nodiscard]] Rewriter& rewriter() { return rewriter_; }

 private:
  /// A sum, as a range of `terms_`.
  struct SumRange {
    std::size_t begin = 0;
    std::size_t end = 0;
  };
  class DerivedTrie;

  ItemSpan falling(ItemSpan items);
  /// How far estimates stray in this data, as CellFitter takes it.
  double measure_spread();
  /// Narrows the pairs in `supports_` that the way of reading settles.
  void settle_tied_pairs(ItemSpan items);
  /// From the positions of `sorted_` that mark present items to those of `items` that mark absent
  /// ones.
  template <typename Cell>
  std::vector<Cell> as_table(std::span<const Cell> cells, ItemSpan items) const;

  const StoredSets* sets_;
  Context* context_;
  Rewriter rewriter_;
  SubsetSupports subsets_;
  ConjunctionBounds conjunctions_;
  /// The items that `conjunctions_` are about.
  std::vector<Item> conjoined_;
  std::vector<Interval> supports_;
  std::optional<SizeMix> mix_;
  CellFitter fitter_;
  std::vector<double> expected_;
  ShallowCells<SumRange> cells_;
  std::vector<Item> sorted_;
  Sum sum_;
  Sum terms_;
};

}  // namespace tallyset
