#include "search/levelwise/table_builder.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <vector>

#include "support/oracle.hpp"

namespace tallyset {
namespace {

using oracle::Mask;

/// The trie of all sets smaller than `size`, with supports and no tables, as when memory is short.
Lattice<std::uint16_t> lattice_without_tables(const oracle::Truth& truth, std::size_t size) {
  Lattice<std::uint16_t> lattice(1);
  lattice[0].supports = {static_cast<std::uint16_t>(truth.support(0))};
  std::vector<Mask> parents{0};
  while (lattice.size() < size) {
    Level<std::uint16_t> level;
    level.size = lattice.size();
    std::vector<Mask> sets;
    for (const Mask parent : parents) {
      const auto begin = static_cast<std::uint32_t>(sets.size());
      for (auto item = static_cast<Item>(std::countr_zero(parent | Mask{1} << size)); item-- > 0;) {
        sets.push_back(parent | Mask{1} << item);
        level.items.push_back(item);
        level.supports.push_back(static_cast<std::uint16_t>(truth.support(sets.back())));
      }
      lattice.back().children.push_back({0, begin, static_cast<std::uint32_t>(sets.size())});
    }
    lattice.push_back(level);
    parents = sets;
  }
  return lattice;
}

TEST(TableBuilder, RebuildsTablesFromSupportsAlone) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const Dataset data = oracle::random_dataset(random, 7, 400);
    const std::size_t size = data.dictionary().size();
    if (size == 0) continue;
    const oracle::Truth truth(data);
    const Mask all = (Mask{1} << size) - 1;
    const auto lattice = lattice_without_tables(truth, size);
    std::vector<Item> items;
    for (auto item = static_cast<Item>(size); item-- > 0;) items.push_back(item);
    const Candidates candidates{.size = size,
                                .prefixes = {items.begin(), items.end() - 1},
                                .groups = {0},
                                .items = {items.back()},
                                .supports = {truth.support(all)}};
    for (const std::size_t depth : {std::size_t{2}, std::size_t{3}, std::size_t{5}, kUnlimited}) {
      std::vector<Mask> cells;
      for (Mask absent = 0; absent <= all; ++absent) {
        if (oracle::size_of(absent) <= depth) cells.push_back(absent);
      }
      if (depth != kUnlimited) std::ranges::stable_sort(cells, {}, oracle::size_of);
      const TableBuilder<std::uint16_t> builder(lattice, size, depth, TableUse::kCells,
                                                default_isa());
      ASSERT_EQ(builder.cell_count(), cells.size());
      BuiltTables<std::uint16_t> built;
      Context context;
      builder.build(candidates, std::array{0U}, built, context);
      const kernels::Zeros zeros = built.zeros[0];
      EXPECT_EQ(!zeros.even && !zeros.odd, truth.is_free(all, depth));
      for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        Mask absent = 0;
        for (std::size_t j = 0; j < size; ++j) absent |= ((cells[cell] >> j) & 1U) << items[j];
        EXPECT_EQ(built.tables[cell], truth.cell(all ^ absent, absent));
      }
    }
  }
}

}  // namespace
}  // namespace tallyset
