#include <gtest/gtest.h>

#include <array>

#include "rules/rule_oracle.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"
#include "tallyset/recommend.hpp"

namespace tallyset::oracle {
namespace {

std::vector<Rule> sorted(std::vector<Rule> rules) {
  std::ranges::sort(rules);
  return rules;
}

class EveryPruning : public testing::TestWithParam<Prune> {};

INSTANTIATE_TEST_SUITE_P(Rules, EveryPruning,
                         testing::Values(Prune::kRedundant, Prune::kDerivable,
                                         Prune::kInsignificant, Prune::kNone));

TEST_P(EveryPruning, EqualsTheDefinition) {
  std::array<std::size_t, 2> seen{};
  // Few random rules are significant.
  const unsigned seeds = GetParam() == Prune::kInsignificant ? 2400 : 600;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    std::mt19937 random(seed);
    const bool negative = seed % 3 == 0;
    const Dataset data = random_dataset(random, negative ? 5 : 7, 150);
    RuleOptions options = random_options(random, data.dictionary(), GetParam());
    options.negative = negative;
    if (negative) options.max_negated = 1 + random() % 3;
    const std::vector<Rule> expected = RuleTruth(data, options).rules();
    ASSERT_EQ(sorted(listed_rules(*oracle::source_of(data), options)), expected) << "seed " << seed;
    for (const Rule& rule : expected) ++seen.at((rule.body + rule.head).absent == 0 ? 0 : 1);
  }
  EXPECT_GT(seen[0], 100U);
  EXPECT_GT(seen[1], 100U);
}

TEST_P(EveryPruning, IsTheSameFromAnIndex) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const Dataset data = random_dataset(random, 7, 90);
    const RuleOptions options = random_options(random, data.dictionary(), GetParam());
    MineOptions stored;
    stored.kind = std::array{Kind::kNdi, Kind::kFree, Kind::kClosed, Kind::kFrequent}.at(seed % 4);
    stored.threshold.min_count = 1 + random() % options.threshold.min_count.value_or(1);
    Context context({.threads = 1});
    const auto source = oracle::source_of(data);
    ASSERT_EQ(listed_rules(*build_index(*source, stored, context), options),
              listed_rules(*source, options))
        << "seed " << seed;
  }
}

TEST_P(EveryPruning, WithAbsentItemsIsExactOrRefusedFromAStoredBorder) {
  unsigned answered = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const Dataset data = random_dataset(random, 5, 40);
    RuleOptions options = random_options(random, data.dictionary(), GetParam());
    options.negative = true;
    options.max_negated = 1 + random() % 2;
    const MineOptions stored{
        .kind = Kind::kFree, .threshold = options.threshold, .border = Border::kAll};
    Context context({.threads = 1});
    const auto source = oracle::source_of(data);
    try {
      ASSERT_EQ(listed_rules(*build_index(*source, stored, context), options),
                listed_rules(*source, options))
          << "seed " << seed;
      ++answered;
    } catch (const UsageError& error) {
      EXPECT_NE(std::string(error.what()).find("--data"), std::string::npos);
    }
  }
  EXPECT_GT(answered, 150U);
}

TEST_P(EveryPruning, OfWeightedRowsAreThoseOfTheirRepeats) {
  std::size_t seen = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    std::mt19937 random(seed);
    std::vector<std::vector<std::string>> rows(1 + random() % 90);
    std::vector<Count> weights;
    std::vector<std::vector<std::string>> repeats;
    for (auto& row : rows) {
      for (unsigned item = 0; item < 5; ++item) {
        if (random() % (2 + 4 * item) == 0) row.push_back(std::to_string(item));
      }
      repeats.insert(repeats.end(), weights.emplace_back(random() % 4 * (random() % 30)), row);
    }
    const Dataset data = make_dataset(rows, weights);
    RuleOptions options = random_options(random, data.dictionary(), GetParam());
    options.negative = seed % 2 == 0;
    const std::vector<Rule> expected = listed_rules(*source_of(make_dataset(repeats)), options);
    ASSERT_EQ(listed_rules(*source_of(data), options), expected) << "seed " << seed;
    seen += expected.size();
  }
  EXPECT_GT(seen, 100U);
}

