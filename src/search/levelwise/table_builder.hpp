#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/level_tables.hpp"
#include "search/levelwise/level.hpp"
#include "tallyset/context.hpp"

namespace tallyset {

/// What is wanted of a table besides its zeros, and the cells that supersets read.
enum class TableUse { kNothing, kRule, kCells };

/// The tables of some candidates, end to end, and one worker's space for building them.
template <typename Cell>
struct BuiltTables {
  Buffer<Cell> tables;
  Buffer<kernels::Zeros> zeros;
  Buffer<Cell> ranks;

  /// The distinct ancestors of one size.
  struct Ancestors {
    Buffer<std::uint32_t> positions;
    /// For each ancestor or candidate of one item more, which of these is its parent.
    Buffer<std::uint32_t> numbers;
    Buffer<Cell> tables;
  };
  /// By size.
  std::vector<Ancestors> ancestors;
};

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
  TableBuilder(const Lattice<Cell>& lattice, std::size_t size, std::size_t depth, TableUse use,
               Isa isa);

  [[nodiscard]] std::size_t cell_count() const { return cell_count_; }
  /// The leading cells that supersets read; 0 when they will make do with supports.
  [[nodiscard]] std::size_t stored_cells() const { return stored_cells_; }

  void build(const Candidates& candidates, Picks picks, BuiltTables<Cell>& built,
             Context& context) const;

  [[nodiscard]] kernels::Minima<Cell> minima(const Cell* table) const;

  /// Writes the first of the shallowest zero cells of the built tables with these numbers, which
  /// all have one. `picks` are as given to build.
  void find_rules(const Candidates& candidates, Picks picks, std::span<const std::uint32_t> numbers,
                  BuiltTables<Cell>& built, RuleMask* rules) const;

 private:
  enum class Method { kWhole, kDepthOne, kSteps, kFromSupports };

  /// The cell whose last absent item is j is a cell of the set without j, less one of our own.
  struct Step {
    std::uint32_t item;
    std::uint32_t subset_cell;
    std::uint32_t own_cell;
  };

  void list_cells();
  void plan_steps();
  void find_equal_supports(const Candidates& candidates, Picks picks, kernels::Zeros* zeros) const;
  void build_ancestors(const Candidates& candidates, Picks picks, BuiltTables<Cell>& built) const;
  kernels::Zeros build_by_steps(const Candidates& candidates, std::uint32_t pick,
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

  // At a limited depth, or for rules:
  /// The cells by depth and then by mask, and where each depth starts and the last ends.
  std::vector<std::uint64_t> masks_;
  std::vector<std::size_t> depth_starts_;
  /// For rules, each cell's place among those.
  Buffer<Cell> ranks_;

  // At a limited depth:
  /// The cells that each subset stores.
  std::size_t subset_cells_ = 0;
  /// binomials_[n][k], up to size_.
  std::vector<std::vector<std::size_t>> binomials_;
  /// For each cell but the first.
  std::vector<Step> steps_;
};

}  // namespace tallyset
