#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "analyses/recommend/evidence.hpp"
#include "index/indexes.hpp"
#include "recommend/shops.hpp"
#include "tallyset/error.hpp"

namespace tallyset::test {
namespace {

using Row = std::tuple<std::string, std::string, Count, double, double>;

/// Everything that it says about some baskets.
std::vector<Row> rows_of(const Recommender& recommender, const Letters& baskets) {
  std::vector<Row> rows;
  for (const std::string& basket : baskets) {
    const Frame frame = suggest(recommender, basket, kUnlimited);
    const auto& rank = frame.get<Buffer<double>>(recommender.ranks_by_score() ? "score" : "lift");
    for (std::size_t at = 0; at < frame.size(); ++at) {
      rows.emplace_back(letters_at(frame, "item", at, recommender.dictionary()),
                        letters_at(frame, "if", at, recommender.dictionary()),
                        frame.get<Buffer<Count>>("count")[at],
                        frame.get<Buffer<double>>("confidence")[at], rank[at]);
    }
  }
  return rows;
}

TEST(Score, RanksEveryOtherItemOnceWithATrueReason) {
  std::set<std::size_t> body_sizes;
  for (unsigned seed = 0; seed < 6; ++seed) {
    const Letters shop = random_shop(seed, 1000, 24);
    const Recommender recommender = recommender_of(dataset_of(shop));
    for (const std::string& basket : Letters(shop.begin(), shop.begin() + 15)) {
      std::string listed;
      double last = 1e9;
      for (const auto& [item, body, count, confidence, score] : rows_of(recommender, {basket})) {
        EXPECT_FALSE(holds(basket + listed, item[0]));
        EXPECT_TRUE(std::ranges::includes(basket, body));
        EXPECT_EQ(count, count_in(shop, body + item));
        EXPECT_DOUBLE_EQ(confidence,
                         static_cast<double>(count) / static_cast<double>(count_in(shop, body)));
        EXPECT_TRUE(body.empty() ||
                    count * shop.size() > count_in(shop, body) * count_in(shop, item));
        EXPECT_LE(score, last);
        last = score;
        listed += item;
        body_sizes.insert(body.size());
      }
      EXPECT_EQ(listed.size() + basket.size(), recommender.dictionary().size());
      EXPECT_EQ(best_for(recommender, basket, 3), listed.substr(0, 3));
    }
  }
  EXPECT_EQ(body_sizes, (std::set<std::size_t>{0, 1, 2}));
}

TEST(Score, AddsUpSeparateEvidence) {
  // The best single rule is a -> y, at 40%. But a, b and c each speak for x, at 30%.
  const Dataset data = dataset_of({"axy", "ay", "ax", "a", "bx", "b", "cx", "c", "z"},
                                  {120, 280, 180, 420, 300, 700, 300, 700, 9000});
  EXPECT_EQ(best_for(recommender_of(data, {.threshold = {.min_count = 1}}), "abc", 1), "y");
  EXPECT_EQ(best_for(recommender_of(data, {.without = {"z"}}), "abc", 1), "x");
  EXPECT_EQ(best_for(recommender_of(data, {.without = {"z"}}), "a", 1), "y");
}

TEST(Score, FollowsAStrongRuleInABasketThatHasOnlyBegun) {
  // 40% of those who take g take l, though mostly with t. z is in a quarter of all baskets.
  const Dataset data =
      dataset_of({"gtl", "gt", "g", "tl", "t", "z", ""}, {40, 50, 10, 20, 30, 750, 2100});
  EXPECT_EQ(best_for(recommender_of(data), "g", 3), "tlz");
}

TEST(Score, CountsCopiesOfOneItemOnce) {
  // a, b and c always come together, and say 30% for x. d says 50% for y.
  const Dataset data = dataset_of({"abcx", "abc", "dy", "d", ""}, {300, 700, 500, 500, 9000});
  EXPECT_EQ(best_for(recommender_of(data), "abcd", 2), "yx");
}

TEST(Score, UsesABodyOfTwoThatSaysMoreThanItsItems) {
  const Dataset data =
      dataset_of({"abx", "ay", "a", "by", "b", ""}, {100, 200, 800, 200, 800, 9000});
  EXPECT_EQ(std::get<1>(rows_of(recommender_of(data), {"ab"})[0]), "ab");
  EXPECT_EQ(best_for(recommender_of(data), "ab", 1), "x");
  EXPECT_EQ(best_for(recommender_of(data, {.max_size = 2}), "ab", 1), "y");
}

TEST(Score, ServesARareItemAndFillsUpWithBestSellers) {
  const Dataset data = dataset_of({"rs", "a", "b", "c", ""}, {2, 300, 200, 100, 5000});
  const Recommender recommender = recommender_of(data);
  EXPECT_EQ(best_for(recommender, "r", 3), "sab");
  EXPECT_EQ(rows_of(recommender, {"?"})[0], Row("a", "", 300, 300.0 / 5602, 300.0 / 5602));
  EXPECT_EQ(best_for(recommender, "?", 3), "abc");
  EXPECT_EQ(best_for(recommender_of(data, {.without = {"a", "r"}}), "r", 3), "bcs");
  EXPECT_EQ(best_for(recommender_of(data, {.then_items = {"c"}}), "r", 3), "c");
  EXPECT_EQ(best_for(recommender_of(data, {.then_any = {"c", "s"}}), "r", 3), "sc");
}

TEST(Score, IsNotLedByAFewHugeBaskets) {
  // p is only in wholesale orders, and there it meets a more often than b does in small ones.
  std::string wholesale = "ap";
  for (char item = '!'; item <= 'Z'; ++item) wholesale += item;
  const Dataset data = dataset_of({wholesale, "ab", "a", "z"}, {60, 40, 100, 2000});
  EXPECT_EQ(best_for(recommender_of(data, {.without = {"z"}}), "a", 1), "b");
}

TEST(Score, SuggestsNoTagAndNoSecondValueOfAColumn) {
  const Dataset plain = dataset_of({"tax", "tbx", "tay"}, {50, 40, 30});
  std::vector<ItemFacts> facts(plain.dictionary().size());
  facts[plain.dictionary().require("t")].tag = true;
  facts[plain.dictionary().require("a")].column = facts[plain.dictionary().require("b")].column = 1;
  const Dataset data(plain.dictionary().with_facts(facts), plain.baskets());
  EXPECT_EQ(best_for(recommender_of(data), "b", kUnlimited), "xy");
  const RuleOptions by_rule{.threshold = {.min_count = 1}, .prune = Prune::kNone};
  EXPECT_EQ(best_for(recommender_of(data, by_rule), "b", kUnlimited), "x");
}

TEST(Score, PredictsAColumnFromTheOthers) {
  // x and y are one column, so each is the other's opposite. a says a little for the rarer.
  const Dataset plain = dataset_of({"ax", "ay", "bx", "by"}, {400, 600, 3000, 1000});
  std::vector<ItemFacts> facts(plain.dictionary().size());
  facts[plain.dictionary().require("x")].column = facts[plain.dictionary().require("y")].column = 1;
  const Dataset data(plain.dictionary().with_facts(facts), plain.baskets());
  const Recommender recommender = recommender_of(data, {.then_any = {"x", "y"}});
  EXPECT_EQ(best_for(recommender, "a", 1), "y");
  EXPECT_EQ(best_for(recommender, "b", 1), "x");
}

TEST(Score, IgnoresWeightsOrderAndThreads) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    const Letters shop = random_shop(seed, 400, 24);
    std::vector<Count> weights;
    Letters repeated;
    for (const std::string& basket : shop) {
      repeated.insert(repeated.begin(), weights.emplace_back(weights.size() % 4), basket);
    }
    const Letters asked = random_shop(seed, 30, 24);
    EXPECT_EQ(rows_of(recommender_of(dataset_of(shop, weights), {}, 3), asked),
              rows_of(recommender_of(dataset_of(repeated)), asked));
  }
  const Dataset heavy = dataset_of({"ab", "c"}, {Count{1} << 51U, Count{1} << 52U});
  EXPECT_EQ(rows_of(recommender_of(heavy), {"a"}).size(), 2U);
  EXPECT_EQ(best_for(recommender_of(heavy), "a", 1), "b");
}

