#include "analyses/sizes/frequent_sets.hpp"

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "support/oracle.hpp"

namespace tallyset {
namespace {

std::vector<SearchOptions> every_kind(Count min_count) {
  std::vector<SearchOptions> all;
  for (const Kind kind : {Kind::kFrequent, Kind::kClosed, Kind::kMaximal, Kind::kNdi}) {
    all.push_back({.kind = kind, .min_count = min_count});
  }
  for (const std::size_t depth : {std::size_t{1}, std::size_t{2}, std::size_t{3}, kUnlimited}) {
    for (const Border border :
         {Border::kNone, Border::kFrequent, Border::kInfrequent, Border::kGenerators}) {
      all.push_back(
          {.kind = Kind::kFree, .min_count = min_count, .depth = depth, .border = border});
    }
  }
  return all;
}

TEST(FrequentSets, SettleTheNumberOfSetsOfEveryKind) {
  std::mt19937 random(4);
  Context context;
  for (int round = 0; round < 200; ++round) {
    const auto source = oracle::source_of(oracle::random_dataset(random, 8, 60));
    const oracle::Truth truth(*source->data());
    const Count min_count = 1 + random() % 8;
    const std::size_t frequent =
        truth.search({.kind = Kind::kFrequent, .min_count = min_count}).size();
    if (frequent > 0) {
      EXPECT_EQ(FrequentSets::find(*source, min_count, frequent - 1, context), nullptr);
    }
    const auto sets = FrequentSets::find(*source, min_count, frequent, context);
    ASSERT_NE(sets, nullptr);
    for (const SearchOptions& options : every_kind(min_count)) {
      const SetCounts counts = sets->count_sets(options);
      ASSERT_EQ(counts.total, std::to_string(truth.search(options).size())) << round;
      ASSERT_EQ(counts.by_size, count_sets(*source, {.search = options}, context).by_size) << round;
    }
  }
}

}  // namespace
}  // namespace tallyset
