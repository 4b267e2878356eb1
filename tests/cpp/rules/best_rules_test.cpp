// The search by head and the covering, against the whole list that the lattice gives.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "rules/rule_oracle.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"

namespace tallyset::oracle {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// Each item is a noisy "and" or "or" of two earlier ones, or else unrelated to them. Labels are
/// "a0", "b1", "a2" and so on.
Dataset related_items(std::mt19937& random, std::size_t items, bool weighted = false) {
  const std::size_t size = 60 + random() % 240;
  std::vector<Mask> masks(size);
  Rows rows(size);
  for (std::size_t item = 0; item < items; ++item) {
    const Mask causes = (Mask{1} << random() % (item + 1)) | (Mask{1} << random() % (item + 1));
    const bool needs_both = random() % 2 == 0;
    const std::size_t noise = item < 3 ? 100 : random() % 4 * 15;
    const std::size_t percent = 3 + random() % 60;
    for (std::size_t row = 0; row < size; ++row) {
      const bool caused = needs_both ? (masks[row] & causes) == causes : (masks[row] & causes) != 0;
      if (!(random() % 100 < noise ? random() % 100 < percent : caused)) continue;
      masks[row] |= Mask{1} << item;
      rows[row].push_back((item % 2 == 0 ? "a" : "b") + std::to_string(item));
    }
  }
  std::vector<Count> weights(weighted ? size : 0);
  for (Count& weight : weights) weight = random() % 4;
  return make_dataset(rows, weights);
}

RuleOptions one_head_options(std::mt19937& random, const Dictionary& dictionary, Prune prune) {
  RuleOptions options = random_options(random, dictionary, prune);
  options.max_then = 1;
  options.then_items.resize(std::min<std::size_t>(options.then_items.size(), 1));
  options.min_confidence = static_cast<double>(random() % 3) * 0.4;
  options.negative = random() % 4 == 0;
  if (options.negative) options.max_negated = 1 + random() % 2;
  return options;
}

std::vector<Rule> first_of_each_head(std::vector<Rule> rules, std::size_t top) {
  std::map<Side, std::size_t> seen;
  std::erase_if(rules, [&](const Rule& rule) { return ++seen[rule.head] > top; });
  return rules;
}

Mask starting_with(const Dictionary& dictionary, char letter) {
  Mask mask = 0;
  for (Item item = 0; item < dictionary.size(); ++item) {
    if (dictionary.label(item).starts_with(letter)) mask |= Mask{1} << item;
  }
  return mask;
}

constexpr std::array kBoundedMeasures{Measure::kChi2, Measure::kFisherP, Measure::kLeverage};

class ByHead : public testing::TestWithParam<Prune> {};

INSTANTIATE_TEST_SUITE_P(Rules, ByHead,
                         testing::Values(Prune::kRedundant, Prune::kInsignificant, Prune::kCovered,
                                         Prune::kNone));

TEST_P(ByHead, TopIsTheHeadOfTheWholeList) {
  std::array<std::size_t, kBoundedMeasures.size()> cut{};
  for (unsigned seed = 0; seed < 360; ++seed) {
    std::mt19937 random(seed);
    // Small random data is full of ties.
    const Dataset data =
        seed % 4 == 0 ? random_dataset(random, 7, 20) : related_items(random, 7, seed % 4 == 1);
    const auto source = source_of(data);
    RuleOptions options = one_head_options(random, data.dictionary(), GetParam());
    if (seed % 5 == 0) options.chance.reset();
    options.by = kBoundedMeasures.at(seed % 3);
    std::vector<Rule> expected = listed_rules(*source, options);
    options.top = 1 + random() % (expected.size() + 1) / (1 + random() % 8);
    cut.at(seed % 3) += expected.size() > options.top ? 1 : 0;
    expected.resize(std::min(expected.size(), *options.top));
    ASSERT_EQ(listed_rules(*source, options, seed % 7 == 0 ? 3 : 1), expected) << "seed " << seed;
  }
  for (const std::size_t cases : cut) EXPECT_GT(cases, 30U);
}

TEST_P(ByHead, PatternsFilterTheWholeListAndTopIsForEachHead) {
  std::size_t seen = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const Dataset data = related_items(random, 7);
    const auto source = source_of(data);
    RuleOptions options = one_head_options(random, data.dictionary(), GetParam());
    if (seed % 5 == 0 && !options.negative) options.max_then = 2;
    if (seed % 4 != 0) options.by = seed % 4 == 1 ? Measure::kCount : kBoundedMeasures.at(seed % 3);
    std::vector<Rule> expected = listed_rules(*source, options);
    const Mask heads = starting_with(data.dictionary(), 'a');
    // Covering depends on the other bodies of a head, so it takes them all.
    const bool limits_bodies = GetParam() != Prune::kCovered && seed % 3 == 0;
    options.then_any = {"a*"};
    if (limits_bodies) options.if_any = {"*b*"};
    std::erase_if(expected, [&](const Rule& rule) {
      return (rule.head.items() & ~heads) != 0 ||
             (limits_bodies && (rule.body.items() & heads) != 0);
    });
    ASSERT_EQ(listed_rules(*source, options), expected) << "seed " << seed;
    if (!options.by) continue;
    options.top = 1 + random() % 3;
    expected = first_of_each_head(expected, *options.top);
    ASSERT_EQ(listed_rules(*source, options, 2), expected) << "seed " << seed;
    seen += expected.size();
    if (options.negative || GetParam() == Prune::kCovered) continue;
    Context context({.threads = 1});
    const auto index = build_index(*source, {.threshold = options.threshold}, context);
    ASSERT_EQ(listed_rules(*index, options), expected) << "seed " << seed;
  }
  EXPECT_GT(seen, 100U);
}

