// Weighted rows against the baskets that they stand for.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "baskets/covers.hpp"
#include "baskets/rows.hpp"
#include "support/oracle.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

TEST(Weights, GiveTheDictionaryAndTheFingerprintOfTheRepeatedBaskets) {
  Context context;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const Dataset data = oracle::with_random_weights(oracle::random_dataset(random), 4, random);
    const Dataset copies = oracle::repeated(data);
    EXPECT_EQ(data.basket_count(), copies.row_count());
    EXPECT_TRUE(std::ranges::equal(data.dictionary().counts(), copies.dictionary().counts()));
    const std::uint64_t expected = fingerprint(copies.dictionary(), copies.baskets(), context);
    EXPECT_EQ(fingerprint(data.dictionary(), data.baskets(), context), expected);
    const Baskets merged = merge_equal_rows(copies.baskets(), context);
    EXPECT_LE(merged.size(), data.row_count());
    EXPECT_EQ(fingerprint(copies.dictionary(), merged, context), expected);
  }
}

TEST(Weights, AreReadFromCoversOfBothForms) {
  // Item i is in one row of 3^i, so the last ones have lists, and weights shuffle their numbers.
  std::mt19937 random(1);
  std::vector<std::vector<std::string>> baskets(3000);
  for (std::size_t row = 0; row < baskets.size(); ++row) {
    for (std::size_t item = 0, step = 1; item < 8; ++item, step *= 3) {
      if (row % step == 0 && random() % 4 != 0) baskets[row].push_back(std::to_string(item));
    }
  }
  const Dataset data = oracle::with_random_weights(make_dataset(baskets), 40, random);
  const oracle::Truth truth(data);
  Context context;
  const auto source = oracle::source_of(data);
  const auto reader = source->open_reader(context);
  const Covers& covers = *source->covers(context);
  CoverCounter counter(covers, context.isa());
  for (oracle::Mask set = 0; set < 1U << data.dictionary().size(); ++set) {
    std::vector<Item> items;
    for (Item item = 0; item < 8; ++item) {
      if (((set >> item) & 1U) != 0) items.push_back(item);
    }
    EXPECT_EQ(counter.support(items), truth.support(set));
    EXPECT_EQ(covers.count(counter.bitmap(items)), truth.support(set));
    Count in_rows = 0;
    for (const Covers::Row row : counter.rows(items)) in_rows += covers.weight(row);
    EXPECT_EQ(in_rows, truth.support(set));
    EXPECT_EQ(reader->bounds(items, 2), truth.bounds(set, 2));
    EXPECT_EQ(reader->table(items).back().lower, truth.cell(0, set));
  }
}

TEST(Weights, CountInATableOfManyItems) {
  std::vector<std::string> labels;
  std::vector<Item> items;
  for (Item item = 0; item < 14; ++item) {
    labels.push_back(std::to_string(item));
    items.push_back(item);
  }
  Context context;
  const std::vector<Count> weights{5'000'000'000, 7};
  const auto source = oracle::source_of(make_dataset({labels, {}}, weights));
  const std::vector<Interval> cells = source->open_reader(context)->table(items);
  EXPECT_EQ(cells.front().lower, weights[0]);
  EXPECT_EQ(cells.back().lower, weights[1]);
}

TEST(Weights, PastTheLimitAreRefused) {
  EXPECT_EQ(make_dataset({{"a"}}, std::vector{kMaxTotalWeight}).basket_count(), kMaxTotalWeight);
  EXPECT_THROW(make_dataset({{"a"}, {}}, std::vector<Count>{kMaxTotalWeight, 1}), LimitError);
  EXPECT_THROW(make_dataset({{"a"}, {"a"}}, std::vector<Count>{2, ~Count{0}}), LimitError);
  EXPECT_THROW(make_dataset({{"a"}, {"a"}}, std::vector<Count>{2}), UsageError);
}

TEST(Values, OfRepeatsAddUpAndFollowTheirItems) {
  const std::vector<DictionaryEntry> labels{{"a"}, {"b"}, {"c"}};
  ItemLists rows{.offsets = {0, 4, 5, 7}, .items = {0, 1, 0, 0, 2, 1, 1}};
  Context context;
  const Dataset data =
      make_dataset(labels, {std::move(rows), {1, 0, 2}, {1, 2, 4, -8, 16, 32, 64}}, context);
  EXPECT_EQ(data.dictionary().size(), 2U);
  EXPECT_EQ(data.baskets().offsets, (Buffer<std::uint64_t>{0, 2, 2, 3}));
  EXPECT_EQ(data.baskets().items, (Buffer<Item>{1, 0, 0}));
  EXPECT_EQ(data.baskets().values, (Buffer<double>{-3, 2, 96}));
}

}  // namespace
}  // namespace tallyset
