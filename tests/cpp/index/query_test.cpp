#include "tallyset/query.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include "index/indexes.hpp"
#include "support/oracle.hpp"
#include "tallyset/error.hpp"

namespace tallyset::test {
namespace {

/// A formula's text, and its value on each basket as worked out while the text was made.
struct Sample {
  std::string text;
  std::vector<bool> values;

  [[nodiscard]] Count count() const { return std::ranges::count(values, true); }
};

/// Uses each of `items` once.
Sample random_formula(const Dataset& data, ItemSpan items, std::string_view operators,
                      unsigned negated_percent, std::mt19937& random) {
  Sample sample;
  if (items.size() == 1) {
    sample.text = data.dictionary().label(items[0]);
    for (std::size_t row = 0; row < data.basket_count(); ++row) {
      sample.values.push_back(std::ranges::count(data.baskets()[row], items[0]) != 0);
    }
  } else {
    const std::size_t cut = 1 + random() % (items.size() - 1);
    sample = random_formula(data, items.first(cut), operators, negated_percent, random);
    const Sample right =
        random_formula(data, items.subspan(cut), operators, negated_percent, random);
    const char op = operators[random() % operators.size()];
    sample.text.insert(0, 1, '(').append(1, op).append(right.text).append(1, ')');
    for (std::size_t row = 0; row < data.basket_count(); ++row) {
      const int sum = (sample.values[row] ? 1 : 0) + (right.values[row] ? 1 : 0);
      sample.values[row] = op == '&' ? sum == 2 : op == '^' ? sum == 1 : sum > 0;
    }
  }
  if (random() % 100 < negated_percent && (operators != "&" || items.size() == 1)) {
    sample.text.insert(0, 1, '!');
    sample.values.flip();
  }
  return sample;
}

/// Some of a basket's items, so that they are often frequent together, or else any.
std::vector<Item> random_items(const Dataset& data, std::mt19937& random) {
  const ItemSpan basket = data.baskets()[random() % data.basket_count()];
  std::vector<Item> items(basket.begin(), basket.end());
  if (items.empty() || random() % 3 == 0) {
    items.resize(data.dictionary().size());
    std::iota(items.begin(), items.end(), 0);
  }
  std::ranges::shuffle(items, random);
  if (random() % 3 != 0) items.resize(1 + random() % items.size());
  if (random() % 4 == 0) items.push_back(items[0]);
  return items;
}

struct Question {
  Sample formula;
  /// The support of its items together, and their number with repeats.
  Count together;
  std::size_t size;
  bool is_plain_conjunction;
};

Question random_question(const Dataset& data, std::mt19937& random) {
  const std::vector<Item> items = random_items(data, random);
  const std::string_view operators = std::array{"&", "|", "&|^", "&|"}[random() % 4];
  const unsigned negated_percent = random() % 2 * 30;
  return {random_formula(data, items, operators, negated_percent, random),
          random_formula(data, items, "&", 0, random).count(), items.size(),
          operators == "&" && negated_percent == 0};
}

Dataset dense_dataset(std::size_t items, std::size_t rows, std::mt19937& random) {
  std::vector<std::vector<std::string>> baskets(rows);
  for (std::size_t item = 0; item < items; ++item) {
    const std::size_t percent = 70 + random() % 30;
    for (auto& basket : baskets) {
      if (random() % 100 < percent) basket.push_back(std::to_string(item));
    }
  }
  return make_dataset(baskets);
}

void check_on_every_index(const Dataset& data, Count min_count, std::mt19937& random) {
  Context context({.threads = 1});
  std::vector<Question> questions(25);
  std::vector<std::string_view> texts;
  for (Question& question : questions) {
    question = random_question(data, random);
    texts.push_back(question.formula.text);
  }
  for (MineOptions options : representations()) {
    if (random() % 5 == 0) options.max_size = 1 + random() % 4;
    const auto index = index_of(data, options, min_count, context);
    const auto attached = attach_data(index, std::make_shared<Dataset>(data), context);
    const std::vector<Interval> answers = query(*index, texts, context);
    for (std::size_t at = 0; at < questions.size(); ++at) {
      const Question& question = questions[at];
      SCOPED_TRACE(describe(index->info()) + ": " + question.formula.text);
      const Count count = question.formula.count();
      const bool in_reach = question.size <= index->stored_max_size();
      ASSERT_LE(answers[at].lower, count);
      ASSERT_GE(answers[at].upper, count);
      ASSERT_TRUE(answers[at].exact() || !in_reach || question.together < min_count);
      ASSERT_TRUE(answers[at].exact() || !in_reach || !question.is_plain_conjunction ||
                  answers[at].upper < min_count);
      ASSERT_EQ(query(*attached, texts[at], context), (Interval{count, count}));
      if (question.size > 10) {
        ASSERT_EQ(query(*index, texts[at], context), answers[at]);
      }
    }
  }
}

TEST(Query, HoldsTheTruthAndIsExactWherePromised) {
  for (unsigned seed = 0; seed < 80 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Dataset data = oracle::random_dataset(random, 8, 60);
    if (data.dictionary().size() == 0) continue;
    check_on_every_index(data, 1 + random() % (2 + data.basket_count() / 4), random);
  }
}

TEST(Query, DoesSoForWideFormulas) {
  for (unsigned seed = 0; seed < 10 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    check_on_every_index(dense_dataset(13, 20 + 5 * seed, random), 1 + seed % 5, random);
  }
}

TEST(Query, DerivesFormulasOfAHundredItems) {
  std::mt19937 random(1);
  Context context({.threads = 1});
  std::vector<std::vector<std::string>> baskets(9);
  for (std::size_t item = 0; item < 100; ++item) {
    for (std::size_t row = 0; row < baskets.size(); ++row) {
      if (row < 2 || random() % 8 != 0) baskets[row].push_back(std::to_string(item));
    }
  }
  const Dataset data = make_dataset(baskets);
  std::vector<Item> items(100);
  std::iota(items.begin(), items.end(), 0);
  for (const Kind kind : {Kind::kNdi, Kind::kClosed}) {
    const auto index = index_of(data, {.kind = kind}, 2, context);
    for (const char* operators : {"&", "|", "^"}) {
      for (const unsigned negated_percent : {0U, 5U}) {
        const Sample sample = random_formula(data, items, operators, negated_percent, random);
        EXPECT_EQ(query(*index, sample.text, context), (Interval{sample.count(), sample.count()}));
      }
    }
  }
}

TEST(Query, CountsARowAsOftenAsItsWeightSays) {
  std::mt19937 random(1);
  Context context({.threads = 1});
  for (const Count scale : {Count{1}, Count{1} << 33U}) {
    const Dataset rows = dense_dataset(6, 150, random);
    std::vector<std::vector<std::string>> labels(rows.row_count());
    std::vector<Count> weights;
    for (std::size_t row = 0; row < rows.row_count(); ++row) {
      for (const Item item : rows.baskets()[row]) {
        labels[row].emplace_back(rows.dictionary().label(item));
      }
      weights.push_back(random() % 4 * scale);
    }
    const auto data = std::make_shared<Dataset>(make_dataset(labels, weights));
    const auto index = index_of(*data, {}, 1, context);
    for (int round = 0; round < 50; ++round) {
      const Sample sample = random_formula(rows, random_items(rows, random), "&|^", 30, random);
      Count count = 0;
      Buffer<std::uint64_t> matches;
      for (std::size_t row = 0; row < weights.size(); ++row) {
        count += sample.values[row] ? weights[row] : 0;
        if (sample.values[row] && weights[row] != 0) matches.push_back(row);
      }
      EXPECT_EQ(query(*make_source(data), sample.text, context), (Interval{count, count}));
      EXPECT_EQ(query(*index, sample.text, context), (Interval{count, count}));
      EXPECT_EQ(matching_baskets(*index->with_data(data, context), sample.text, context), matches);
    }
  }
}

TEST(Query, FindsTheBasketsOnEveryInstructionSet) {
  std::mt19937 random(1);
  for (const std::size_t rows : {1, 64, 200, 33'000}) {
    std::vector<std::vector<std::string>> baskets(rows, {"every"});
    for (const std::size_t one_in : {2, 3, 9, 500, 4000}) {
      for (auto& basket : baskets) {
        if (random() % one_in == 0) basket.push_back(std::to_string(one_in));
      }
    }
    const Dataset data = make_dataset(baskets);
    const auto source = oracle::source_of(data);
    for (int round = 0; round < 12; ++round) {
      const Sample sample = random_formula(data, random_items(data, random), "&|^", 30, random);
      Buffer<std::uint64_t> expected;
      for (std::size_t row = 0; row < rows; ++row) {
        if (sample.values[row]) expected.push_back(row);
      }
      for (const Isa isa : supported_isas()) {
        Context context({.threads = 1, .isa = isa});
        EXPECT_EQ(query(*source, sample.text, context), (Interval{sample.count(), sample.count()}));
        EXPECT_EQ(matching_baskets(*source, sample.text, context), expected) << sample.text;
      }
    }
  }
}

}  // namespace
}  // namespace tallyset::test
