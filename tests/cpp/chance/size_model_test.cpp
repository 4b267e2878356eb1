#include "analyses/chance/size_model.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "analyses/dependence/significance.hpp"
#include "tallyset/deduce.hpp"

namespace tallyset {
namespace {

using Labels = std::vector<std::vector<std::string>>;

Labels random_baskets(std::mt19937& random, std::size_t count) {
  Labels baskets(count);
  for (auto& basket : baskets) {
    const auto size = random() % 20 == 0 ? random() % 200 : random() % 6;
    for (std::size_t at = 0; at < size; ++at) basket.push_back(std::to_string(random() % 150));
  }
  return baskets;
}

void expect_equal(const SizeClasses& left, const SizeClasses& right) {
  EXPECT_EQ(left.steps, right.steps);
  EXPECT_EQ(left.classes.offsets, right.classes.offsets);
  EXPECT_EQ(left.classes.items, right.classes.items);
  EXPECT_EQ(left.counts, right.counts);
}

TEST(SizeClasses, PartsAddUpAndWeightsCountAsRepeats) {
  Context context;
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    const Labels rows = random_baskets(random, 1 + random() % 300);
    std::vector<Count> weights;
    Labels repeated;
    for (const auto& row : rows) {
      weights.push_back(random() % 4);
      repeated.insert(repeated.end(), weights.back(), row);
    }
    const Dataset data = make_dataset(repeated);
    const SizeClasses whole = make_size_classes(data, context);
    EXPECT_TRUE(is_consistent(whole, data.dictionary(), data.basket_count()));
    EXPECT_FALSE(is_consistent(whole, data.dictionary(), data.basket_count() + 1));
    expect_equal(make_size_classes(make_dataset(rows, weights), context), whole);

    std::array<ItemLists, 3> parts;
    for (std::size_t row = 0; row < data.row_count(); ++row) {
      parts[random() % parts.size()].push_back(data.baskets()[row]);
    }
    SizeTally sum;
    for (const ItemLists& part : parts) {
      sum.append(tally_sizes(part, {}, data.dictionary(), context));
    }
    expect_equal(make_size_classes(sum, data.dictionary()), whole);

    std::vector<Count> held(kMostSizeSteps);
    for (const SizeStep& step : whole.steps) held[step.size_class] += step.baskets;
    for (const SizeStep& step : whole.steps) {
      EXPECT_GE(held[step.size_class], std::min(kLeastBasketsInClass, data.basket_count()));
    }
  }
}

TEST(SizeClasses, TagsAndItemsInEveryBasketTakeNoRoom) {
  Context context;
  const Dataset data = make_dataset({{"all", "tag", "a"}, {"all", "tag", "a", "b"}, {"all", "b"}});
  std::vector<ItemFacts> facts(4);
  facts[*data.dictionary().find("tag")].tag = true;
  const Dictionary tagged = data.dictionary().with_facts(facts);
  const SizeClasses sizes =
      make_size_classes(tally_sizes(data.baskets(), {}, tagged, context), tagged);
  EXPECT_EQ(sizes.steps, (std::vector<SizeStep>{{2, 2, 0}, {1, 2, 0}}));
}

/// Every subset of ten items once for each of the sizes, weighted by the product of its items'
/// odds. Among baskets of one size that is exactly what unrelated items give.
Dataset every_basket(std::span<const int> sizes, std::span<const Count> odds) {
  Labels rows;
  std::vector<Count> weights;
  for (unsigned mask = 0; mask < 1U << odds.size(); ++mask) {
    if (std::ranges::count(sizes, std::popcount(mask)) == 0) continue;
    rows.emplace_back();
    weights.push_back(50);
    for (std::size_t item = 0; item < odds.size(); ++item) {
      if (((mask >> item) & 1U) == 0) continue;
      rows.back().push_back(std::to_string(item));
      weights.back() *= odds[item];
    }
  }
  return make_dataset(rows, weights);
}

Count count_of(const Dataset& data, ItemSpan present, ItemSpan absent = {}) {
  Count count = 0;
  for (std::size_t row = 0; row < data.row_count(); ++row) {
    const auto holds = [&](Item item) {
      return std::ranges::count(data.baskets()[row], item) != 0;
    };
    if (std::ranges::all_of(present, holds) && std::ranges::none_of(absent, holds)) {
      count += data.weights()[row];
    }
  }
  return count;
}

void expect_model_within(const Dataset& data, double tolerance) {
  Context context;
  const SizeModel model(make_size_classes(data, context), data.dictionary(), 10, context);
  const auto expect_near = [&](double expected, Count count) {
    EXPECT_NEAR(expected / static_cast<double>(count), 1, tolerance);
  };
  std::mt19937 random(1);
  for (int round = 0; round < 40; ++round) {
    std::array<Item, 10> order{};
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    const auto part = [&](std::size_t from, std::size_t to) {
      return ItemSpan(order).subspan(from, to - from);
    };
    const auto count = [&](std::size_t from, std::size_t to) {
      return count_of(data, part(from, to));
    };
    expect_near(model.expected(order[0], order[1]), count(0, 2));
    expect_near(model.expected({part(0, 3)}), count(0, 3));
    expect_near(model.expected({part(0, 2), part(2, 3)}), count_of(data, part(0, 2), part(2, 3)));
    expect_near(model
                    .expected({part(0, 2)}, {part(2, 3)},
                              {data.basket_count(), count(0, 2), count(2, 3), count(0, 3)})
                    .count,
                count(0, 3));
    expect_near(model
                    .expected({part(0, 1)}, {part(2, 3)},
                              {count(1, 2), count(0, 2), count(1, 3), count(0, 3)}, {part(1, 2)})
                    .count,
                count(0, 3));
    const Count two_or_more = count(0, 2) + count(1, 3) +
                              count_of(data, std::array{order[0], order[2]}, part(1, 2)) -
                              count(0, 3);
    expect_near(model.expected_two_or_more(part(0, 3)), two_or_more);
  }
}

TEST(SizeModel, IsExactForEqualRates) {
  expect_model_within(every_basket(std::array{1, 2, 3, 6}, std::vector<Count>(10, 1)), 1e-6);
}

TEST(SizeModel, IsCloseForUnequalRates) {
  const std::vector<Count> odds{1, 1, 1, 1, 1, 1, 2, 2, 2, 3};
  expect_model_within(every_basket(std::array{2, 4, 5}, odds), 0.05);
}

TEST(SizeModel, AFewWholesaleOrdersStandOutInTheirClass) {
  Labels rows(10);
  for (auto& row : rows) {
    for (int item = 0; item < 95; ++item) row.push_back(std::to_string(item));
  }
  for (int row = 0; row < 500; ++row) {
    rows.push_back({std::to_string(row % 100), std::to_string((row + 7) % 100)});
  }
  Context context;
  const Dataset data = make_dataset(rows);
  const SizeClasses sizes = make_size_classes(data, context);
  ASSERT_EQ(sizes.steps.back().size_class, 0U);
  // Independent items would meet 0.8 times, and these meet in all ten orders.
  EXPECT_NEAR(SizeModel(sizes, data.dictionary(), 2, context).expected(0, 1), 10, 1);
}

TEST(SizeModel, TailsAreBinomialWithinTheSmallestMargin) {
  EXPECT_NEAR(log_p_above({100, 4, 50, 4}, {2}), std::log(1.0 / 16), 1e-12);
  EXPECT_NEAR(log_p_below({100, 4, 50, 0}, {1}), 4 * std::log(0.75), 1e-12);
  // Four baskets lack the first, and all of them lack the second too.
  EXPECT_NEAR(log_p_above({100, 96, 50, 50}, {48}), std::log(1.0 / 16), 1e-12);
}

TEST(SizeModel, TheErrorCountsOnlyWhereItRivalsTheNoise) {
  // The standard deviation is 50.
  const statistics::TwoByTwo above{100'000, 10'000, 50'000, 5300};
  EXPECT_EQ(log_p_above(above, {5000, 12}), log_p_above(above, {5000}));
  EXPECT_NEAR(log_p_above(above, {5000, 112.5}), log_p_above(above, {5100}), 1e-9);
  const statistics::TwoByTwo below{100'000, 10'000, 50'000, 4700};
  EXPECT_NEAR(log_p_below(below, {5000, 112.5}), log_p_below(below, {4900}), 1e-9);
  EXPECT_EQ(log_p_above(above, {5000, 20'000}), 0);
}

TEST(Significance, TheQuickTestOfAPairAgreesWithTheFullOne) {
  std::mt19937 random(2);
  const Significance significance({}, {300, 300});
  int passed = 0;
  constexpr int kRounds = 20'000;
  for (int round = 0; round < kRounds; ++round) {
    const Count total = 20 + random() % (round % 2 == 0 ? 300 : 30'000);
    const std::array<Count, 2> counts{1 + random() % (total - 1) / (1 + random() % 30),
                                      1 + random() % (total - 1) / (1 + random() % 30)};
    std::vector<double> expected;
    expect_independent(counts, total, expected);
    const auto excess = static_cast<Count>(std::sqrt(expected[0] + 1) * (random() % 100) / 10);
    const Count both =
        std::min({static_cast<Count>(expected[0]) + 1 + excess, counts[0], counts[1]});
    const std::array cells{both, counts[1] - both, counts[0] - both,
                           total + both - counts[0] - counts[1]};
    const bool passes = significance.test(cells, chi_squared(cells, expected)).has_value();
    ASSERT_EQ(significance.passes_pair(pair_table(cells)), passes) << round;
    passed += passes ? 1 : 0;
  }
  EXPECT_GT(passed, kRounds / 10);
  EXPECT_LT(passed, kRounds * 9 / 10);
}

}  // namespace
}  // namespace tallyset
