#pragma once

#include <span>
#include <vector>

#include "sources/index/rewriter.hpp"
#include "sources/index/stored_sets.hpp"
#include "sources/index/subset_supports.hpp"
#include "tallyset/source.hpp"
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
        subsets_(sets, rewriter_, context) {}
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

  /// Valid until the next call.
  const ConjunctionBounds& conjunctions(std::span<const Interval> supports) {
    conjunctions_.deduce(supports);
    return conjunctions_;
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

  const StoredSets* sets_;
  Context* context_;
  Rewriter rewriter_;
  SubsetSupports subsets_;
  ConjunctionBounds conjunctions_;
  ShallowCells<SumRange> cells_;
  std::vector<Item> sorted_;
  Sum sum_;
  Sum terms_;
};

}  // namespace tallyset