/// Rows in which each of `items` is present with the given chance.
Dataset independent_rows(std::size_t rows, std::size_t items, unsigned percent, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<std::vector<std::string>> baskets(rows);
  for (auto& basket : baskets) {
    for (std::size_t item = 0; item < items; ++item) {
      if (random() % 100 < percent) basket.push_back(std::to_string(item));
    }
  }
  return make_dataset(baskets);
}

TEST(Rules, AreTheSameOnAnyThreadsAndTopIsAPrefix) {
  const auto source = oracle::source_of(independent_rows(200, 17, 65, 1));
  for (const Prune prune : {Prune::kNone, Prune::kRedundant}) {
    RuleOptions options{.threshold = {.min_count = 18}, .min_confidence = 0.68, .prune = prune};
    const std::vector<Rule> found = listed_rules(*source, options);
    ASSERT_GT(found.size(), 2000U);
    EXPECT_EQ(listed_rules(*source, options, 3), found);
    options.by = Measure::kConfidence;
    const std::vector<Rule> ranked = listed_rules(*source, options, 3);
    EXPECT_EQ(sorted(ranked), sorted(found));
    EXPECT_TRUE(std::ranges::is_sorted(ranked, [](const Rule& a, const Rule& b) {
      return std::pair(a.count * b.body_count, a.count) >
             std::pair(b.count * a.body_count, b.count);
    }));
    options.top = 500;
    for (const unsigned threads : {1U, 4U}) {
      EXPECT_EQ(listed_rules(*source, options, threads),
                std::vector(ranked.begin(), ranked.begin() + 500));
    }
  }
}

TEST(Rules, AboutItemsInVeryManySetsAreThoseOfTheWholeSearch) {
  const Dataset data = independent_rows(40, 19, 95, 2);
  const auto source = oracle::source_of(data);
  RuleOptions options{.threshold = {.min_count = 1}};
  std::vector<Rule> expected = listed_rules(*source, options);
  ASSERT_FALSE(expected.empty());
  const Rule chosen = expected.back();
  for (Item item = 0; item < data.dictionary().size(); ++item) {
    const std::string label(data.dictionary().label(item));
    if (((chosen.head.present >> item) & 1U) != 0) options.then_items.push_back(label);
  }
  std::erase_if(expected,
                [&](const Rule& rule) { return (chosen.head.present & ~rule.head.present) != 0; });
  EXPECT_EQ(listed_rules(*source, options), expected);
}

TEST(Rules, AmongIndependentItemsAreSeldomSignificant) {
  unsigned misled = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    const RuleOptions options{.threshold = {.min_count = 5}, .min_confidence = 0, .negative = true};
    misled += listed_rules(*oracle::source_of(independent_rows(300, 12, 30, seed)), options).empty()
                  ? 0
                  : 1;
  }
  EXPECT_LE(misled, 5U);
}

/// The first rule of `ranked` for each head, among those that apply to `basket`.
std::vector<std::pair<Mask, Mask>> scan(const std::vector<Rule>& ranked, Mask basket,
                                        std::size_t top) {
  std::vector<std::pair<Mask, Mask>> best;
  Mask taken = basket;
  for (const Rule& rule : ranked) {
    if (best.size() == top || (rule.body.present & ~basket) != 0 ||
        (rule.head.present & taken) != 0)
      continue;
    taken |= rule.head.present;
    best.emplace_back(rule.body.present, rule.head.present);
  }
  return best;
}

