#include "tallyset/automatic_threshold.hpp"

#include <gtest/gtest.h>

#include <memory>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "support/oracle.hpp"

namespace tallyset {
namespace {

using Labels = std::vector<std::vector<std::string>>;

Labels ordinary_baskets() {
  std::mt19937 random(1);
  Labels baskets(1000);
  for (auto& basket : baskets) {
    for (unsigned item = 0; item < 30; ++item) {
      if (random() % (3 + item) == 0) basket.push_back(std::to_string(item));
    }
  }
  baskets[0].emplace_back("rare");
  return baskets;
}

TEST(AutomaticThreshold, ConstantNearlyConstantAndCopiedItemsDoNotRaiseIt) {
  Context context;
  Labels baskets = ordinary_baskets();
  const Budget budget{.sets = 300};
  const Count plain =
      choose_min_count(*oracle::source_of(make_dataset(baskets)), {.budget = budget}, context);
  ASSERT_GT(plain, 1U);

  std::mt19937 random(2);
  std::set<std::string> added;
  for (auto& basket : baskets) {
    const bool copied = !basket.empty() && basket[0] == "0";
    for (int extra = 0; extra < 10; ++extra) {
      const auto add = [&](const char* name) {
        basket.push_back(*added.insert(name + std::to_string(extra)).first);
      };
      add("always");
      if (random() % 100 < 97) add("mostly");
      if (copied) add("copy");
    }
  }
  const auto source = oracle::source_of(make_dataset(baskets));
  const std::vector<Item> aside = set_aside_items(*source, {}, {}, context);
  std::set<std::string> labels;
  for (const Item item : aside) labels.emplace(source->dictionary().label(item));
  EXPECT_EQ(labels, added);
  EXPECT_EQ(choose_min_count(*source, {.budget = budget, .set_aside = aside}, context), plain);
  EXPECT_GT(choose_min_count(*source, {.budget = budget}, context), 900U);
}

TEST(AutomaticThreshold, ItNeverExceedsTheCountOfAWantedItem) {
  Context context;
  const auto source = oracle::source_of(make_dataset(ordinary_baskets()));
  const Workload work{.budget = {.sets = 300, .evidence = 5},
                      .wanted = {source->dictionary().require("rare")}};
  EXPECT_EQ(choose_min_count(*source, work, context), 1U);
  EXPECT_EQ(choose_pair_min_count(*source, work, context), 1U);
}

TEST(AutomaticThreshold, ItFallsWhileTheRealWorkFitsAndNotBelowTheEvidence) {
  Context context;
  const auto source = oracle::source_of(make_dataset(ordinary_baskets()));
  Workload work{.budget = {.sets = 50, .evidence = 4}};
  const Count by_sets = choose_min_count(*source, work, context);
  work.fits = [](Count /*min_count*/) { return true; };
  EXPECT_EQ(choose_min_count(*source, work, context), 4U);
  work.fits = [](Count min_count) { return min_count >= 10; };
  const Count by_work = choose_min_count(*source, work, context);
  EXPECT_GE(by_work, 10U);
  EXPECT_LT(by_work, by_sets);
}

// Repeated rows make the data large beside the budget, and weighted ones do not.
TEST(AutomaticThreshold, OneSearchOfLargeDataGivesWhatTheTrialsGive) {
  Context context;
  Labels rows = ordinary_baskets();
  rows.resize(100);
  constexpr Count kRepeats = 80;
  Labels repeated;
  for (const auto& row : rows) repeated.insert(repeated.end(), kRepeats, row);
  const auto large = oracle::source_of(make_dataset(repeated));
  const auto small = oracle::source_of(make_dataset(rows, std::vector(rows.size(), kRepeats)));
  for (const Kind kind : {Kind::kFrequent, Kind::kNdi}) {
    for (Count sets = 20; sets < 900; sets += sets / 3) {
      const Workload work{.budget = {.sets = sets}, .kind = kind};
      EXPECT_EQ(choose_min_count(*large, work, context), choose_min_count(*small, work, context))
          << sets;
    }
  }
}

TEST(AutomaticThreshold, TheFrequentSetsJustFitTheBudget) {
  std::mt19937 random(3);
  Context context;
  for (int round = 0; round < 300; ++round) {
    const auto source = oracle::source_of(oracle::random_dataset(random, 9, 30));
    const oracle::Truth truth(*source->data());
    const auto sets_at = [&](Count min_count) {
      return truth.search({.kind = Kind::kFrequent, .min_count = min_count}).size();
    };
    const Count budget = 1 + random() % 200;
    const Count count = choose_min_count(*source, {.budget = {.sets = budget}}, context);
    // The budget stretches only where it would leave no pair.
    if (sets_at(count) > budget) {
      ASSERT_LE(sets_at(count), 20 * budget) << round;
      Count fitting = count;
      while (sets_at(fitting) > budget) ++fitting;
      ASSERT_LT(source->dictionary().frequent_size(fitting), 2U) << round;
    }
    if (count > 1) {
      ASSERT_GT(sets_at(count - 1), budget) << round;
    }
  }
}

}  // namespace
}  // namespace tallyset
