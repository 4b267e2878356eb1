#include "tallyset/check.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "index/indexes.hpp"
#include "recommend/shops.hpp"
#include "tallyset/error.hpp"

namespace tallyset::test {
namespace {

double ratio(Count part, Count whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

void expect_real(const Frame& frame, std::string_view column, std::size_t record, double expected) {
  const double got = frame.get<Buffer<double>>(column)[record];
  EXPECT_TRUE(std::isnan(expected) ? std::isnan(got) : std::abs(got - expected) < 1e-9)
      << column << " is " << got << " and not " << expected;
}

Frame rules_of(const Dataset& data, const RuleOptions& options) {
  Context context;
  Frame rules;
  find_rules(
      *oracle::source_of(data), options, [&](Frame&& more) { append_frame(rules, more); }, context);
  return rules;
}

CheckTally check(Frame& frame, const Dataset& found_in, const Source& other) {
  Context context({.threads = 2});
  Checker checker({found_in.dictionary(), found_in.basket_count()}, other, context);
  checker.add_columns(frame);
  return checker.tally();
}

/// As dependences, or as bundles, that were all twice as common as expected.
Frame sets_of(const Letters& sets, const Dictionary& dictionary, Count count, bool bundles) {
  Frame frame{{{"items", translate_baskets(dataset_of(sets), dictionary).baskets},
               {"count", Buffer<Count>(sets.size(), count)},
               {"expected", Buffer<double>(sets.size(), static_cast<double>(count) / 2)}}};
  if (bundles)
    frame.columns.push_back(
        {"pair_count", Buffer<double>(sets.size(), static_cast<double>(count))});
  return frame;
}

TEST(Check, RulesEqualARecount) {
  std::size_t negative = 0;
  for (unsigned seed = 0; seed < 8; ++seed) {
    const Dataset data = dataset_of(random_shop(seed, 80, 7));
    // It lacks the last letter.
    const Letters later = random_shop(seed + 100, 50, 6);
    Frame rules = rules_of(data, {.threshold = {.min_count = 12},
                                  .max_then = 2,
                                  .max_size = 3,
                                  .negative = seed % 2 == 0,
                                  .prune = Prune::kNone});
    const CheckTally tally = check(rules, data, *oracle::source_of(dataset_of(later)));
    EXPECT_EQ(tally.held + tally.failed + tally.open, rules.size());
    for (std::size_t at = 0; at < rules.size(); ++at) {
      const auto side = [&](const char* name) {
        return letters_at(rules, name, at, data.dictionary());
      };
      const Count both =
          count_in(later, side("if") + side("then"), side("if_not") + side("then_not"));
      const double confidence = ratio(both, count_in(later, side("if"), side("if_not")));
      EXPECT_EQ(rules.get<Buffer<Count>>("check_count")[at], both);
      expect_real(rules, "check_confidence", at, confidence);
      expect_real(rules, "check_lift", at,
                  confidence / ratio(count_in(later, side("then"), side("then_not")), 50));
      negative += side("if_not").size() + side("then_not").size();
    }
  }
  EXPECT_GT(negative, 100U);
}

TEST(Check, SetsAndBundlesEqualARecount) {
  const Dataset data = dataset_of({"abcdefg"});
  const Letters sets{"ab", "cde", "ag", "abg", "bcdef"};
  const Letters later = random_shop(5, 60, 6);
  Letters twice = later;
  twice.insert(twice.end(), later.begin(), later.end());
  const auto other = oracle::source_of(dataset_of(later, std::vector<Count>(later.size(), 2)));
  for (const bool bundles : {false, true}) {
    Frame frame = sets_of(sets, data.dictionary(), 1, bundles);
    check(frame, data, *other);
    for (std::size_t at = 0; at < sets.size(); ++at) {
      Count count = 0;
      double expected = 0;
      for (unsigned cell = 0; cell < 1U << sets[at].size(); ++cell) {
        std::string present;
        std::string absent;
        double chance = 1;
        for (std::size_t bit = 0; bit < sets[at].size(); ++bit) {
          const bool is_present = (cell >> bit & 1U) != 0;
          const double share = ratio(count_in(twice, sets[at].substr(bit, 1)), twice.size());
          (is_present ? present : absent) += sets[at][bit];
          chance *= is_present ? share : 1 - share;
        }
        if (present.size() < (bundles ? 2 : sets[at].size())) continue;
        count += count_in(twice, present, absent);
        expected += chance * static_cast<double>(twice.size());
      }
      EXPECT_EQ(frame.get<Buffer<Count>>("check_count")[at], count);
      expect_real(frame, "check_expected", at, expected);
    }
  }
}

TEST(Check, TellsWhatHeldFromWhatFailedAndFromWhatIsTooRare) {
  const Dataset data = dataset_of({"ab", "cd", "ef", ""}, {100, 100, 4, 796});
  // a and b still go together, c and d no longer do, and e and f are not seen.
  const auto other =
      oracle::source_of(dataset_of({"ab", "c", "d", "cd", ""}, {20, 20, 20, 2, 138}));
  Frame rules = rules_of(data, {.threshold = {.min_count = 1}, .sort = true});
  const CheckTally tally = check(rules, data, *other);
  EXPECT_EQ(rules.get<Words>("check_result"),
            (Words{"held", "held", "failed", "failed", "open", "open"}));
  EXPECT_EQ(tally.text(),
            "on 200 other baskets, 2 of 6 held, 2 failed and 2 had too little evidence to tell");

  Frame bundles = sets_of({"ab", "cd"}, data.dictionary(), 100, true);
  check(bundles, data, *other);
  EXPECT_EQ(bundles.get<Words>("check_result"), (Words{"held", "failed"}));
  expect_real(bundles, "check_pair_lift", 0, 10);

  Frame sets = sets_of({"ab", "cd"}, data.dictionary(), 100, false);
  check(sets, data, *other);
  const std::size_t columns = sets.columns.size();
  check(sets, data, *other);
  EXPECT_EQ(sets.get<Words>("check_result"), (Words{"held", "failed"}));
  EXPECT_EQ(sets.columns.size(), columns);
}

TEST(Check, AFindingThatBeatBasketSizeMustBeatItAgain) {
  const std::string all = "abcdefghijklmnopqrst";
  Letters later(100, all);
  for (std::size_t at = 0; at < 400; ++at) later.push_back(all.substr(at % all.size(), 1));
  const Dataset data = dataset_of({"ab", ""}, {20, 80});
  const auto other = oracle::source_of(dataset_of(later));
  Frame sets = sets_of({"ab"}, data.dictionary(), 20, false);
  EXPECT_EQ(check(sets, data, *other).held, 1U);
  sets.columns.push_back({"expected_for_size", Buffer<double>{10}});
  EXPECT_EQ(check(sets, data, *other).held, 0U);
  EXPECT_NEAR(sets.get<Buffer<double>>("check_expected_for_size")[0], 100, 1);
}

TEST(Check, AnIndexGivesItsExactCountsAndLeavesTheRestNull) {
  const Dataset data = dataset_of({"abcd"});
  Context context;
  const auto index =
      index_of(dataset_of({"ab", "c", "d", "cd"}, {20, 20, 20, 2}), {}, /*min_count=*/10, context);
  for (const bool bundles : {false, true}) {
    Frame sets = sets_of({"ab", "cd"}, data.dictionary(), 1, bundles);
    EXPECT_EQ(check(sets, data, *index).open, 1U);
    EXPECT_EQ(sets.get<Buffer<std::int64_t>>("check_count"),
              (Buffer<std::int64_t>{20, kNoInteger}));
  }
}

TEST(Check, RefusesEmptyDataAndOtherResults) {
  const Dataset data = dataset_of({"ab"});
  Frame sets = sets_of({"ab"}, data.dictionary(), 1, false);
  EXPECT_THROW(check(sets, data, *oracle::source_of(dataset_of({}))), DataError);
  sets.columns.pop_back();
  EXPECT_THROW(check(sets, data, *oracle::source_of(data)), UsageError);
  Context context;
  EXPECT_THROW(
      measure_hits(recommender_of(data), *oracle::source_of(dataset_of({"a", "b"})), 5, context),
      DataError);
}

TEST(HitRates, EqualThoseOfHidingEachItemInTurn) {
  constexpr std::size_t kTop = 3;
  for (unsigned seed = 0; seed < 6; ++seed) {
    Letters later = random_shop(seed, 400);
    const Dataset data = dataset_of(Letters(later.begin(), later.begin() + 300));
    later.erase(later.begin(), later.begin() + 300);
    later[0] += '?';
    const Recommender recommender =
        recommender_of(data, seed % 2 == 0 ? RuleOptions{} : RuleOptions{.threshold = {40}});
    HitRates expected;
    std::set<char> suggested;
    std::vector<Count> weights;
    for (const std::string& basket : later) {
      // With a copy for each item, every item is hidden once.
      weights.push_back(basket.size());
      for (std::size_t at = 0; basket.size() >= 2 && at < basket.size(); ++at) {
        const std::string rest = basket.substr(0, at) + basket.substr(at + 1);
        const std::string best = best_for(recommender, rest, kTop);
        std::string sellers;
        for (Item item = 0; item < data.dictionary().size() && sellers.size() < kTop; ++item) {
          if (!holds(rest, data.dictionary().label(item)[0]))
            sellers += data.dictionary().label(item);
        }
        ++expected.baskets;
        expected.hits += holds(best, basket[at]) ? 1 : 0;
        expected.best_seller_hits += holds(sellers, basket[at]) ? 1 : 0;
        expected.served += best.empty() ? 0 : 1;
        suggested.insert(best.begin(), best.end());
      }
    }
    Context context({.threads = 2});
    const HitRates got =
        measure_hits(recommender, *oracle::source_of(dataset_of(later, weights)), kTop, context);
    EXPECT_EQ(got.baskets, expected.baskets);
    EXPECT_EQ(got.served, expected.served);
    expect_real(got.frame(), "hit_rate", 0, ratio(expected.hits, expected.baskets));
    expect_real(got.frame(), "best_seller_hit_rate", 0,
                ratio(expected.best_seller_hits, expected.baskets));
    expect_real(got.frame(), "coverage", 0, ratio(suggested.size(), data.dictionary().size()));

    const HitRates once =
        measure_hits(recommender, *oracle::source_of(dataset_of(later)), kTop, context);
    std::ranges::reverse(later);
    EXPECT_EQ(measure_hits(recommender, *oracle::source_of(dataset_of(later)), kTop, context).hits,
              once.hits);
    EXPECT_EQ(once.baskets, std::ranges::count_if(weights, [](Count size) { return size >= 2; }));
  }
}

TEST(HitRates, HideNoTag) {
  const Dataset plain = dataset_of({"axt", "bt"}, {30, 100});
  std::vector<ItemFacts> facts(plain.dictionary().size());
  facts[plain.dictionary().require("t")].tag = true;
  const Dataset data(plain.dictionary().with_facts(facts), plain.baskets());
  Context context;
  const HitRates rates = measure_hits(recommender_of(data), *oracle::source_of(data), 1, context);
  EXPECT_EQ(rates.baskets, 30U);
  EXPECT_EQ(rates.hits, 30U);
}

}  // namespace
}  // namespace tallyset::test