TEST(Recommend, EqualsAScanOfTheRankedRules) {
  std::size_t seen = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const Dataset data = random_dataset(random, 9, 60);
    RuleOptions options =
        random_options(random, data.dictionary(), seed % 2 == 0 ? Prune::kRedundant : Prune::kNone);
    options.then_items.clear();
    options.max_then = 1;
    options.by = seed % 3 == 0 ? Measure::kLift : Measure::kConfidence;
    const std::size_t top = seed % 5 == 0 ? kUnlimited : 1 + random() % 3;
    ItemLists baskets;
    for (Mask basket = 0; basket < 600; ++basket) {
      for (Item item = 0; item < 10; ++item) {
        if (((basket >> item) & 1U) != 0) baskets.items.push_back(item);
      }
      baskets.offsets.push_back(baskets.items.size());
    }
    const auto source = oracle::source_of(data);
    Context context({.threads = 1 + seed % 2});
    Frame frame;
    Recommender(*source, options, context)
        .recommend(
            baskets, top, [&](Frame&& more) { append_frame(frame, more); }, context);
    std::vector<std::vector<std::pair<Mask, Mask>>> got(baskets.size());
    for (std::size_t row = 0; row < frame.size(); ++row) {
      auto& list = got.at(column<Buffer<Count>>(frame, "basket")[row] - 1);
      list.emplace_back(mask_of(column<ItemLists>(frame, "if")[row]),
                        mask_of(column<ItemLists>(frame, "item")[row]));
      ASSERT_EQ(column<Buffer<Count>>(frame, "rank")[row], list.size());
    }
    const std::vector<Rule> ranked = listed_rules(*source, options);
    for (Mask basket = 0; basket < baskets.size(); ++basket) {
      ASSERT_EQ(got[basket], scan(ranked, basket, top)) << "seed " << seed << ", basket " << basket;
    }
    seen += frame.size();
  }
  EXPECT_GT(seen, 10000U);
}

ItemLists lists_of(const std::vector<std::vector<Item>>& sets) {
  ItemLists lists;
  for (const auto& set : sets) lists.push_back(set);
  return lists;
}

TEST(GivenSets, GiveTheRulesOfTheData) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const Dataset data = random_dataset(random);
    const RuleOptions options{.threshold = {.min_count = 2},
                              .min_confidence = 0.6,
                              .max_then = kUnlimited,
                              .prune = Prune::kNone};
    const Sets frequent = Truth(data).search({.kind = Kind::kFrequent, .min_count = 2});
    std::vector<std::pair<Mask, Found>> sets(frequent.begin(), frequent.end());
    std::ranges::shuffle(sets, random);
    const auto baskets = static_cast<double>(data.basket_count());
    const bool shares = seed % 2 == 0;
    ItemLists lists;
    std::vector<double> supports;
    for (const auto& [set, found] : sets) {
      for (Item item = 8; item-- > 0;) {
        if (((set >> item) & 1U) != 0)
          lists.items.push_back(seed % 3 == 0 ? item * 500'000'000 : item);
      }
      lists.offsets.push_back(lists.items.size());
      supports.push_back(static_cast<double>(found.count) / (shares ? baskets : 1));
    }
    Context context({.threads = 1});
    const Frame frame =
        rules_from_sets({lists, supports, shares ? 1 : baskets}, {.floor = 0.6}, context);
    std::vector<Rule> got;
    for (std::size_t row = 0; row < frame.size(); ++row) {
      const auto& [body, body_found] = sets[column<Buffer<Count>>(frame, "if_set")[row]];
      const auto& [head, head_found] = sets[column<Buffer<Count>>(frame, "then_set")[row]];
      got.push_back(
          {{body}, {head}, frequent.at(body | head).count, body_found.count, head_found.count});
    }
    ASSERT_EQ(sorted(got), RuleTruth(data, options).rules()) << "seed " << seed;
  }
}

TEST(GivenSets, NeedTheirSubsetsUnlessOnlySupportIsAsked) {
  const ItemLists sets = lists_of({{7}, {7, 3}});
  const std::vector<double> supports{0.5, 0.25};
  Context context;
  EXPECT_THROW(rules_from_sets({sets, supports}, {}, context), UsageError);
  const Frame frame = rules_from_sets(
      {sets, supports}, {Measure::kSupport, 0.25, {Measure::kSupport}, true}, context);
  EXPECT_EQ(column<ItemLists>(frame, "if").items, (Buffer<Item>{7, 3}));
  EXPECT_EQ(column<ItemLists>(frame, "then").items, (Buffer<Item>{3, 7}));
  EXPECT_EQ(column<Buffer<double>>(frame, "support"), (Buffer<double>{0.25, 0.25}));
}

}  // namespace
}  // namespace tallyset::oracle
