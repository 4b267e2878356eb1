#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "support/oracle.hpp"
#include "tallyset/error.hpp"
#include "tallyset/mine.hpp"
#include "tallyset/threshold.hpp"

namespace tallyset {
namespace {

/// A set as its letters in order, which compare as label order does.
struct Listed {
  std::string letters;
  Count count = 0;
  std::optional<Interval> bounds;
  friend bool operator==(const Listed&, const Listed&) = default;
};

void PrintTo(const Listed& set, std::ostream* out) { *out << set.letters << ':' << set.count; }

std::string letters_of(const Source& source, ItemSpan items) {
  std::string letters;
  for (const Item item : items) letters += source.dictionary().label(item);
  return letters;
}

std::vector<Listed> best_first(std::vector<Listed> sets, std::size_t top = kUnlimited) {
  std::ranges::sort(sets, [](const Listed& left, const Listed& right) {
    return std::forward_as_tuple(right.count, left.letters.size(), left.letters) <
           std::forward_as_tuple(left.count, right.letters.size(), right.letters);
  });
  sets.resize(std::min(top, sets.size()));
  return sets;
}

std::vector<Listed> by_oracle(const Source& source, const MinePlan& plan) {
  std::vector<Listed> sets;
  for (const auto& [mask, found] : oracle::Truth(*source.data()).search(plan.search)) {
    std::string letters;
    for (Item item = 0; (mask >> item) != 0; ++item) {
      if (((mask >> item) & 1U) != 0) letters += source.dictionary().label(item);
    }
    std::ranges::sort(letters);
    sets.push_back({letters, found.count, found.bounds});
  }
  return best_first(sets, plan.top.value_or(kUnlimited));
}

std::vector<Listed> collected(const Source& source, const MinePlan& plan, Context& context) {
  const Itemsets sets = collect_sets(source, plan, context);
  std::vector<Listed> listed;
  for (std::size_t set = 0; set < sets.counts.size(); ++set) {
    listed.push_back({letters_of(source, sets.sets[set]), sets.counts[set]});
    if (plan.search.bounds) listed.back().bounds = sets.bounds[set];
  }
  return listed;
}

std::vector<Listed> mined(const Source& source, const MinePlan& plan, Context& context) {
  oracle::ListSink sink;
  mine(source, plan, sink, context);
  std::vector<Listed> listed;
  for (const oracle::ListSink::Entry& entry : sink.entries()) {
    std::vector<Item> items = entry.items;
    std::ranges::sort(items, {}, [&](Item item) { return source.dictionary().label(item); });
    listed.push_back({letters_of(source, items), entry.found.count});
    if (plan.search.bounds) listed.back().bounds = entry.found.bounds;
  }
  return listed;
}

MineOptions random_request(std::mt19937& random, const Dictionary& dictionary) {
  MineOptions options{.kind = static_cast<Kind>(random() % 5),
                      .threshold = {.min_count = 1 + random() % 4},
                      .min_size = random() % 4,
                      .sort = random() % 2 == 0,
                      .bounds = random() % 3 == 0};
  if (options.kind == Kind::kFree) options.border = static_cast<Border>(random() % 5);
  if (options.kind == Kind::kNdi || options.kind == Kind::kFree || options.bounds) {
    options.depth = random() % 4 == 0 ? kUnlimited : 1 + random() % 3;
  }
  if (random() % 3 == 0) options.max_size = *options.min_size + random() % 3;
  if (random() % 3 != 0) options.top = 1 + random() % 20;
  for (Item item = 0; item < dictionary.size(); ++item) {
    const std::size_t choice = random() % 16;
    if (choice < 2)
      (choice == 0 ? options.with : options.without).emplace_back(dictionary.label(item));
  }
  return options;
}

TEST(Select, EveryKindWithTopSortAndFiltersEqualsTheOracle) {
  std::mt19937 random(1);
  Context context({.threads = 2});
  for (int round = 0; round < 6000; ++round) {
    SCOPED_TRACE(round);
    const auto source = oracle::source_of(oracle::random_dataset(random));
    const MinePlan plan =
        plan_mining(*source, random_request(random, source->dictionary()), context);
    const std::vector<Listed> expected = by_oracle(*source, plan);

    const std::vector<Listed> listed = mined(*source, plan, context);
    ASSERT_EQ(plan.top || plan.sort ? listed : best_first(listed), expected);
    ASSERT_EQ(collected(*source, plan, context), listed);

    std::vector<Count> by_size;
    for (const Listed& set : expected) {
      by_size.resize(std::max(by_size.size(), set.letters.size() + 1));
      ++by_size[set.letters.size()];
    }
    const SetCounts counts = count_sets(*source, plan, context);
    ASSERT_EQ(counts.total, std::to_string(expected.size()));
    ASSERT_EQ(counts.by_size.size(), by_size.size());
    for (std::size_t size = 0; size < by_size.size(); ++size) {
      ASSERT_EQ(counts.by_size[size], std::to_string(by_size[size]));
    }
  }
}

/// Each of `items` baskets lacks another item, so all sets of one size tie.
std::string all_but_one(std::size_t items) {
  std::string words;
  for (std::size_t lacking = 0; lacking < items; ++lacking) {
    for (std::size_t item = 0; item < items; ++item) {
      if (item != lacking) words += static_cast<char>('A' + item);
    }
    if (lacking + 1 < items) words += ' ';
  }
  return words;
}

std::string dense_words(std::mt19937& random, std::size_t items, std::size_t baskets) {
  std::string words;
  for (std::size_t basket = 0; basket < baskets; ++basket) {
    words += basket == 0 ? "-" : " -";
    for (std::size_t item = 0; item < items; ++item) {
      if (random() % 100 < 60 + 2 * item) words += static_cast<char>('a' + item);
    }
  }
  return words;
}

TEST(Select, LargeResultsSortAndCutAsAPlainSortDoes) {
  std::mt19937 random(2);
  Context context({.threads = 3});
  for (const std::string& words : {dense_words(random, 18, 300), all_but_one(18)}) {
    const auto source = oracle::source_of(oracle::from_words(words));
    MinePlan plan{.search = {.kind = Kind::kClosed}};
    const std::vector<Listed> expected = best_first(mined(*source, plan, context));
    ASSERT_GT(expected.size(), 130'000U);
    plan.sort = true;
    ASSERT_TRUE(collected(*source, plan, context) == expected);
    for (const std::size_t top : {1, 300, 5000, 1'000'000}) {
      plan.top = top;
      const std::vector<Listed> listed = collected(*source, plan, context);
      ASSERT_EQ(listed.size(), std::min(top, expected.size()));
      ASSERT_TRUE(std::equal(listed.begin(), listed.end(), expected.begin())) << top;
    }
  }
}

// A set of up to 120 distinct items sorts as one number, of one word or two.
TEST(Select, SortingIsRightOnBothSidesOfEachWidthOfKey) {
  std::mt19937 random(4);
  Context context({.threads = 2});
  for (const std::size_t items : {54, 55, 64, 65, 117, 118, 121}) {
    std::vector<std::vector<std::string>> baskets(40);
    for (std::size_t item = 0; item < items; ++item) {
      const std::string label{static_cast<char>('a' + item / 26),
                              static_cast<char>('a' + item % 26)};
      // Counts of 1 to 12 take four bits of the key.
      for (std::size_t row = 0; row <= item % 12; ++row) {
        baskets[(3 * row + item + random() % 3) % baskets.size()].push_back(label);
      }
    }
    const auto source = oracle::source_of(make_dataset(baskets));
    MinePlan plan{.search = {.kind = Kind::kFrequent, .max_size = 3}};
    const std::vector<Listed> expected = best_first(mined(*source, plan, context));
    ASSERT_GT(expected.size(), 500U);
    plan.sort = true;
    EXPECT_TRUE(collected(*source, plan, context) == expected) << items;
    EXPECT_TRUE(mined(*source, plan, context) == expected) << items;
  }
}

TEST(Select, TopOfATrillionSetsTakesTheFirstOfTheTiedSize) {
  Context context;
  const auto source = oracle::source_of(oracle::from_words(all_but_one(40)));
  for (const Kind kind : {Kind::kFrequent, Kind::kClosed, Kind::kFree}) {
    const MinePlan plan{.search = {.kind = kind, .depth = 1, .min_size = 5}, .top = 3};
    EXPECT_EQ(collected(*source, plan, context),
              (std::vector<Listed>{{"ABCDE", 35}, {"ABCDF", 35}, {"ABCDG", 35}}));
  }
}

TEST(Select, ATieAtOneCountGoesToTheSmallerSets) {
  // No two of these baskets share an item, so each is a closed set of count 1.
  std::vector<std::vector<std::string>> baskets;
  for (int basket = 0; basket < 150'000; ++basket) {
    std::vector<std::string>& labels = baskets.emplace_back();
    for (int item = 0; item < (basket == 70'000 ? 2 : 3); ++item) {
      labels.push_back(std::to_string(3 * basket + item));
    }
  }
  baskets.insert(baskets.end(), 2, {"x", "y", "z", "zz"});
  Context context;
  const auto source = oracle::source_of(make_dataset(baskets));
  const MinePlan plan{.search = {.kind = Kind::kClosed}, .top = 3};
  EXPECT_EQ(collected(*source, plan, context),
            (std::vector<Listed>{{"xyzzz", 2}, {"210000210001", 1}, {"012", 1}}));
}

/// Two equal baskets of 30,000 items, whose pairs would take gigabytes, beside `others`.
std::shared_ptr<const Source> two_huge_baskets(std::vector<std::vector<std::string>> others) {
  std::vector<std::string> labels;
  for (int item = 0; item < 30'000; ++item) labels.push_back(std::to_string(item));
  others.insert(others.end(), 2, labels);
  return oracle::source_of(make_dataset(others));
}

TEST(Select, TheTopAmongThousandsOfTwinsTakesTheFirstLabels) {
  const auto source = two_huge_baskets({{"7", "20000"}, {"x"}});
  Context context({.memory_limit = std::size_t{512} << 20U});
  const Dictionary& labels = source->dictionary();
  MinePlan plan{.search = {.min_size = 2, .without = {labels.require("2")}}, .top = 4};
  EXPECT_EQ(collected(*source, plan, context),
            (std::vector<Listed>{{"720000", 3}, {"01", 2}, {"03", 2}, {"04", 2}}));
  plan.search.kind = Kind::kFrequent;
  plan.search.with = {labels.require("29999")};
  EXPECT_EQ(collected(*source, plan, context),
            (std::vector<Listed>{{"029999", 2}, {"129999", 2}, {"329999", 2}, {"429999", 2}}));
}

TEST(Select, TwoHugeBasketsAreOneClosedSet) {
  // Few other baskets make the root a matrix, and many make it lists.
  for (const int pairs : {20, 3000}) {
    std::vector<std::vector<std::string>> others;
    for (int pair = 0; pair < pairs; ++pair) {
      others.insert(others.end(), 2, {"a" + std::to_string(pair), "b" + std::to_string(pair)});
    }
    Context context;
    const auto source = two_huge_baskets(others);
    for (const Kind kind : {Kind::kClosed, Kind::kMaximal}) {
      const SetCounts counts = count_sets(*source, {.search = {.kind = kind}}, context);
      EXPECT_EQ(counts.total, std::to_string(pairs + 1));
      EXPECT_EQ(counts.by_size.at(30'000), "1");
    }
  }
}

TEST(Select, TheTopOfAWideTableIsTheHeadOfAListing) {
  std::mt19937 random(1);
  std::vector<std::vector<std::string>> rows(60);
  for (int column = 0; column < 1500; ++column) {
    std::vector<std::size_t> order(rows.size());
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t at = 0; at < rows.size(); ++at) {
      std::swap(order[at], order[at + random() % (rows.size() - at)]);
      rows[order[at]].push_back(std::to_string(column) + "=" + std::to_string(at % 4));
    }
  }
  const auto source = oracle::source_of(make_dataset(rows));
  Context context({.memory_limit = std::size_t{512} << 20U});
  const MinePlan listing{.search = {.min_count = 10, .min_size = 2}, .sort = true};
  std::vector<Listed> expected = collected(*source, listing, context);
  ASSERT_GT(expected.size(), 50U);
  expected.resize(50);
  EXPECT_EQ(collected(*source, {.search = {.min_size = 2}, .top = 50}, context), expected);
}

TEST(Select, ASizePastTheBoundNeedsNoSearch) {
  const auto source = oracle::source_of(oracle::from_words("abcde abc ab bc ac a b c"));
  Context context;
  const MinePlan plan{.search = {.min_size = 5}};
  const Itemsets sets = collect_sets(*source, plan, context);
  EXPECT_TRUE(sets.counts.empty() && sets.stats.levels.empty());
  EXPECT_NE(empty_result_hint(*source, plan).text().find("more than 4 items"), std::string::npos);
}

TEST(Select, CountsPastAnyMachineWordAreExact) {
  std::vector<std::string> labels;
  for (int item = 0; item < 200; ++item) labels.push_back(std::to_string(item));
  const auto source = oracle::source_of(make_dataset({labels, labels}));
  Context context;
  MinePlan plan{.search = {.kind = Kind::kFrequent}};
  const SetCounts counts = count_sets(*source, plan, context);
  EXPECT_EQ(counts.total, "1606938044258990275541962092341162602522202993782792835301375");
  EXPECT_EQ(counts.by_size.at(100), "90548514656103281165404177077484163874504589675413336841320");
  plan.search.min_size = 2;
  plan.search.max_size = 3;
  EXPECT_EQ(count_sets(*source, plan, context).total, "1333300");
}

TEST(Select, AResultPastTheMemoryLimitIsRefusedWithItsSize) {
  const std::string wide = " ABCDEFGHIJKLMNOPQRSTUVWXYZabcd";
  const auto source = oracle::source_of(oracle::from_words("xy xy xy" + wide + wide + wide));
  Context context({.memory_limit = std::size_t{512} << 20U});
  try {
    collect_sets(*source, {.search = {.kind = Kind::kFrequent, .min_count = 3}}, context);
    FAIL();
  } catch (const LimitError& error) {
    EXPECT_TRUE(std::string(error.what()).starts_with("the result has 1073741826 sets"));
  }
}

TEST(Threshold, TheSuggestionKeepsItsBudgetAndIsNotFarAboveNeed) {
  std::mt19937 random(3);
  Context context;
  for (int round = 0; round < 300; ++round) {
    const auto source = oracle::source_of(oracle::random_dataset(random, 9, 30));
    const oracle::Truth truth(*source->data());
    const auto sets_at = [&](Count min_count) {
      return truth.search({.kind = Kind::kFrequent, .min_count = min_count}).size();
    };
    const Count budget = 1 + random() % 200;
    const Count count = suggest_min_count(*source, budget, context);
    ASSERT_LE(sets_at(count), budget) << round;
    if (count > 1) {
      ASSERT_GT(sets_at(count - 1), budget) << round;
    }
  }
}

TEST(Threshold, AShareMeansTheSmallestCountThatReachesIt) {
  EXPECT_EQ(count_for_share(0.07, 100), 7U);
  EXPECT_EQ(count_for_share(parse_share("0.9%"), 1000), 9U);
  EXPECT_EQ(parse_share("1.1%"), 1.1e-2);
  EXPECT_EQ(parse_share("1.1e-3%"), 1.1e-5);
  EXPECT_EQ(count_for_share(1e-300, 10), 1U);
  EXPECT_EQ(count_for_share(0.5, 0), 1U);
  for (Count total = 1; total <= 300; ++total) {
    for (Count count = 1; count <= total; ++count) {
      const double share = static_cast<double>(count) / static_cast<double>(total);
      ASSERT_EQ(count_for_share(share, total), count);
      ASSERT_EQ(count_for_share(std::nextafter(share, 2.0), total), count + 1);
    }
  }
}

}  // namespace
}  // namespace tallyset
