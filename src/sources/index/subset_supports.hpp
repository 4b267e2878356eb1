#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sources/index/rewriter.hpp"
#include "sources/index/stored_sets.hpp"

namespace tallyset {

/// Works out the supports of all the subsets of a set at once, each from those before it.
class SubsetSupports {
 public:
  SubsetSupports(const StoredSets& sets, Rewriter& rewriter, Context& context)
      : sets_(&sets), rewriter_(&rewriter), context_(&context) {}

  /// `items` fall, and bit j of a position says that the subset holds items[j]. A subset is exact
  /// or bounded below the threshold, unless it is beyond the stored size. Valid until the next
  /// call.
  std::span<const Interval> of(ItemSpan items);

 private:
  using Mask = std::uint32_t;

  /// Fills in the stored subsets, and says whether that is all of them.
  bool look_up(ItemSpan items);
  void derive(ItemSpan items, Mask subset);
  void derive_from_closed(ItemSpan items);

  const StoredSets* sets_;
  Rewriter* rewriter_;
  Context* context_;
  Buffer<SetTrie::Node> nodes_;
  Buffer<Interval> supports_;
  /// The absent items of an empty cell of the subset, or 0.
  Buffer<Mask> rules_;
  std::vector<Item> picked_;
  Sum sum_;
};

}  // namespace tallyset
