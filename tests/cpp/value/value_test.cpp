// Values and the top by value against brute force, in whole cents.

#include "tallyset/value.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <random>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "support/oracle.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

using oracle::Mask;

/// Gives each entry a value in cents: profits alone, some returns, only returns, or many ties.
Dataset with_random_values(const Dataset& data, std::mt19937& random) {
  constexpr std::array<std::pair<int, unsigned>, 5> kRanges{
      {{1, 5000}, {-1500, 5000}, {-300, 290}, {0, 2}, {0, 1}}};
  const auto [lowest, spread] = kRanges[random() % kRanges.size()];
  Baskets baskets = data.baskets();
  for (std::size_t entry = 0; entry < baskets.items.size(); ++entry) {
    baskets.values.push_back((lowest + static_cast<int>(random() % spread)) * 0.01);
  }
  return {data.dictionary(), std::move(baskets)};
}

Dataset random_data(std::mt19937& random, std::size_t items, std::size_t baskets) {
  Dataset data = oracle::random_dataset(random, items, baskets);
  if (random() % 2 == 0) data = oracle::with_random_weights(data, 1 + random() % 32, random);
  return with_random_values(data, random);
}

/// The worth of `set` in the baskets that `counts` accepts.
double plain_value(const Dataset& data, Mask set, const std::function<bool(Mask)>& counts) {
  const Baskets& baskets = data.baskets();
  std::int64_t cents = 0;
  for (std::size_t row = 0; row < baskets.size(); ++row) {
    if (!counts(oracle::mask_of(baskets[row]))) continue;
    for (auto entry = baskets.offsets[row]; entry < baskets.offsets[row + 1]; ++entry) {
      if (((set >> baskets.items[entry]) & 1U) == 0) continue;
      cents += std::llround(baskets.values[entry] * 100) *
               static_cast<std::int64_t>(baskets.weight(row));
    }
  }
  return static_cast<double>(cents) / 100;
}

std::vector<Item> items_of(Mask set) {
  std::vector<Item> items;
  for (Item item = 0; (set >> item) != 0; ++item) {
    if (((set >> item) & 1U) != 0) items.push_back(item);
  }
  return items;
}

/// Minus the value, the complement of the count, the size and the labels, so that the best is
/// least.
using Ranked = std::tuple<double, Count, std::size_t, std::string>;

Ranked ranked(const Dataset& data, ItemSpan items, Count count, double value) {
  std::string labels;
  for (const Item item : items) labels += data.dictionary().label(item);
  std::ranges::sort(labels);
  return {-value, ~count, items.size(), labels};
}

SearchOptions random_options(const Dataset& data, std::mt19937& random) {
  SearchOptions options{.kind = static_cast<Kind>(random() % 5), .min_size = random() % 4};
  if (random() % 2 == 0) options.min_count += data.basket_count() / (2 + random() % 20);
  if (random() % 3 == 0) options.max_size = random() % 5;
  if (random() % 2 == 0) options.depth = 1 + random() % 3;
  for (Item item = 0; item < data.dictionary().size(); ++item) {
    if (random() % 15 == 0) options.with.push_back(item);
    if (random() % 15 == 0) options.without.push_back(item);
  }
  return options;
}

void expect_top_by_brute_force(const Dataset& data, std::mt19937& random, unsigned threads) {
  const oracle::Truth truth(data);
  const auto source = oracle::source_of(data);
  Context context({.threads = threads});
  for (int trial = 0; trial < 10; ++trial) {
    const SearchOptions options = random_options(data, random);
    const std::size_t top = 1 + random() % (trial == 0 ? 300 : 8);
    std::vector<Ranked> expected;
    for (const auto& entry : truth.search(options)) {
      const Mask set = entry.first;
      const double value = plain_value(data, set, [&](Mask row) { return (row & set) == set; });
      expected.push_back(ranked(data, items_of(set), entry.second.count, value));
    }
    std::ranges::sort(expected);
    expected.resize(std::min(top, expected.size()));

    const Frame frame = top_sets_by_value(*source, options, top, context);
    std::vector<Ranked> found;
    for (std::size_t at = 0; at < frame.size(); ++at) {
      found.push_back(ranked(data, frame.get<ItemLists>("items")[at],
                             frame.get<Buffer<Count>>("count")[at],
                             frame.get<Buffer<double>>("value")[at]));
    }
    ASSERT_EQ(found, expected) << "trial " << trial << ", kind " << static_cast<int>(options.kind);
  }
}

/// Item i is in about one row of 2.5^i, so the last ones have lists of rows and not bitmaps.
Dataset data_with_rare_items(std::mt19937& random) {
  std::vector<std::vector<std::string>> baskets(2000);
  for (std::size_t row = 0; row < baskets.size(); ++row) {
    for (std::size_t item = 0, step = 1; item < 8; ++item, step *= 2 + item % 2) {
      if (row % step == 0 && random() % 4 != 0) baskets[row].emplace_back(1, 'a' + item);
    }
  }
  return with_random_values(make_dataset(baskets), random);
}

