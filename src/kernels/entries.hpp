#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/bits.hpp"
#include "tallyset/isa.hpp"
#include "tallyset/types.hpp"

namespace tallyset::kernels {

/// Rows to flatten into entries, each an item and the slot of its row.
struct GatherJob {
  const ItemLists* lists;
  /// The rows' numbers, or null for rows first_row, first_row + 1, ...
  const std::uint32_t* rows;
  std::size_t first_row;
  std::size_t row_count;
  std::uint32_t first_slot;
  /// Items from here on are left out.
  Item item_limit;
};

struct Gathered {
  std::size_t rows;
  std::size_t entries;
};

struct ItemCount {
  Item item;
  std::uint32_t count;
};

/// The entries of at most 64 rows.
struct FewRows {
  const Item* items;
  const std::uint32_t* slots;
  std::size_t size;
  std::size_t row_count;
  /// All items are below it.
  Item item_limit;
};

/// A zero for every item in whole vectors, before and after use. Narrow cells keep more of them in
/// the cache.
struct ColumnScratch {
  std::uint16_t* narrow;
  Word* wide;
};

/// How the frequent columns of a child lie about its own.
struct Partition {
  std::uint32_t earlier;
  std::uint32_t later;
  /// The sum of the later ones' counts.
  std::uint64_t later_entries;
  /// Whether a later one has the child's count.
  bool covered;
};

/// Every array is a Buffer's, so whole vectors may be read and written at its end.
struct EntryKernels {
  /// Takes rows for as long as they are sure to fit in `room` entries.
  Gathered (*gather)(const GatherJob& job, std::size_t room, Item* items, std::uint32_t* slots);
  /// Lists, rising, the positions whose value is at least `least`, and returns how many.
  std::size_t (*find_at_least)(const std::uint32_t* values, std::size_t size, std::uint32_t least,
                               std::uint32_t* positions);
  /// The same with each position's value.
  std::size_t (*find_counts)(const std::uint32_t* values, std::size_t size, std::uint32_t least,
                             ItemCount* found);
  /// Lists the items in at least `least` of the rows, in no fixed order, and returns how many.
  /// columns[item] becomes the rows of each.
  std::size_t (*find_columns)(const FewRows& rows, std::uint32_t least,
                              const ColumnScratch& scratch, ItemCount* found, Word* columns);
  /// Writes ~count << 32 | item to `keys` for the items before the child's, and those after it to
  /// `later`.
  Partition (*partition)(std::span<const ItemCount> frequent, ItemCount child, std::uint64_t* keys,
                         Item* later);
  /// Copies distinct keys to `sorted` in rising order.
  void (*sort)(const std::uint64_t* keys, std::size_t size, std::uint64_t* sorted);
};

const EntryKernels& entry_kernels(Isa isa);

}  // namespace tallyset::kernels
