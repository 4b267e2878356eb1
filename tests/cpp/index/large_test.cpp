// Indexes with enough items and sets to be built and derived in rounds, pieces and buckets.

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "index/indexes.hpp"
#include "support/oracle.hpp"

namespace tallyset::test {
namespace {

/// The first items are in nearly every basket, the later ones ever rarer, and every fifth one
/// follows the one before.
Dataset graded_dataset(std::size_t items, std::size_t rows, std::size_t fall,
                       std::mt19937& random) {
  std::vector<std::vector<std::string>> baskets(rows);
  for (std::vector<std::string>& basket : baskets) {
    bool held = false;
    for (std::size_t item = 0; item < items; ++item) {
      held = (item % 5 == 4 && held) || random() % (100 + fall * item * item) < 100;
      if (held) basket.push_back(std::to_string(item));
    }
  }
  return make_dataset(baskets);
}

std::vector<MineOptions> some_representations() {
  return {{.kind = Kind::kNdi},
          {.kind = Kind::kNdi, .depth = 2},
          {.kind = Kind::kFree, .depth = 3, .border = Border::kGenerators},
          {.kind = Kind::kFree, .border = Border::kFrequent},
          {.kind = Kind::kClosed},
          {.kind = Kind::kFrequent}};
}

TEST(LargeIndex, RegeneratesSetsOfSixteenItems) {
  Context context({.threads = 3});
  for (unsigned seed = 0; seed < 6; ++seed) {
    std::mt19937 random(seed);
    const Dataset plain = graded_dataset(16, 20 + 30 * seed, 2, random);
    // Heavy counts do not share a word with their items.
    const Dataset data = seed % 3 == 2 ? oracle::with_random_weights(plain, 40, random) : plain;
    const oracle::Truth truth(data);
    const Count min_count = 1 + data.basket_count() / 30;
    std::vector<std::shared_ptr<const Index>> indexes;
    for (const MineOptions& options : some_representations()) {
      indexes.push_back(index_of(data, options, min_count, context));
    }
    for (const Kind kind : {Kind::kFrequent, Kind::kClosed, Kind::kMaximal}) {
      SearchOptions options{.kind = kind, .min_count = min_count + seed % 2};
      if (seed == 3) options.without = {1, 13};
      if (seed == 4 && kind != Kind::kMaximal) options.max_size = 5;
      const oracle::Sets expected = truth.search(options);
      ASSERT_FALSE(expected.empty());
      for (const auto& index : indexes) {
        oracle::ListSink sink;
        index->search(options, sink, context);
        EXPECT_TRUE(sink.sets() == expected)
            << "seed " << seed << ", " << kind_name(kind) << " from " << describe(index->info());
      }
    }
  }
}

using Listing = std::vector<std::pair<std::uint64_t, Count>>;

/// For at most 64 items. The sets come in the search's order.
Listing listing_of(const Source& source, const SearchOptions& options, Context& context) {
  oracle::ListSink sink;
  source.search(options, sink, context);
  Listing sets;
  for (const auto& [items, found] : sink.entries()) {
    std::uint64_t set = 0;
    for (const Item item : items) set += std::uint64_t{1} << item;
    sets.emplace_back(set, found.count);
  }
  return sets;
}

Listing sorted(Listing sets) {
  std::ranges::sort(sets);
  return sets;
}

TEST(LargeIndex, AgreesWithItsDataOnAnyNumberOfThreads) {
  Context one({.threads = 1});
  Context three({.threads = 3});
  std::mt19937 random(1);
  const Dataset data = graded_dataset(60, 1200, 1, random);
  constexpr Count kMinCount = 24;
  std::vector<std::pair<SearchOptions, Listing>> searches;
  for (const Kind kind : {Kind::kFrequent, Kind::kClosed, Kind::kFree}) {
    const SearchOptions options{.kind = kind, .min_count = kMinCount, .depth = 1};
    searches.emplace_back(options, sorted(listing_of(*oracle::source_of(data), options, one)));
    ASSERT_GT(searches.back().second.size(), 50'000U);
  }
  for (const MineOptions& representation : some_representations()) {
    const auto index = index_of(data, representation, kMinCount, three);
    SCOPED_TRACE(describe(index->info()));
    EXPECT_TRUE(index->bytes() == index_of(data, representation, kMinCount, one)->bytes());
    for (const auto& [options, expected] : searches) {
      const Listing found = listing_of(*index, options, three);
      EXPECT_TRUE(sorted(found) == expected) << kind_name(options.kind);
      if (options.kind == Kind::kFrequent) {
        EXPECT_TRUE(found == listing_of(*index, options, one));
      }
    }
  }
}

TEST(LargeIndex, FitsABudgetWithoutCountingThePairsOfHugeBaskets) {
  Context context({.threads = 1, .memory_limit = std::size_t{300} << 20U});
  std::vector<std::string> huge;
  huge.reserve(30'000);
  for (int item = 0; item < 30'000; ++item) huge.push_back(std::to_string(item));
  const std::vector<std::vector<std::string>> baskets{huge, huge, {"1", "2"}};
  const auto source = oracle::source_of(make_dataset(baskets));
  for (const MineOptions& options :
       {MineOptions{}, MineOptions{.kind = Kind::kFree, .border = Border::kGenerators},
        MineOptions{.kind = Kind::kFree, .border = Border::kInfrequent}}) {
    EXPECT_EQ(build_index_within(*source, options, 1'000'000, context)->info().min_count, 3U);
  }
}

// The twins have 450 million frequent pairs, and the stairs 2^40 frequent sets.
TEST(LargeIndex, ListsItsClosedSetsWithoutDerivingTheOthers) {
  Context context({.threads = 2, .memory_limit = std::size_t{300} << 20U});
  std::vector<std::vector<std::string>> twins(2);
  for (int item = 0; item < 30'000; ++item) twins[0].push_back(std::to_string(item));
  twins[1] = twins[0];
  twins.push_back({"other"});
  std::vector<std::vector<std::string>> stairs;
  for (std::ptrdiff_t step = 1; step <= 40; ++step) {
    stairs.emplace_back(twins[0].begin(), twins[0].begin() + step);
    stairs.insert(stairs.end(), 2 * step, {stairs.back().back()});
  }
  for (const auto& [baskets, sets] : {std::pair(twins, 2U), std::pair(stairs, 79U)}) {
    const auto index = index_of(make_dataset(baskets), {.kind = Kind::kClosed}, 1, context);
    oracle::ListSink sink;
    index->search({.kind = Kind::kClosed}, sink, context);
    EXPECT_EQ(sink.entries().size(), sets);
    const std::size_t budget = index->bytes().size() * 3 / 4;
    const auto source = oracle::source_of(make_dataset(baskets));
    EXPECT_GT(
        build_index_within(*source, {.kind = Kind::kClosed}, budget, context)->info().min_count,
        1U);
  }
}

}  // namespace
}  // namespace tallyset::test