TEST(TopByValue, EqualsBruteForceForEveryKindAndFilter) {
  for (unsigned seed = 0; seed < 600 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Dataset data =
        seed % 100 == 0 ? data_with_rare_items(random) : random_data(random, 8, 40);
    expect_top_by_brute_force(data, random, seed % 10 == 0 ? 3 : 1);
  }
}

TEST(TopByValue, WithinABudgetIsExactAtTheThresholdThatItReports) {
  std::size_t raised = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const auto source = oracle::source_of(random_data(random, 8, 60));
    SearchOptions options{.kind = seed % 2 == 0 ? Kind::kClosed : Kind::kFrequent};
    Context context({.threads = 2});
    const auto [sets, min_count] = top_sets_by_value_within(*source, options, 5, 4000, context);
    raised += min_count > 1 && sets.size() > 0 ? 1 : 0;
    options.min_count = min_count;
    const Frame expected = top_sets_by_value(*source, options, 5, context);
    EXPECT_EQ(sets.get<ItemLists>("items").items, expected.get<ItemLists>("items").items) << seed;
    EXPECT_EQ(sets.get<Buffer<double>>("value"), expected.get<Buffer<double>>("value")) << seed;
  }
  EXPECT_GT(raised, 3U);
}

TEST(TopByValue, FindsTheBestSubsetsOfOneLongBasket) {
  std::vector<std::string> labels;
  for (int item = 0; item < 300; ++item) labels.push_back(std::to_string(item));
  const Dataset plain = make_dataset({labels});
  Baskets baskets = plain.baskets();
  for (std::size_t entry = 0; entry < labels.size(); ++entry) {
    baskets.values.push_back(static_cast<double>(entry * 7 % 300 + 1));
  }
  Context context;
  const auto source = oracle::source_of({plain.dictionary(), std::move(baskets)});
  const Frame frame = top_sets_by_value(*source, {.kind = Kind::kFrequent}, 5, context);
  // The whole, and then without the items worth 1, 2, 3, and 1 and 2.
  EXPECT_EQ(frame.get<Buffer<double>>("value"),
            (Buffer<double>{45150, 45149, 45148, 45147, 45147}));
}

TEST(Valuer, GivesSetsRulesAndBundlesTheirWorth) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const Dataset data =
        seed % 20 == 0 ? data_with_rare_items(random) : random_data(random, 8, 200);
    ItemLists items;
    std::array<ItemLists, 3> sides;
    std::array<Buffer<double>, 3> expected;
    for (int finding = 0; finding < 20; ++finding) {
      std::array<Mask, 6> parts{};
      for (Item item = 0; item < data.dictionary().size(); ++item)
        parts[random() % 6] |= 1U << item;
      const Mask set = parts[0] | parts[1];
      items.push_back(items_of(set));
      for (std::size_t side = 0; side < 3; ++side) sides[side].push_back(items_of(parts[side]));
      expected[0].push_back(plain_value(data, set, [&](Mask row) { return (row & set) == set; }));
      expected[1].push_back(
          plain_value(data, set, [&](Mask row) { return (row & (set | parts[2])) == set; }));
      expected[2].push_back(
          plain_value(data, set, [&](Mask row) { return oracle::size_of(row & set) >= 2; }));
    }
    std::array<Frame, 3> frames{Frame{{{"items", items}}},
                                Frame{{{"if", sides[0]}, {"then", sides[1]}, {"if_not", sides[2]}}},
                                Frame{{{"items", items}, {"all", Buffer<Count>(items.size(), 0)}}}};
    Context context;
    const auto source = oracle::source_of(data);
    Valuer valuer(*source, context);
    for (std::size_t kind = 0; kind < frames.size(); ++kind) {
      valuer.add_column(frames[kind]);
      ASSERT_EQ(frames[kind].get<Buffer<double>>("value"), expected[kind]) << seed << ", " << kind;
    }
  }
}

TEST(Valuer, RefusesBasketsWithoutValuesOrWithInfiniteOnes) {
  Context context;
  const Dataset data = oracle::from_words("ab");
  EXPECT_THROW(Valuer(*oracle::source_of(data), context), UsageError);
  Baskets baskets = data.baskets();
  baskets.values = {1, std::numeric_limits<double>::infinity()};
  EXPECT_THROW(Valuer(*oracle::source_of({data.dictionary(), baskets}), context), DataError);
}

TEST(ValueRanking, EqualsAStableSortOfAllTheFrames) {
  for (const std::size_t top : {std::size_t{7}, kUnlimited}) {
    std::mt19937 random(1);
    Context context;
    ValueRanking ranking(top, context);
    std::vector<std::pair<double, Count>> all;
    for (int frame = 0; frame < 30; ++frame) {
      Buffer<Count> numbers;
      Buffer<double> values;
      for (int record = 0; record < 500; ++record) {
        numbers.push_back(all.size());
        values.push_back(static_cast<double>(random() % 4000));
        all.emplace_back(-values.back(), numbers.back());
      }
      ranking.add({{{"number", numbers}, {"value", values}}});
    }
    std::ranges::sort(all);
    Buffer<Count> expected;
    for (std::size_t at = 0; at < std::min(top, all.size()); ++at)
      expected.push_back(all[at].second);
    EXPECT_EQ(ranking.take().get<Buffer<Count>>("number"), expected);
  }
}

}  // namespace
}  // namespace tallyset
