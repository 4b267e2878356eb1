#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/lattice.hpp"
#include "platform/compiler.hpp"
#include "search/levelwise/level.hpp"
#include "search/levelwise/path.hpp"

namespace tallyset {

/// Builds the contingency tables of one level's candidates. Cells wrap around on the way, and end
/// as counts of baskets, so Cell need only hold the number of baskets.
///
/// At unlimited depth a cell's position is the mask of its absent items, and supersets read the
/// first half. At a limited depth l the cells of depth at most l come by depth, then by mask, and
/// supersets read those below l.
template <typename Cell>
class TableBuilder {
 public:
  /// `depth` is kUnlimited or less than the size of the largest set that the search can reach.
  TableBuilder(const Lattice<Cell>& lattice, std::size_t size, std::size_t depth, Isa isa);

  [[nodiscard]] std::size_t cell_count() const { return cell_count_; }
  /// The leading cells that supersets read; 0 when they will make do with supports.
  [[nodiscard]] std::size_t stored_cells() const { return stored_cells_; }

  /// What build needs of the candidates' parent, the set at the end of `path`.
  const Cell* parent_table(Path<Cell>& path) const {
    return method_ == Method::kWhole ? path.table(kernels_) : nullptr;
  }

  /// Starts to fetch what build will read for these subsets.
  void prefetch(const std::uint32_t* subsets) const {
    for (std::size_t j = 0; j + 1 < size_; ++j) {
      prefetch_read(tables_ + subsets[j] * subset_cells_);
    }
  }

  /// Writes the table of `items`, and at least one whole vector. subsets[j] is the position of the
  /// set without items[j] in the level before.
  kernels::Zeros build(ItemSpan items, const std::uint32_t* subsets, const Cell* parent,
                       Cell support, Cell* table) const {
    if (method_ == Method::kWhole) {
      return kernels_.extend(tables_, parent, {subsets, size_}, support, table);
    }
    if (method_ != Method::kDepthOne) return build_by_steps(items, subsets, support, table);
    bool zero = false;
    table[0] = support;
    for (std::size_t j = 0; j < size_; ++j) {
      table[j + 1] = static_cast<Cell>(tables_[subsets[j]] - support);
      zero |= table[j + 1] == 0;
    }
    return {support == 0, zero};
  }

  [[nodiscard]] kernels::Minima<Cell> minima(const Cell* table) const;

 private:
  enum class Method { kWhole, kDepthOne, kSteps, kFromSupports };

  /// The cell whose last absent item is j is a cell of the set without j, less one of our own.
  struct Step {
    std::uint32_t item;
    std::uint32_t subset_cell;
    std::uint32_t own_cell;
  };

  kernels::Zeros build_by_steps(ItemSpan items, const std::uint32_t* subsets, Cell support,
                                Cell* table) const;
  void collect_supports(ItemSpan items, std::size_t next, std::uint32_t set, std::uint64_t absent,
                        Cell* table) const;
  void invert_supports(Cell* table) const;
  [[nodiscard]] std::size_t position(std::uint64_t absent, std::size_t size) const;

  const Lattice<Cell>& lattice_;
  const kernels::TableKernels<Cell>& kernels_;
  std::size_t size_;
  std::size_t depth_;
  Method method_ = Method::kWhole;
  const Cell* tables_ = nullptr;
  std::size_t cell_count_ = 0;
  std::size_t stored_cells_ = 0;

  /// The cells that each subset stores.
  std::size_t subset_cells_ = 0;

  // At a limited depth:
  /// binomials_[n][k], up to size_.
  std::vector<std::vector<std::size_t>> binomials_;
  /// Where each depth's cells start, and where the last ends.
  std::vector<std::size_t> depth_starts_;
  std::vector<std::uint64_t> masks_;
  /// For each cell but the first.
  std::vector<Step> steps_;
};

}  // namespace tallyset