TEST(Score, IsTheSameOnAnIndexAsOnItsDataAtThatThreshold) {
  const Letters shop = random_shop(1, 1500, 12);
  const Dataset data = dataset_of(shop);
  const Letters asked(shop.begin(), shop.begin() + 20);
  Context context({.threads = 2});
  constexpr Count kThreshold = 70;
  const auto expected = rows_of(
      {*oracle::source_of(data), {.threshold = {kThreshold}}, context, Ranking::kScore}, asked);
  EXPECT_TRUE(std::ranges::any_of(expected, [](const Row& row) { return !get<1>(row).empty(); }));
  for (const MineOptions& kind : representations()) {
    const auto index = index_of(data, kind, kThreshold, context);
    EXPECT_EQ(rows_of({*index, {}, context, Ranking::kScore}, asked), expected);
    EXPECT_FALSE(Recommender(*index, {}, context).ranks_by_score());
  }
}

TEST(Score, TakesAThresholdWhenThePairsWouldBeTooMany) {
  // Three baskets of 9000 items make 120 million pairs, of which only a and b meet twice.
  std::vector<std::vector<std::string>> baskets(3, {"a", "b"});
  for (std::size_t item = 0; item < 27'000; ++item)
    baskets[item % 3].push_back(std::to_string(item));
  baskets.insert(baskets.end(), 2, {"c"});
  const Recommender recommender = recommender_of(make_dataset(baskets));
  EXPECT_TRUE(recommender.ranks_by_score() && recommender.stats().threshold_chosen);
  EXPECT_EQ(std::get<1>(rows_of(recommender, {"a"})[0]), "a");
  EXPECT_FALSE(recommender_of(dataset_of({"ab"})).stats().threshold_chosen);
}

TEST(Score, GivesWayToAnyChoiceOfRules) {
  const Dataset data = dataset_of(random_shop(0, 100));
  const std::vector<RuleOptions> choices{
      {.min_confidence = 0.5}, {.min_lift = 2}, {.prune = Prune::kNone}, {.by = Measure::kLift}};
  Context context;
  for (const RuleOptions& options : choices) {
    EXPECT_FALSE(recommender_of(data, options).ranks_by_score());
    EXPECT_THROW(Recommender(*oracle::source_of(data), options, context, Ranking::kScore),
                 UsageError);
  }
  EXPECT_EQ(best_for(recommender_of(dataset_of({})), "a", 5), "");
  EXPECT_EQ(best_for(recommender_of(dataset_of({"a"})), "a", 5), "");
}

TEST(Evidence, HasEveryPairAndTripleOfSmallBaskets) {
  Letters shop = random_shop(3, 150, 26);
  std::erase_if(shop, [](const std::string& basket) { return basket.size() > 8; });
  const auto source = oracle::source_of(dataset_of(shop));
  const Dictionary& known = source->dictionary();
  Context context;
  const recommend::Evidence evidence(*source, std::vector<char>(known.size(), 1), 1, true, context);
  std::vector<recommend::SmallSet> triples;
  std::vector<double> expected;
  for (Item one = 1; one < known.size(); ++one) {
    for (Item other = 0; other < known.size(); ++other) {
      if (one == other) continue;
      const std::string pair = std::string(known.label(one)).append(known.label(other));
      EXPECT_EQ(evidence.count(one, other), count_in(shop, pair)) << pair;
      if (other == 0) continue;
      triples.push_back(recommend::SmallSet::of(one, 0, other));
      expected.push_back(static_cast<double>(count_in(shop, pair + known.label(0)[0])));
    }
  }
  EXPECT_EQ(evidence.count(triples), expected);
}

TEST(Recommender, ComesBackFromItsBytes) {
  const Letters shop = random_shop(2, 500, 24);
  const Letters asked(shop.begin(), shop.begin() + 20);
  Context context;
  for (const RuleOptions& options : {RuleOptions{}, RuleOptions{.threshold = {.min_count = 15}}}) {
    const Recommender recommender = recommender_of(dataset_of(shop), options);
    std::string bytes = recommender.to_bytes();
    const Recommender copy = Recommender::from_bytes(bytes, context);
    EXPECT_EQ(rows_of(copy, asked), rows_of(recommender, asked));
    EXPECT_EQ(copy.to_bytes(), bytes);
    EXPECT_THROW(Recommender::from_bytes(bytes.substr(0, 25), context), DataError);
    ++bytes[bytes.size() / 2];
    EXPECT_THROW(Recommender::from_bytes(bytes, context), DataError);
  }
}

TEST(Recommender, ServesSeveralThreadsAtOnce) {
  const Letters shop = random_shop(2, 200);
  const Recommender recommender = recommender_of(dataset_of(shop));
  std::vector<std::vector<Row>> got(3);
  std::vector<std::thread> threads;
  threads.reserve(got.size());
  for (auto& rows : got) threads.emplace_back([&] { rows = rows_of(recommender, shop); });
  for (std::thread& thread : threads) thread.join();
  for (const auto& rows : got) EXPECT_EQ(rows, rows_of(recommender, shop));
}

}  // namespace
}  // namespace tallyset::test
