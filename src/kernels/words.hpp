#pragma once

// The depth-first search on at most 64 rows, where a column is one word.

#include <cstddef>
#include <cstdint>

#include "kernels/bits.hpp"
#include "kernels/families.hpp"
#include "tallyset/isa.hpp"
#include "tallyset/types.hpp"

namespace tallyset::kernels {

/// Columns of at most 64 rows, each a mask. Those that may join the prefix have an item.
struct WordColumns {
  const Word* masks;
  const Item* items;
  std::uint32_t size;
};

/// Leading columns whose rows in common are frequent.
struct WordPivot {
  std::uint32_t leading;
  std::uint32_t support;
  /// Whether another column is frequent on those rows.
  bool extensible;
};

/// What the rows of one column leave of the others.
struct WordSplit {
  /// A later column holds all the rows. Nothing else is filled in then.
  bool covered;
  std::uint16_t support;
  /// The earlier columns that hold all the rows.
  std::uint32_t perfect;
  /// The other earlier columns that stay frequent, and those plus the later ones that do.
  std::uint32_t candidates;
  std::uint32_t size;
};

/// A search among the first `bits` columns, 1 to kMostSubsetBits, which are all frequent. The
/// others are guards.
struct WordSearch {
  const Word* masks;
  std::uint32_t bits;
  std::uint32_t size;
  std::uint32_t min_count;
  /// It goes no deeper where no set below has from `least_items` to `most_items` of the columns.
  std::uint32_t least_items;
  std::uint32_t most_items;
};

/// Every array is a Buffer's, so whole vectors may be read and written at its end.
struct WordKernels {
  /// Narrows the columns before `column` to its rows, into `masks` and `items`, and with `guarded`
  /// those after it too. The items of perfect columns go to `perfect`.
  WordSplit (*split)(const WordColumns& columns, std::uint32_t column, Word min_count, bool guarded,
                     Word* masks, Item* items, Item* perfect);
  /// Moves to the front, greedily, as many of the first `candidates` columns as stay frequent.
  WordPivot (*pivot)(Word* masks, Item* items, std::uint32_t candidates, std::uint32_t size,
                     Word min_count);

  /// Lists the sets of its kind but the empty one, and returns how many. `found` has room for
  /// 2^bits.
  using Search = std::size_t (*)(const WordSearch& search, Subset* found);
  Search find_frequent;
  Search find_closed;
  Search find_maximal;
};

const WordKernels& word_kernels(Isa isa);

}  // namespace tallyset::kernels
