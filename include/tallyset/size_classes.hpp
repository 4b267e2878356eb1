#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/dataset.hpp"
#include "tallyset/dictionary.hpp"
#include "tallyset/types.hpp"

namespace tallyset {

/// Counts by exact basket size, which is the number of a basket's items that are not tags. Records
/// come in any order and repeated ones add up, so the tallies of parts are summed by `append`.
struct SizeTally {
  struct Baskets {
    std::uint32_t size;
    Count count;
  };
  /// So many baskets of this size hold the item.
  struct Holders {
    Item item;
    std::uint32_t size;
    Count count;
  };

  std::vector<Baskets> baskets;
  std::vector<Holders> holders;

  void append(const SizeTally& part);
};

/// A class holds at least this many baskets, or all of them, so that it spells out no single one.
inline constexpr Count kLeastBasketsInClass = 50;

/// The most steps, and so the most classes, that any data has.
inline constexpr std::size_t kMostSizeSteps = 256;

/// The baskets of one size up to 32 items, and beyond that of sizes within 10% of each other.
struct SizeStep {
  /// Above 0.
  Count baskets = 0;
  /// The sum of their sizes.
  Count entries = 0;
  /// The first step is in class 0, and each later one in the same class as the last or the next.
  std::uint32_t size_class = 0;

  friend bool operator==(const SizeStep&, const SizeStep&) = default;
};

/// What the test that allows for basket size needs to know of data. Tags and the items that are in
/// every basket do not count towards a basket's size.
struct SizeClasses {
  /// By rising size. Neighbouring steps share a class until it holds kLeastBasketsInClass.
  std::vector<SizeStep> steps;
  /// List i has the classes that hold item i, rising. There may be lists for the first items only,
  /// since the test needs those of the items that it is asked about.
  ItemLists classes;
  /// Parallel to `classes.items`: the baskets of that class that hold the item, above 0.
  Buffer<Count> counts;

  /// Drops the lists of all but the first `item_count` items.
  void keep_first(std::size_t item_count);
};

/// Tallies rows of the items of `dictionary`. `weights` has one for each row, or none.
SizeTally tally_sizes(const ItemLists& rows, std::span<const Count> weights,
                      const Dictionary& dictionary, Context& context);

/// From the tally of all the baskets that `dictionary` counts. The tally may leave out the holders
/// of every item from some number on, and the result then has no lists for them.
SizeClasses make_size_classes(const SizeTally& tally, const Dictionary& dictionary);

SizeClasses make_size_classes(const Dataset& data, Context& context);

/// Whether `sizes` keeps the rules above and adds up to the counts of `dictionary` and to
/// `basket_count`. Call it on whatever comes from a file or from another process.
bool is_consistent(const SizeClasses& sizes, const Dictionary& dictionary, Count basket_count);

}  // namespace tallyset
