#include "tallyset/sizes.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "support/oracle.hpp"
#include "tallyset/deduce.hpp"

namespace tallyset {
namespace {

using oracle::Mask;
using oracle::size_of;

const std::vector<std::size_t> kDepths = {1, 2, 3, kUnlimited};

TEST(Triangle, IsThePapersWithItsMisprintCorrected) {
  const std::vector<std::vector<Count>> by_depth = {
      {1, 1, 1, 1, 1, 1, 1, 1, 1},        {1, 2, 3, 4, 5, 6, 7, 8, 9},
      {1, 2, 4, 7, 11, 16, 22, 29, 37},   {1, 2, 4, 8, 15, 26, 42, 64, 93},
      {1, 2, 4, 8, 16, 31, 57, 99, 163},  {1, 2, 4, 8, 16, 32, 63, 120, 219},
      {1, 2, 4, 8, 16, 32, 64, 127, 247}, {1, 2, 4, 8, 16, 32, 64, 128, 255},
      {1, 2, 4, 8, 16, 32, 64, 128, 256}};
  for (std::size_t depth = 0; depth <= 8; ++depth) {
    for (std::size_t size = 0; size <= 8; ++size) {
      EXPECT_EQ(cells_within_depth(size, depth), by_depth[depth][size]);
    }
  }
}

TEST(Triangle, ObeysTheRecurrenceAndTheSumRule) {
  for (std::size_t depth = 1; depth <= 63; ++depth) {
    Count line_below = 0;
    for (std::size_t size = 1; size <= 63; ++size) {
      line_below += cells_within_depth(size - 1, depth - 1);
      ASSERT_EQ(cells_within_depth(size, depth), line_below + 1);
      ASSERT_EQ(cells_within_depth(size, depth),
                cells_within_depth(size - 1, depth) + cells_within_depth(size - 1, depth - 1));
    }
  }
  EXPECT_EQ(cells_within_depth(200, 100), ~Count{0});
}

TEST(SizeBound, IsReachedByOneBasketForEachCell) {
  for (const std::size_t depth : kDepths) {
    for (std::size_t size = 1; size <= 7; ++size) {
      for (const Count min_count : {1, 2, 9}) {
        std::vector<std::vector<std::string>> baskets;
        for (Mask absent = 0; absent >> size == 0; ++absent) {
          if (size_of(absent) > depth) continue;
          std::vector<std::string> basket;
          for (std::size_t item = 0; item < size; ++item) {
            if (((absent >> item) & 1U) == 0) basket.push_back(std::to_string(item));
          }
          baskets.insert(baskets.end(), absent == 0 ? min_count : 1, basket);
        }
        ASSERT_EQ(baskets.size(), cells_within_depth(size, depth) + min_count - 1);
        const oracle::Truth truth(make_dataset(baskets));
        const Mask all = (Mask{1} << size) - 1;
        EXPECT_TRUE(truth.is_free(all, depth) && truth.support(all) == min_count);
        EXPECT_EQ(largest_free_size(baskets.size(), min_count, depth), size);
        EXPECT_EQ(largest_free_size(baskets.size() - 1, min_count, depth), size - 1);
      }
    }
  }
}

TEST(SizeBound, IsNeverExceeded) {
  std::mt19937 random(6);
  for (int round = 0; round < 400; ++round) {
    const Dataset data = oracle::random_dataset(random, 6, 16);
    const oracle::Truth truth(data);
    for (const std::size_t depth : kDepths) {
      for (Mask set = 0; set >> data.dictionary().size() == 0; ++set) {
        if (!truth.is_free(set, depth)) continue;
        ASSERT_LE(size_of(set), largest_free_size(data.basket_count(), truth.support(set), depth));
      }
    }
  }
}

TEST(SizeBound, HoldsAtTheExtremes) {
  constexpr Count kMost = ~Count{0};
  EXPECT_EQ(largest_free_size(5, 6, 1), 0);
  EXPECT_EQ(largest_free_size(kMost - 1, 1, 1), kMost - 2);
  EXPECT_EQ(largest_free_size(kMost - 1, 1, 2), 6'074'000'999);
  EXPECT_EQ(largest_free_size(kMost - 1, 1, kUnlimited), 63);
  EXPECT_EQ(largest_free_size(1023, 1, kUnlimited), 9);
  EXPECT_EQ(largest_free_size(1023, 0, kUnlimited), 10);
  for (const std::size_t depth : std::vector<std::size_t>{1, 2, 3, 7, 40, 1000, kUnlimited}) {
    for (Count baskets = 1; baskets < kMost / 3; baskets *= 3) {
      EXPECT_GE(approximate_free_size(baskets, depth),
                static_cast<double>(largest_free_size(baskets, 1, depth)));
    }
  }
}

std::set<Mask> candidates_from(const std::set<Mask>& level, std::size_t items) {
  std::set<Mask> next;
  for (const Mask set : level) {
    for (Mask item = 1; item >> items == 0; item <<= 1U) {
      bool whole = (set & item) == 0;
      for (Mask rest = set; whole && rest != 0; rest &= rest - 1) {
        whole = level.contains((set | item) ^ (rest & -rest));
      }
      if (whole) next.insert(set | item);
    }
  }
  return next;
}

TEST(KruskalKatona, IsReachedByTheFirstSetsAndExceededByNone) {
  constexpr std::size_t kItems = 8;
  std::mt19937 random(7);
  for (std::size_t size = 1; size <= 5; ++size) {
    std::vector<Mask> sets;
    for (Mask set = 0; set >> kItems == 0; ++set) {
      if (size_of(set) == size) sets.push_back(set);
    }
    for (auto end = sets.begin(); end != sets.end(); ++end) {
      const auto count = static_cast<Count>(end - sets.begin());
      std::set<Mask> level = candidates_from({sets.begin(), end}, kItems);
      ASSERT_EQ(kruskal_katona_bound(count, size), level.size());
      Count later = 0;
      for (; !level.empty(); level = candidates_from(level, kItems)) later += level.size();
      ASSERT_EQ(kruskal_katona_total(count, size), later);

      std::set<Mask> any;
      std::sample(sets.begin(), sets.end(), std::inserter(any, any.end()), count, random);
      ASSERT_LE(candidates_from(any, kItems).size(), kruskal_katona_bound(count, size));
    }
  }
  EXPECT_EQ(kruskal_katona_bound(1'000'000, 1), 499'999'500'000);
  EXPECT_EQ(kruskal_katona_total(1'000'000, 1), ~Count{0});
}

TEST(FreeChance, EnclosesASimulation) {
  constexpr int kTrials = 3000;
  // Four standard errors at the worst chance, one half.
  const double error = 2 / std::sqrt(kTrials);
  std::mt19937 random(8);
  const std::vector<std::vector<double>> models = {
      {0.5, 0.5, 0.5, 0.5}, {0.8, 0.7, 0.7, 0.4}, {0.3, 0.3, 0.3}, {0.9, 0.1}};
  int informative = 0;
  for (const std::vector<double>& shares : models) {
    for (const Count baskets : {20, 60, 120}) {
      std::vector<int> free(kDepths.size());
      for (int trial = 0; trial < kTrials; ++trial) {
        std::vector<Count> cells(std::size_t{1} << shares.size());
        for (Count row = 0; row < baskets; ++row) {
          std::size_t absent = 0;
          for (std::size_t j = 0; j < shares.size(); ++j) {
            if (static_cast<double>(random()) >= shares[j] * 0x1p32) absent |= std::size_t{1} << j;
          }
          ++cells[absent];
        }
        for (std::size_t at = 0; at < free.size(); ++at) {
          const Interval bounds = deduction_bounds(cells, kDepths[at]);
          free[at] += bounds.lower < cells[0] && cells[0] < bounds.upper ? 1 : 0;
        }
      }
      for (std::size_t at = 0; at < free.size(); ++at) {
        const ChanceBounds chance = free_chance(shares, baskets, kDepths[at]);
        const double seen = static_cast<double>(free[at]) / kTrials;
        EXPECT_GE(seen, chance.lower - error);
        EXPECT_LE(seen, chance.upper + error);
        if (chance.lower > 0.1 && chance.upper < 0.9) ++informative;
      }
    }
  }
  EXPECT_GE(informative, 10);
}

}  // namespace
}  // namespace tallyset
