#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "index/indexes.hpp"
#include "tallyset/query.hpp"
#include "tallyset/tables.hpp"

namespace tallyset::test {
namespace {

using Keys = std::vector<std::vector<std::string>>;

Answer ask(const Source& source, std::string_view formula) {
  Context context({.threads = 1});
  return estimate(source, {&formula, 1}, context)[0];
}

std::string joined(std::size_t first, std::size_t end, const std::string& op) {
  std::string text = std::to_string(first);
  for (std::size_t item = first + 1; item < end; ++item) text += op + std::to_string(item);
  return text;
}

/// Three baskets in four have 2 items of 30, and the others 15, drawn at random.
Dataset small_and_large_baskets() {
  std::mt19937 random(1);
  Keys baskets(8000);
  for (auto& basket : baskets) {
    std::size_t wanted = random() % 4 == 0 ? 15 : 2;
    for (std::size_t item = 0; item < 30; ++item) {
      if (random() % (30 - item) >= wanted) continue;
      basket.push_back(std::to_string(item));
      --wanted;
    }
  }
  return make_dataset(baskets);
}

TEST(Estimate, IsTheCountOfMostEntropy) {
  Context context({.threads = 1});
  const Dataset data = oracle::from_words("abcd abc abde ce bde abe ace ade bce bde");
  const auto index = index_of(data, {}, 3, context);
  const Answer triple = ask(*index, "a & b & c");
  EXPECT_EQ(triple.bounds, (Interval{1, 2}));
  EXPECT_NEAR(triple.estimate, 1.679036, 1e-3);
  // Independence gives 5 * 5 / 10, which is above what an infrequent pair can have.
  EXPECT_EQ(ask(*index, "c & d").estimate, 2);
  EXPECT_NEAR(ask(*index_of(data, {}, 6, context), "c & d").estimate, 2.5, 1e-3);
  EXPECT_EQ(ask(*index, "a & b").estimate, 4);
}

TEST(Estimate, AllowsForBasketSizeAtAnyWidth) {
  Context context({.threads = 1});
  const Dataset data = small_and_large_baskets();
  const auto source = oracle::source_of(data);
  const auto index = index_of(data, {}, 1000, context);
  // Independent items would give 245, 43 and 7 for the first three, a fraction of the truth.
  for (const std::string& formula :
       {joined(0, 2, "&"), joined(0, 3, "&"), joined(0, 4, "&"), joined(0, 14, "|"),
        "0 & 1 & (" + joined(2, 20, "|") + ")",
        "0 & 1 & (" + joined(2, 12, "|") + ") | 0 & 1 & (" + joined(12, 20, "|") + ")"}) {
    const Answer answer = ask(*index, formula);
    ASSERT_FALSE(answer.bounds.exact()) << formula;
    const auto truth = static_cast<double>(query(*source, formula, context).lower);
    EXPECT_NEAR(answer.estimate / truth, 1, 0.2) << formula;
  }
}

TEST(Estimate, FillsTheOpenCellsOfATable) {
  Context context({.threads = 1});
  const Dataset data = small_and_large_baskets();
  const auto index = index_of(data, {}, 400, context);
  for (const std::size_t size : {3, 6, 12}) {
    std::vector<std::string> labels;
    for (std::size_t item = 0; item < size; ++item) labels.push_back(std::to_string(item));
    const ContingencyTable table = contingency_table(*index, labels, context);
    ASSERT_EQ(table.estimates.size(), table.cells.size());
    double with_first = 0;
    for (std::size_t cell = 0; cell < table.cells.size(); ++cell) {
      EXPECT_GE(table.estimates[cell], table.cells[cell].lower);
      EXPECT_LE(table.estimates[cell], table.cells[cell].upper);
      if (cell % 2 == 0) with_first += table.estimates[cell];
    }
    EXPECT_NEAR(std::reduce(table.estimates.begin(), table.estimates.end()), 8000, 8);
    EXPECT_NEAR(with_first, ask(*index, "0").estimate, 8);
    if (size <= 10) {
      EXPECT_NEAR(table.estimates[1], ask(*index, "!" + joined(0, size, "&")).estimate, 1e-3);
    }
    EXPECT_TRUE(contingency_table(*oracle::source_of(data), labels, context).estimates.empty());
  }
}

TEST(Intervals, AreNeverBeatenByALiteralOfTheFormula) {
  Context context({.threads = 1});
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    Keys baskets(80, {"every"});
    constexpr std::size_t kItems = 13;
    for (std::size_t item = 0; item < kItems; ++item) {
      const std::size_t percent = 15 + random() % 70;
      for (auto& basket : baskets) {
        if (random() % 100 < percent) basket.push_back(std::to_string(item));
      }
    }
    const auto index = index_of(make_dataset(baskets), {}, 15 + random() % 30, context);
    for (std::size_t end = 2; end <= kItems; ++end) {
      std::string rest = "1";
      for (std::size_t item = 2; item < end; ++item) {
        rest = "(" + rest + "&|^"[random() % 3] + (random() % 3 == 0 ? "!" : "") +
               std::to_string(item) + ")";
      }
      const std::string literal = random() % 2 == 0 ? "0" : "!0";
      const Count count = query(*index, literal, context).lower;
      EXPECT_GE(query(*index, literal + "|" + rest, context).lower, count) << rest;
      EXPECT_LE(query(*index, rest + "&" + literal, context).upper, count) << rest;
    }
  }
}

TEST(Intervals, UseWhatIsTrueByConstruction) {
  Context context({.threads = 1});
  const Dataset plain = oracle::from_words("ax ax ax ay by by bxc bxc y y");
  const auto item = [&](const char* key) { return plain.dictionary().require(key); };
  std::vector<ItemFacts> facts(plain.dictionary().size());
  facts[item("a")].column = facts[item("b")].column = 1;
  facts[item("x")].tag = true;
  facts[item("c")].own_tags = {item("x")};
  const auto index =
      index_of({plain.dictionary().with_facts(facts), plain.baskets()}, {}, 4, context);
  EXPECT_EQ(query(*index_of(plain, {}, 4, context), "a & b", context), (Interval{0, 3}));
  EXPECT_EQ(query(*index, "a & b", context), (Interval{0, 0}));
  EXPECT_EQ(query(*index, "a | b", context), (Interval{8, 8}));
  EXPECT_EQ(query(*index, "c & x", context), (Interval{2, 2}));
}

}  // namespace
}  // namespace tallyset::test
