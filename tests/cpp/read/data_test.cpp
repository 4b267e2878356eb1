#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <random>

#include "read/baskets.hpp"
#include "tallyset/error.hpp"
#include "tallyset/read.hpp"

namespace tallyset {
namespace {

using Texts = std::vector<std::string>;

std::uint64_t fingerprint_of(const std::vector<Texts>& baskets) {
  Context context;
  const Dataset data = make_dataset(baskets);
  return fingerprint(data.dictionary(), data.baskets(), context);
}

TEST(LabelSet, AgreesWithAMap) {
  std::mt19937 random(1);
  LabelSet set;
  std::map<std::string, Code> codes;
  for (int round = 0; round < 20'000; ++round) {
    std::string label(random() % 40, 'x');
    if (!label.empty()) label[random() % label.size()] = static_cast<char>(random() % 3);
    ASSERT_EQ(set.find(label).has_value(), codes.contains(label));
    ASSERT_EQ(set.add(label), codes.emplace(label, codes.size()).first->second);
  }
}

TEST(LabelSet, AddsManyAtOnceAsOneByOne) {
  std::mt19937 random(2);
  Texts texts(50'000);
  for (std::string& text : texts) {
    if (random() % 9 != 0)
      text = std::string(random() % 2 * 9, 'x') + std::to_string(random() % 9000);
  }
  const std::vector<std::string_view> labels(texts.begin(), texts.end());
  std::vector<Code> codes(labels.size());
  LabelSet().add_all(labels, codes);
  LabelSet single;
  for (std::size_t i = 0; i < labels.size(); ++i) ASSERT_EQ(codes[i], single.add_text(labels[i]));
}

TEST(LabelSet, KeepsTypes) {
  LabelSet set;
  EXPECT_EQ(set.add_real(17850.0), set.add_integer(17850));
  EXPECT_EQ(set.labels().type(0), LabelType::kInteger);
  EXPECT_EQ(set.add_text(" 17850\u00A0"), 0);
  EXPECT_EQ(set.labels().type(0), LabelType::kText);
  EXPECT_EQ(set.labels()[set.add_real(0.1)], "0.1");
  EXPECT_EQ(set.add_real(std::nan("")), kNoValue);
  EXPECT_EQ(set.add_text(" "), kNoValue);
}

TEST(Dictionary, RanksIntegersByValueAndThenTextByBytes) {
  for (const Texts& sorted : {Texts{"-10", "-9", "0", "9", "10", "-", "1a", "Z", "a", "é"},
                              Texts{"-07", "007", "7", "10", "100000000000000000000", "a"}}) {
    const Dictionary dictionary = make_dataset({sorted}).dictionary();
    const std::vector<std::uint32_t> ranks = dictionary.label_ranks(sorted.size());
    for (Item item = 0; item < sorted.size(); ++item)
      EXPECT_EQ(sorted[ranks[item]], dictionary.label(item));
  }
}

TEST(Dictionary, SuggestsTheNearestLabels) {
  const Dictionary dictionary = make_dataset({{"whole milk", "yogurt", "tea"}}).dictionary();
  const auto message = [&](std::string_view label) {
    try {
      return std::string(dictionary.label(dictionary.require(label)));
    } catch (const UsageError& error) {
      return std::string(error.what());
    }
  };
  EXPECT_EQ(message("tea"), "tea");
  EXPECT_EQ(message("Yougrt"), R"(unknown item "Yougrt"; did you mean "yogurt"?)");
  EXPECT_EQ(message("milk"), R"(unknown item "milk"; did you mean "whole milk"?)");
  EXPECT_EQ(message("\x1b[2J"), R"(unknown item "\x1b[2J"; no label is close to it)");
}

TEST(Fingerprint, IgnoresOrderAndAddsOverPartitions) {
  const std::uint64_t whole = fingerprint_of({{"a", "b"}, {"c"}, {}});
  EXPECT_EQ(fingerprint_of({{}, {"c"}, {"b", "a", "b"}}), whole);
  EXPECT_EQ(fingerprint_of({{"c"}}) + fingerprint_of({{"a", "b"}, {}}), whole);
  EXPECT_NE(fingerprint_of({{"a"}, {"b", "c"}, {}}), whole);
  EXPECT_NE(fingerprint_of({{"a", "b"}, {"c"}}), whole);
}

TEST(LabelTypes, AreIntegersOnlyIfAllOfAFileAre) {
  Context context;
  const auto type_in = [&](std::string_view text) {
    const Dictionary dictionary = read_bytes(text, {}, context).data->dictionary();
    return dictionary.type(dictionary.require("1"));
  };
  EXPECT_EQ(type_in("1 2\n1\n"), LabelType::kInteger);
  EXPECT_EQ(type_in("1,-2\n1\n"), LabelType::kInteger);
  EXPECT_EQ(type_in("[1,2]\n"), LabelType::kInteger);
  EXPECT_EQ(type_in("1 007\n1\n"), LabelType::kText);
  EXPECT_EQ(type_in("1,a\n1\n"), LabelType::kText);
  EXPECT_EQ(type_in("[\"1\"]\n"), LabelType::kText);
}

/// Columns of text. In the column "list", each letter is an element.
class TextTable final : public InputTable {
 public:
  TextTable(const Texts& names, std::vector<Texts> rows) : rows_(std::move(rows)) {
    for (const std::string& name : names) names_.push_back(name);
  }

  [[nodiscard]] std::size_t row_count() const override { return rows_.size(); }
  [[nodiscard]] const Labels& names() const override { return names_; }
  [[nodiscard]] bool is_list(std::size_t position) const override {
    return names_[position] == "list";
  }

  [[nodiscard]] CodedColumn column(std::size_t position) const override {
    LabelSet values;
    values.add("held by no row");
    CodedColumn column;
    if (is_list(position)) column.offsets.push_back(0);
    for (const Texts& row : rows_) {
      if (!is_list(position)) {
        column.codes.push_back(values.add_text(row[position]));
        continue;
      }
      for (const char& letter : row[position]) column.codes.push_back(values.add({&letter, 1}));
      column.offsets.push_back(column.codes.size());
    }
    column.values = values.release();
    return column;
  }

  [[nodiscard]] std::string csv() const {
    std::string text;
    for (std::size_t column = 0; column < names_.size(); ++column)
      text.append(names_[column]) += ',';
    text.back() = '\n';
    for (const Texts& row : rows_) {
      for (const std::string& cell : row) text.append(cell) += ',';
      text.back() = '\n';
    }
    return text;
  }

 private:
  Labels names_;
  std::vector<Texts> rows_;
};

TEST(Tables, ReadAsTheirFilesDo) {
  std::mt19937 random(3);
  std::vector<Texts> rows(200);
  for (Texts& row : rows) {
    row = {std::to_string(random() % 30), Texts{"tea", "Tea", "jam", ""}[random() % 4],
           std::to_string(random() % 2), Texts{"yes", "no"}[random() % 2]};
  }
  const TextTable table({"id", "item", "p", "q"}, rows);
  Context context;
  for (const ReadOptions& options : std::vector<ReadOptions>{
           {.id = {"id"}, .item = "item"},
           {.id = {"id", "q"}, .item = "item", .where = {"p=1", "id<20"}, .ignore_case = true},
           {.ignore = {"id", "item"}},
           {.ignore = {"id", "item"}, .where = {"item!=jam"}},
           {.layout = Layout::kTable, .bins = 3},
           {.layout = Layout::kBaskets, .ignore = {"p"}}}) {
    const ReadResult memory = read_table(table, options, context);
    const ReadResult file = read_bytes(table.csv(), options, context);
    EXPECT_EQ(baskets_of(*memory.data), baskets_of(*file.data));
    EXPECT_EQ(memory.data->settings(), file.data->settings());
    EXPECT_EQ(
        baskets_of(*read_table(table, with_settings({}, file.data->settings()), context).data),
        baskets_of(*file.data));
  }
  EXPECT_THROW(read_table(table, {}, context), UsageError);
}

TEST(Tables, TakeListColumns) {
  const TextTable table({"id", "list"}, {{"7", "ab"}, {"8", ""}, {"7", "bcc"}});
  Context context;
  EXPECT_EQ(baskets_of(*read_table(table, {}, context).data),
            (LabelBaskets{{"a", "b"}, {}, {"b", "c"}}));
  EXPECT_EQ(baskets_of(*read_table(table, {.id = {"id"}, .item = "list"}, context).data),
            (LabelBaskets{{"a", "b", "c"}, {}}));
  const ReadResult kept =
      read_table(table, {.item = "list", .where = {"id=7"}, .keep_ids = true}, context);
  EXPECT_EQ(baskets_of(*kept.data), (LabelBaskets{{"a", "b"}, {"b", "c"}}));
  EXPECT_EQ(kept.rows, (Buffer<std::uint64_t>{0, 2}));
}

TEST(Tables, GiveNewRowsTheStoredBins) {
  std::string text = "age\n";
  for (int age = 1; age <= 20; ++age) text.append(std::to_string(age)) += '\n';
  Context context;
  const ReadSettings settings =
      read_bytes(text, {.layout = Layout::kTable}, context).data->settings();
  EXPECT_EQ(baskets_of(*read_bytes("age\n5\n5.5\n99\n", with_settings({}, settings), context).data),
            (LabelBaskets{{"age=(-inf,5]"}, {"age=(5,10]"}, {"age=(15,inf)"}}));
}

}  // namespace
}  // namespace tallyset
