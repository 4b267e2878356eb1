#include "search/levelwise/table_builder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "platform/compiler.hpp"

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

/// Lists the distinct values among `count` positions, where equal ones are adjacent, and numbers
/// each position by its place in that list.
template <typename Ancestors, typename PositionAt>
void number_distinct(std::size_t count, const PositionAt& position_at, Ancestors& distinct) {
  distinct.positions.resize(count);
  distinct.numbers.resize(count);
  std::uint32_t last = 0;
  std::uint32_t previous = position_at(0);
  for (std::size_t at = 0; at < count; ++at) {
    const std::uint32_t position = position_at(at);
    last += position != previous ? 1 : 0;
    distinct.positions[last] = previous = position;
    distinct.numbers[at] = last;
  }
  distinct.positions.resize(last + 1);
}

}  // namespace

template <typename Cell>
TableBuilder<Cell>::TableBuilder(const Lattice<Cell>& lattice, std::size_t size, std::size_t depth,
                                 TableUse use, Isa isa)
    : lattice_(lattice), kernels_(kernels::table_kernels<Cell>(isa)), size_(size), depth_(depth) {
  const Level<Cell>& subsets = lattice[size - 1];
  tables_ = depth == 1 ? subsets.supports.data() : subsets.tables.data();
  if (depth == 1) {
    method_ = use == TableUse::kCells ? Method::kSteps : Method::kDepthOne;
  } else if (subsets.tables.empty()) {
    method_ = Method::kFromSupports;
  } else if (depth != kUnlimited) {
    method_ = Method::kSteps;
  }
  if (depth != kUnlimited || use == TableUse::kRule) list_cells();
  if (depth == kUnlimited) {
    cell_count_ = std::size_t{1} << size;
    stored_cells_ = method_ == Method::kWhole ? cell_count_ / 2 : 0;
  } else {
    cell_count_ = masks_.size();
    stored_cells_ = depth == 1 ? 0 : depth_starts_[std::min(depth, size + 1)];
    plan_steps();
  }
  if (use != TableUse::kRule) return;
  // run_level_search has chosen a Cell that holds every rank.
  ranks_.resize(cell_count_);
  for (std::size_t rank = 0; rank < cell_count_; ++rank) {
    ranks_[depth == kUnlimited ? masks_[rank] : rank] = static_cast<Cell>(rank);
  }
}

template <typename Cell>
void TableBuilder<Cell>::list_cells() {
  depth_starts_ = {0, 1};
  masks_ = {0};
  for (std::size_t absent = 1; absent <= std::min(depth_, size_); ++absent) {
    for (std::uint64_t mask = (std::uint64_t{1} << absent) - 1; (mask >> size_) == 0;
         mask = next_mask(mask)) {
      masks_.push_back(mask);
    }
    depth_starts_.push_back(masks_.size());
  }
}

