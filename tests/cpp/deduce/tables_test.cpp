#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "kernels/inclusion_exclusion.hpp"
#include "support/oracle.hpp"
#include "tallyset/deduce.hpp"
#include "tallyset/error.hpp"
#include "tallyset/inclusion_exclusion.hpp"
#include "tallyset/source.hpp"
#include "theory/max_entropy.hpp"

namespace tallyset {
namespace {

using oracle::Mask;

/// A number that counts the additions and subtractions done with it.
struct Metered {
  Count value = 0;
  Count* operations = nullptr;

  Metered operator+(const Metered& other) const { return combine(other, value + other.value); }
  Metered operator-(const Metered& other) const { return combine(other, value - other.value); }
  [[nodiscard]] Metered combine(const Metered& other, Count result) const {
    ++*other.operations;
    return {result, other.operations};
  }
};

struct MeteredTrie {
  const oracle::Truth* truth;
  Count steps = 0;
  Count retrievals = 0;
  Count additions = 0;

  static Mask root() { return 0; }
  Mask child(Mask set, Item item) {
    ++steps;
    return set | Mask{1} << item;
  }
  Metered support(Mask set) {
    ++retrievals;
    return {truth->support(set), &additions};
  }
};

Count power(Count base, std::size_t exponent) {
  return exponent == 0 ? 1 : base * power(base, exponent - 1);
}

std::vector<Count> table_from_rows(const Dataset& data, ItemSpan items) {
  std::vector<Count> cells(std::size_t{1} << items.size());
  for (std::size_t row = 0; row < data.basket_count(); ++row) {
    std::size_t position = 0;
    for (std::size_t j = 0; j < items.size(); ++j) {
      if (std::ranges::count(data.baskets()[row], items[j]) == 0) position |= std::size_t{1} << j;
    }
    ++cells[position];
  }
  return cells;
}

std::vector<Item> all_items(const Dataset& data) {
  std::vector<Item> items(data.dictionary().size());
  std::iota(items.begin(), items.end(), 0);
  return items;
}

TEST(InclusionExclusion, FourAlgorithmsAgreeAndCostWhatTheLemmasSay) {
  std::mt19937 random(1);
  for (int round = 0; round < 60; ++round) {
    const Dataset data = oracle::random_dataset(random, 8);
    const oracle::Truth truth(data);
    const std::vector<Item> items = all_items(data);
    const std::vector<Count> cells = table_from_rows(data, items);
    const std::size_t size = items.size();

    MeteredTrie brute{&truth};
    MeteredTrie combined{&truth};
    MeteredTrie naive{&truth};
    MeteredTrie quick{&truth};
    std::vector<Metered> by_naive(cells.size());
    std::vector<Metered> by_quick(cells.size());
    fetch_subset_supports(naive, MeteredTrie::root(), items, std::span(by_naive));
    naive_inclusion_exclusion(std::span(by_naive));
    fetch_subset_supports(quick, MeteredTrie::root(), items, std::span(by_quick));
    scalar_quick_inclusion_exclusion(std::span(by_quick));
    for (std::size_t absent = 0; absent < cells.size(); ++absent) {
      ASSERT_EQ(brute_force_cell(brute, items, absent).value, cells[absent]);
      ASSERT_EQ(combined_cell(combined, MeteredTrie::root(), items, absent).value, cells[absent]);
      ASSERT_EQ(by_naive[absent].value, cells[absent]);
      ASSERT_EQ(by_quick[absent].value, cells[absent]);
    }
    EXPECT_EQ(brute.steps, 2 * size * power(3, size) / 3);
    EXPECT_EQ(combined.steps, 2 * (power(3, size) - power(2, size)));
    EXPECT_EQ(naive.retrievals + naive.additions, power(3, size));
    EXPECT_EQ(quick.retrievals + quick.additions, power(2, size) + size * power(2, size) / 2);
  }
}

TEST(InclusionExclusion, EveryKernelEqualsThePapersLoop) {
  std::mt19937_64 random(2);
  for (const Isa isa : supported_isas()) {
    EXPECT_EQ(kernels::inclusion_exclusion_kernels(isa).isa, isa);
    for (std::size_t size = 0; size <= 15; ++size) {
      std::vector<Count> values(std::size_t{1} << size);
      std::ranges::generate(values, std::ref(random));
      std::vector<Count> expected = values;
      scalar_quick_inclusion_exclusion(std::span(expected));
      quick_inclusion_exclusion(values, isa);
      ASSERT_EQ(values, expected) << isa_name(isa) << ", " << size << " items";
    }
  }
}

/// Pads the data with baskets of another item, until the items have row lists and not bitmaps.
Dataset diluted(const Dataset& data, std::size_t padding) {
  std::vector<std::vector<std::string>> baskets;
  for (std::size_t row = 0; row < data.basket_count(); ++row) {
    baskets.emplace_back();
    for (const Item item : data.baskets()[row]) {
      baskets.back().emplace_back(data.dictionary().label(item));
    }
    baskets.insert(baskets.end(), padding, {"pad"});
  }
  return make_dataset(baskets);
}

TEST(DataReader, EqualsTheRowsForEverySet) {
  std::mt19937 random(3);
  Context context;
  for (std::size_t round = 0; round < 150; ++round) {
    const auto data = std::make_shared<const Dataset>(
        diluted(oracle::random_dataset(random, 7, 80), round % 15 == 0 ? 70 : 0));
    const oracle::Truth truth(*data);
    const auto source = make_source(data);
    const auto reader = source->open_reader(context);
    for (Mask set = 0; set >> data->dictionary().size() == 0; ++set) {
      std::vector<Item> items = all_items(*data);
      std::erase_if(items, [set](Item item) { return ((set >> item) & 1U) == 0; });
      std::ranges::shuffle(items, random);
      const std::vector<Count> cells = table_from_rows(*data, items);
      ASSERT_EQ(reader->support(items), (Interval{cells[0], cells[0]}));
      ASSERT_TRUE(std::ranges::equal(reader->table(items), cells, [](Interval cell, Count count) {
        return cell == Interval{count, count};
      }));
      for (const std::size_t depth : std::vector<std::size_t>{1, 2, 3, 4, kUnlimited}) {
        ASSERT_EQ(reader->bounds(items, depth), truth.bounds(set, depth)) << round << " " << set;
        ASSERT_EQ(deduction_bounds(cells, depth), truth.bounds(set, depth));
      }
    }
  }
}

TEST(DataReader, CountsAWideTableFromItsRows) {
  std::mt19937 random(4);
  std::vector<std::vector<std::string>> baskets(1000);
  for (auto& basket : baskets) {
    for (std::size_t item = 0; item < 14; ++item) {
      if (random() % (item < 10 ? 2 : 150) == 0) basket.push_back(std::to_string(item));
    }
  }
  const auto data = std::make_shared<const Dataset>(make_dataset(baskets));
  std::vector<Item> items = all_items(*data);
  ASSERT_EQ(items.size(), 14);
  std::ranges::shuffle(items, random);
  Context context;
  const auto source = make_source(data);
  EXPECT_TRUE(std::ranges::equal(source->open_reader(context)->table(items),
                                 table_from_rows(*data, items), {}, &Interval::lower));
}

TEST(DataReader, BoundsALongSetWithoutItsTable) {
  // All 70 items, then all but each one, then all but each two: every cell of depth 2 or less is 1.
  constexpr std::size_t kItems = 70;
  std::vector<std::vector<std::string>> baskets;
  for (std::size_t first = 0; first <= kItems; ++first) {
    for (std::size_t second = std::min(first + 1, kItems); second <= kItems; ++second) {
      baskets.emplace_back();
      for (std::size_t item = 0; item < kItems; ++item) {
        if (item != first && item != second) baskets.back().push_back(std::to_string(item));
      }
    }
  }
  const auto data = std::make_shared<const Dataset>(make_dataset(baskets));
  Context context;
  const auto source = make_source(data);
  const auto reader = source->open_reader(context);
  const std::vector<Item> items = all_items(*data);
  EXPECT_EQ(reader->bounds(items, 1), (Interval{0, 2}));
  EXPECT_EQ(reader->bounds(items, 2), (Interval{0, 2}));
  EXPECT_EQ(reader->bounds(items, 3), (Interval{0, 1}));
  EXPECT_EQ(reader->bounds(items, kUnlimited), (Interval{1, 1}));
  EXPECT_THROW(reader->table(items), LimitError);
}

/// Bisects the derivative of the entropy.
double plain_max_entropy(const std::vector<Count>& cells) {
  const Interval bounds = deduction_bounds(cells);
  long double low = bounds.lower;
  long double high = bounds.upper;
  for (int step = 0; step < 60 && low < high; ++step) {
    const long double middle = (low + high) / 2;
    long double derivative = 0;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      const int sign = std::popcount(cell) % 2 == 0 ? 1 : -1;
      derivative -= sign * std::log(cells[cell] + sign * (middle - cells[0]));
    }
    (derivative > 0 ? low : high) = middle;
  }
  return static_cast<double>(low);
}

TEST(MaxEntropy, EqualsPlainBisectionAndTheQuickTestAgrees) {
  std::mt19937_64 random(5);
  for (std::size_t round = 0; round < 1500; ++round) {
    std::vector<Count> cells(std::size_t{2} << (round % 7));
    const std::size_t spread = 1 + random() % 31;
    for (Count& cell : cells) cell = random() % (Count{2} << (random() % spread)) + round % 2;
    const Interval bounds = deduction_bounds(cells);
    const double expected = plain_max_entropy(cells);
    const double tolerance = 1e-11 * static_cast<double>(bounds.upper + 1);
    ASSERT_NEAR(max_entropy_support(cells), expected, tolerance) << round;
    if (cells.size() == 2 || bounds.exact()) continue;
    const double gap = std::abs(expected - static_cast<double>(cells[0]));
    ASSERT_TRUE(may_depart_from_max_entropy(cells, bounds, gap)) << round;
    ASSERT_FALSE(may_depart_from_max_entropy(cells, bounds, gap + 1000 * tolerance)) << round;
  }
}

}  // namespace
}  // namespace tallyset
