#include "search/levelwise/table_builder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

namespace tallyset {
namespace {

std::size_t depth_of(std::uint64_t absent) {
  return static_cast<std::size_t>(std::popcount(absent));
}

/// The next larger number with as many bits set.
std::uint64_t next_mask(std::uint64_t mask) {
  const std::uint64_t carried = mask + (mask & -mask);
  return carried | ((mask ^ carried) >> (std::countr_zero(mask) + 2));
}

}  // namespace

template <typename Cell>
TableBuilder<Cell>::TableBuilder(const Lattice<Cell>& lattice, std::size_t size, std::size_t depth,
                                 Isa isa)
    : lattice_(lattice),
      kernels_(kernels::lattice_kernels(isa).tables<Cell>()),
      size_(size),
      depth_(depth) {
  const Level<Cell>& subsets = lattice[size - 1];
  tables_ = depth == 1 ? subsets.supports.data() : subsets.tables.data();
  if (depth == 1) {
    method_ = Method::kDepthOne;
  } else if (subsets.tables.empty()) {
    method_ = Method::kFromSupports;
  } else if (depth != kUnlimited) {
    method_ = Method::kSteps;
  }
  if (depth == kUnlimited) {
    cell_count_ = std::size_t{1} << size;
    stored_cells_ = method_ == Method::kWhole ? cell_count_ / 2 : 0;
    subset_cells_ = stored_cells_ / 2;
    return;
  }

  binomials_.assign(size + 1, std::vector<std::size_t>(size + 2));
  for (std::size_t n = 0; n <= size; ++n) {
    binomials_[n][0] = 1;
    for (std::size_t k = 1; k <= n; ++k) {
      binomials_[n][k] = binomials_[n - 1][k - 1] + binomials_[n - 1][k];
    }
  }
  depth_starts_ = {0, 1};
  masks_ = {0};
  for (std::size_t absent = 1; absent <= std::min(depth, size); ++absent) {
    subset_cells_ += binomials_[size - 1][absent - 1];
    for (std::uint64_t mask = (std::uint64_t{1} << absent) - 1; (mask >> size) == 0;
         mask = next_mask(mask)) {
      const std::uint64_t rest = mask ^ std::bit_floor(mask);
      masks_.push_back(mask);
      steps_.push_back({static_cast<std::uint32_t>(std::bit_width(mask) - 1),
                        static_cast<std::uint32_t>(position(rest, size - 1)),
                        static_cast<std::uint32_t>(position(rest, size))});
    }
    depth_starts_.push_back(masks_.size());
  }
  cell_count_ = masks_.size();
  stored_cells_ = depth == 1 ? 0 : depth_starts_[std::min(depth, size + 1)];
}

template <typename Cell>
std::size_t TableBuilder<Cell>::position(std::uint64_t absent, std::size_t size) const {
  if (depth_ == kUnlimited) return absent;
  // Masks of one depth rank by the combinatorial number system.
  std::size_t place = 0;
  for (std::size_t taken = 0; absent != 0; absent &= absent - 1, ++taken) {
    place += binomials_[size][taken] +
             binomials_[static_cast<std::size_t>(std::countr_zero(absent))][taken + 1];
  }
  return place;
}

template <typename Cell>
kernels::Zeros TableBuilder<Cell>::build_by_steps(ItemSpan items, const std::uint32_t* subsets,
                                                  Cell support, Cell* table) const {
  table[0] = support;
  if (method_ == Method::kSteps) {
    Cell* cell = table;
    for (const Step& step : steps_) {
      *++cell = static_cast<Cell>(tables_[subsets[step.item] * subset_cells_ + step.subset_cell] -
                                  table[step.own_cell]);
    }
  } else {
    collect_supports(items, 0, 0, 0, table);
    invert_supports(table);
  }
  const kernels::Minima<Cell> least = minima(table);
  return {least.even == 0, least.odd == 0};
}

template <typename Cell>
void TableBuilder<Cell>::collect_supports(ItemSpan items, std::size_t next, std::uint32_t set,
                                          std::uint64_t absent, Cell* table) const {
  const std::size_t held = next - depth_of(absent);
  if (next == size_) {
    table[position(absent, size_)] = lattice_[held].supports[set];
    return;
  }
  if (depth_of(absent) < depth_) {
    collect_supports(items, next + 1, set, absent | std::uint64_t{1} << next, table);
  }
  if (held + 1 < size_) {
    const std::uint32_t child = lattice_[held].child(set, items[next], lattice_[held + 1]);
    collect_supports(items, next + 1, child, absent, table);
  }
}

/// Quick inclusion-exclusion, on the cells within the depth.
template <typename Cell>
void TableBuilder<Cell>::invert_supports(Cell* table) const {
  for (std::uint64_t bit = 1; (bit >> size_) == 0; bit <<= 1U) {
    for (std::size_t cell = 0; cell < cell_count_; ++cell) {
      const std::uint64_t absent = depth_ == kUnlimited ? cell : masks_[cell];
      if ((absent & bit) == 0) continue;
      table[cell] = static_cast<Cell>(table[cell] - table[position(absent ^ bit, size_)]);
    }
  }
}

template <typename Cell>
kernels::Minima<Cell> TableBuilder<Cell>::minima(const Cell* table) const {
  if (depth_ == kUnlimited) return kernels_.minima(table, size_);
  std::array<Cell, 2> least{table[0], std::numeric_limits<Cell>::max()};
  for (std::size_t depth = 1; depth + 1 < depth_starts_.size(); ++depth) {
    Cell smallest = least[depth % 2];
    for (std::size_t cell = depth_starts_[depth]; cell < depth_starts_[depth + 1]; ++cell) {
      smallest = std::min(smallest, table[cell]);
    }
    least[depth % 2] = smallest;
  }
  return {least[0], least[1]};
}

template class TableBuilder<std::uint16_t>;
template class TableBuilder<std::uint32_t>;
template class TableBuilder<std::uint64_t>;

}  // namespace tallyset