bool meets(Mask basket, Side side) {
  return (side.present & ~basket) == 0 && (side.absent & basket) == 0;
}

/// Fisher's p for a rule among `baskets`, and its count there.
std::pair<double, Count> fisher_among(const std::vector<Mask>& baskets, const Rule& rule) {
  const auto count = [&](Side side) -> Count {
    return std::ranges::count_if(baskets, [&](Mask basket) { return meets(basket, side); });
  };
  const Count body = count(rule.body);
  const Count head = count(rule.head);
  const Count both = count(rule.body + rule.head);
  double ways = 0;
  for (Count hits = both; hits <= body; ++hits) {
    ways += choose(head, hits) * choose(baskets.size() - head, body - hits);
  }
  return {ways / choose(baskets.size(), body), both};
}

TEST(CoveredRules, EqualAPlainCovering) {
  std::size_t kept = 0;
  std::size_t dropped = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    std::mt19937 random(seed);
    const Dataset data = related_items(random, 6);
    const auto source = source_of(data);
    RuleOptions options = one_head_options(random, data.dictionary(), Prune::kInsignificant);
    options.max_then += seed % 4 == 0 ? 1 : 0;
    options.by = seed % 3 == 0 ? Measure::kConfidence : Measure::kChi2;
    const RuleTruth truth(data, options);
    std::vector<Mask> all;
    for (std::size_t row = 0; row < data.row_count(); ++row)
      all.push_back(mask_of(data.baskets()[row]));
    std::map<Side, std::vector<Mask>> uncovered;
    std::vector<Rule> expected;
    Buffer<Count> new_counts;
    for (const Rule& rule : listed_rules(*source, options)) {
      std::vector<Mask>& left = uncovered.try_emplace(rule.head, all).first->second;
      const auto [p, count] = fisher_among(left, rule);
      if (count == 0 || p > truth.level(size_of((rule.body + rule.head).items()))) {
        ++dropped;
        continue;
      }
      expected.push_back(rule);
      new_counts.push_back(count);
      std::erase_if(left, [&](Mask basket) { return meets(basket, rule.body); });
    }
    options.prune = Prune::kCovered;
    ASSERT_EQ(listed_rules(*source, options, 1 + seed % 2), expected) << "seed " << seed;
    ASSERT_EQ(listed_frame(*source, options).get<Buffer<Count>>("new_count"), new_counts);
    kept += expected.size();
  }
  EXPECT_GT(kept, 300U);
  EXPECT_GT(dropped, 300U);
}

TEST(CoveredRules, NeedTheBaskets) {
  Context context;
  const auto index =
      build_index(*source_of(from_words("ab ab c")), {.threshold = {.min_count = 1}}, context);
  EXPECT_THROW(listed_rules(*index, {.prune = Prune::kCovered}), UsageError);
}

TEST(ChosenThreshold, GivesAPrefixWithTopAndTheSameRulesOnAnyThreads) {
  std::size_t seen = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const Dataset data = related_items(random, 12);
    const auto source = source_of(data);
    RuleOptions options{.negative = seed % 4 == 0};
    const std::string label(data.dictionary().label(random() % data.dictionary().size()));
    if (seed % 3 != 0) (seed % 3 == 1 ? options.then_items : options.with).push_back(label);
    std::vector<Rule> expected = listed_rules(*source, options);
    EXPECT_EQ(listed_rules(*source, options, 3), expected) << "seed " << seed;
    options.top = 2;
    expected.resize(std::min<std::size_t>(expected.size(), 2));
    EXPECT_EQ(listed_rules(*source, options), expected) << "seed " << seed;
    seen += expected.size();
  }
  EXPECT_GT(seen, 60U);
}

TEST(RulesTrueByConstruction, AreNeverListed) {
  // x and y are the two values of one column, and t is the tag that a brings along.
  std::string words = "x";
  for (int copy = 0; copy < 30; ++copy) words += " atx atx btx by cy cty";
  const Dataset plain = from_words(words);
  const auto item = [&](const char* label) { return plain.dictionary().require(label); };
  std::vector<ItemFacts> facts(plain.dictionary().size());
  facts[item("x")].column = facts[item("y")].column = 1;
  facts[item("t")].tag = true;
  facts[item("a")].own_tags = {item("t")};
  const auto source = source_of(Dataset(plain.dictionary().with_facts(facts), plain.baskets()));
  const auto is_tied = [&](const Rule& rule) {
    const auto ties = [&](const char* first, const char* second) {
      const Mask pair = (Mask{1} << item(first)) | (Mask{1} << item(second));
      return ((rule.body.items() & pair) != 0 && (rule.head.items() & pair) != 0) ||
             (rule.body.present & pair) == pair;
    };
    return ties("x", "y") || ties("a", "t");
  };
  RuleOptions options{
      .threshold = {.min_count = 1}, .negative = true, .prune = Prune::kNone, .by = Measure::kChi2};
  std::vector<Rule> expected = listed_rules(*source_of(plain), options);
  EXPECT_GT(std::erase_if(expected, is_tied), 10U);
  EXPECT_EQ(listed_rules(*source, options), expected);
  options.top = expected.size();
  EXPECT_EQ(listed_rules(*source, options), expected);
}

}  // namespace
}  // namespace tallyset::oracle