template <typename Cell>
void TableBuilder<Cell>::plan_steps() {
  binomials_.assign(size_ + 1, std::vector<std::size_t>(size_ + 2));
  for (std::size_t n = 0; n <= size_; ++n) {
    binomials_[n][0] = 1;
    for (std::size_t k = 1; k <= n; ++k) {
      binomials_[n][k] = binomials_[n - 1][k - 1] + binomials_[n - 1][k];
    }
  }
  for (std::size_t absent = 0; absent < std::min(depth_, size_); ++absent) {
    subset_cells_ += binomials_[size_ - 1][absent];
  }
  for (const std::uint64_t mask : std::span(masks_).subspan(1)) {
    const std::uint64_t rest = mask ^ std::bit_floor(mask);
    steps_.push_back({static_cast<std::uint32_t>(std::bit_width(mask) - 1),
                      static_cast<std::uint32_t>(position(rest, size_ - 1)),
                      static_cast<std::uint32_t>(position(rest, size_))});
  }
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
void TableBuilder<Cell>::build(const Candidates& candidates, Picks picks, BuiltTables<Cell>& built,
                               Context& context) const {
  grow(built.zeros, picks.size());
  if (method_ == Method::kDepthOne) {
    return find_equal_supports(candidates, picks, built.zeros.data());
  }
  if (const std::size_t cells = picks.size() * cell_count_; built.tables.size() < cells) {
    release(built.tables);
    // Their ancestors' tables may take as much again.
    context.require_memory(2 * cells * sizeof(Cell), "its tables");
    grow(built.tables, cells);
  }
  if (method_ == Method::kWhole) {
    build_ancestors(candidates, picks, built);
    const auto& parents = built.ancestors[size_ - 1];
    kernels_.extend(candidates, picks, {tables_, parents.tables.data(), parents.numbers.data()},
                    built.tables.data(), built.zeros.data());
    return;
  }
  for (std::size_t at = 0; at < picks.size(); ++at) {
    built.zeros[at] = build_by_steps(candidates, picks[at], built.tables.data() + at * cell_count_);
  }
}

/// A cell of depth 1 is zero when a subset has the set's support.
template <typename Cell>
void TableBuilder<Cell>::find_equal_supports(const Candidates& candidates, Picks picks,
                                             kernels::Zeros* zeros) const {
  const Cell* const supports = tables_;
  const std::size_t size = size_;
  constexpr std::size_t kLookAhead = 16;
  for (std::size_t at = 0; at < picks.size(); ++at) {
    const auto support = static_cast<Cell>(candidates.supports[picks[at]]);
    const std::uint32_t* const subsets = candidates.subsets.data() + picks[at] * size;
    // The subset without the first item is far from the last candidate's.
    prefetch_read(supports +
                  candidates.subsets[picks[std::min(at + kLookAhead, picks.size() - 1)] * size]);
    Cell least = supports[subsets[0]];
    TALLYSET_UNROLL(4)
    for (std::size_t j = 1; j < size; ++j) least = std::min(least, supports[subsets[j]]);
    *zeros++ = {support == 0, least == support};
  }
}

/// Gives the candidates' parents whole tables, from the first halves that they and their ancestors
/// store.
template <typename Cell>
void TableBuilder<Cell>::build_ancestors(const Candidates& candidates, Picks picks,
                                         BuiltTables<Cell>& built) const {
  auto& ancestors = built.ancestors;
  ancestors.resize(size_);
  const std::uint32_t* const own_parents = candidates.subsets.data() + size_ - 1;
  number_distinct(
      picks.size(), [&](std::size_t at) { return own_parents[picks[at] * size_]; },
      ancestors[size_ - 1]);
  for (std::size_t size = size_ - 1; size > 0; --size) {
    const std::span<const std::uint32_t> sets = ancestors[size].positions;
    const std::uint32_t* const parents = lattice_[size].parents.data();
    number_distinct(
        sets.size(), [&](std::size_t at) { return parents[sets[at]]; }, ancestors[size - 1]);
  }
  ancestors[0].tables = lattice_[0].tables;
  for (std::size_t size = 1; size < size_; ++size) {
    const auto& parents = ancestors[size - 1];
    grow(ancestors[size].tables, ancestors[size].positions.size() << size);
    kernels_.complete(ancestors[size].positions,
                      {lattice_[size].tables.data(), parents.tables.data(), parents.numbers.data()},
                      std::size_t{1} << (size - 1), ancestors[size].tables.data());
  }
}

template <typename Cell>
kernels::Zeros TableBuilder<Cell>::build_by_steps(const Candidates& candidates, std::uint32_t pick,
                                                  Cell* table) const {
  const std::uint32_t* const subsets = candidates.subsets.data() + pick * size_;
  table[0] = static_cast<Cell>(candidates.supports[pick]);
  if (method_ == Method::kSteps) {
    Cell* cell = table;
    for (const Step& step : steps_) {
      *++cell = static_cast<Cell>(tables_[subsets[step.item] * subset_cells_ + step.subset_cell] -
                                  table[step.own_cell]);
    }
  } else {
    std::array<Item, kernels::kMostCandidateItems> items{};
    copy_items(candidates, pick, items.data());
    collect_supports({items.data(), size_}, 0, 0, 0, table);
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

template <typename Cell>
void TableBuilder<Cell>::find_rules(const Candidates& candidates, Picks picks,
                                    std::span<const std::uint32_t> numbers,
                                    BuiltTables<Cell>& built, RuleMask* rules) const {
  if (method_ == Method::kDepthOne) {
    for (const std::uint32_t number : numbers) {
      const std::uint32_t* const subsets = candidates.subsets.data() + picks[number] * size_;
      RuleMask equal = 0;
      for (std::size_t j = 0; j < size_; ++j) {
        equal |= RuleMask{tables_[subsets[j]] == candidates.supports[picks[number]]} << j;
      }
      *rules++ = equal & (0 - equal);
    }
    return;
  }
  grow(built.ranks, numbers.size());
  kernels_.rank_zeros(built.tables.data(), ranks_, numbers, built.ranks.data());
  for (std::size_t at = 0; at < numbers.size(); ++at) rules[at] = masks_[built.ranks[at]];
}

template class TableBuilder<std::uint16_t>;
template class TableBuilder<std::uint32_t>;
template class TableBuilder<std::uint64_t>;

}  // namespace tallyset
