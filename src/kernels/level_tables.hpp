#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/candidates.hpp"
#include "tallyset/isa.hpp"
#include "tallyset/types.hpp"

namespace tallyset::kernels {

/// Whether a table has a zero cell of even depth, and of odd depth.
struct Zeros {
  bool even;
  bool odd;
};

template <typename Cell>
struct Minima {
  Cell even;
  Cell odd;
};

/// What the tables of some sets are built from.
template <typename Cell>
struct KnownTables {
  /// The first half of each table of a level, by position.
  const Cell* halves;
  /// Whole tables of one item fewer, and for each of the sets, which of them is its parent's.
  const Cell* parents;
  const std::uint32_t* parent_numbers;
};

/// Tables lie end to end in Buffers. Bit j of a cell's position says that the set's j-th item is
/// absent.
template <typename Cell>
struct TableKernels {
  /// Builds the table of each picked set I from its support and its subsets' tables, in 2^|I|
  /// steps:
  ///
  ///     T_I[0] = support,    T_I[2^j + m] = T_(I - i_j)[m] - T_I[m]   for m < 2^j.
  ///
  /// The last step reads all of the table of I's parent, which lacks its last item. The others
  /// read no more than the first half of a table of the level before.
  void (*extend)(const Candidates& candidates, Picks picks, const KnownTables<Cell>& known,
                 Cell* tables, Zeros* zeros);
  /// Takes that last step alone, from the first `half_size` cells of each set's table to all.
  void (*complete)(std::span<const std::uint32_t> sets, const KnownTables<Cell>& known,
                   std::size_t half_size, Cell* tables);
  /// The smallest cells of the table of a set of `size` items, one or more.
  Minima<Cell> (*minima)(const Cell* table, std::size_t size);
  /// For each of the tables with these numbers, the least of ranks[m] over its zero cells m, of
  /// which it has one or more. `ranks` is a Buffer's.
  void (*rank_zeros)(const Cell* tables, std::span<const Cell> ranks,
                     std::span<const std::uint32_t> numbers, Cell* least);
};

/// Cell is an unsigned integer of 16, 32 or 64 bits.
template <typename Cell>
const TableKernels<Cell>& table_kernels(Isa isa);

}  // namespace tallyset::kernels
