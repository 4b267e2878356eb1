#include "tallyset/index.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "index/indexes.hpp"
#include "sources/index/file_format.hpp"
#include "support/oracle.hpp"
#include "tallyset/error.hpp"

namespace tallyset::test {
namespace {

using oracle::Mask;

/// Calls `check(index, truth, random)` for every representation of many random databases.
template <typename Check>
void for_random_indexes(unsigned seeds, Context& context, Check check) {
  for (unsigned seed = 0; seed < seeds && !::testing::Test::HasFailure(); ++seed) {
    std::mt19937 random(seed);
    const Dataset data = oracle::random_dataset(random, 8, seed % 2 == 0 ? 20 : 120);
    const oracle::Truth truth(data);
    const Count min_count = 1 + random() % (seed % 3 == 0 ? 1 : 2 + data.basket_count() / 4);
    for (MineOptions options : representations()) {
      if (random() % 4 == 0) options.max_size = 1 + random() % 4;
      const auto index = index_of(data, options, min_count, context);
      SCOPED_TRACE("seed " + std::to_string(seed) + ", " + describe(index->info()));
      check(*index, truth, random);
    }
  }
}

TEST(Index, HoldsTheSetsOfItsRepresentation) {
  Context context({.threads = 1});
  for_random_indexes(100, context, [](const Index& index, const oracle::Truth& truth, auto&) {
    const IndexInfo& info = index.info();
    const oracle::Sets sets = truth.search(
        {info.kind, info.min_count, info.depth, info.border, /*min_size=*/1, info.max_size});
    EXPECT_EQ(info.set_count, sets.size());
    std::vector<Count> by_size(1);
    for (const auto& [set, found] : sets) {
      by_size.resize(std::max(by_size.size(), oracle::size_of(set) + 1));
      ++by_size[oracle::size_of(set)];
    }
    EXPECT_EQ(info.sets_by_size, by_size);
  });
}

SearchOptions random_request(Kind kind, const Index& index, std::mt19937& random) {
  const IndexInfo& info = index.info();
  SearchOptions options{.kind = kind, .min_count = info.min_count + random() % 2 * (random() % 4)};
  if (kind == Kind::kNdi || kind == Kind::kFree) {
    options.depth = random() % 4 == 0 ? kUnlimited : 1 + random() % 3;
    options.bounds = random() % 2 == 0;
  }
  if (kind == Kind::kFree) {
    options.border = static_cast<Border>(random() % (info.stores_infrequent() ? 5 : 2));
  }
  options.min_size = random() % 3;
  if (random() % 4 == 0) options.max_size = random() % 5;
  if (info.max_size != kUnlimited) {
    const bool reads_supersets = kind == Kind::kClosed || kind == Kind::kMaximal;
    options.max_size = std::min(options.max_size, info.max_size - (reads_supersets ? 1 : 0));
  }
  options.min_size = std::min(options.min_size, options.max_size);
  const bool picks = random() % 3 == 0;
  for (Item item = 0; item < index.dictionary().size() && picks; ++item) {
    if (random() % 4 == 0) (random() % 2 == 0 ? options.with : options.without).push_back(item);
  }
  return options;
}

TEST(Index, RegeneratesEveryKind) {
  Context context({.threads = 1});
  for_random_indexes(90, context, [&](const Index& index, const auto& truth, auto& random) {
    const SearchOptions all{.kind = Kind::kFrequent,
                            .min_count = index.stored_min_count(),
                            .max_size = index.stored_max_size()};
    EXPECT_EQ(list(index, all, context), truth.search(all));
    for (const Kind kind :
         {Kind::kNdi, Kind::kFree, Kind::kFree, Kind::kClosed, Kind::kMaximal, Kind::kFrequent}) {
      const SearchOptions options = random_request(kind, index, random);
      EXPECT_EQ(list(index, options, context), truth.search(options))
          << kind_name(kind) << " depth " << options.depth << " border "
          << border_name(options.border) << " max size " << options.max_size;
    }
  });
}

std::vector<Item> items_of(Mask set, std::mt19937& random) {
  std::vector<Item> items;
  for (Item item = 0; set >> item != 0; ++item) {
    if ((set >> item & 1U) != 0) items.push_back(item);
  }
  std::ranges::shuffle(items, random);
  return items;
}

void expect_holds(Interval interval, Count count, bool exactly) {
  EXPECT_LE(interval.lower, count);
  EXPECT_GE(interval.upper, count);
  EXPECT_TRUE(!exactly || interval.exact());
}

void check_table(SupportReader& reader, ItemSpan items, const oracle::Truth& truth, bool exactly) {
  const std::vector<Interval> cells = reader.table(items);
  ASSERT_EQ(cells.size(), std::size_t{1} << items.size());
  for (std::size_t position = 0; position < cells.size(); ++position) {
    Mask absent = 0;
    for (std::size_t j = 0; j < items.size(); ++j) absent |= (position >> j & 1U) << items[j];
    expect_holds(cells[position], truth.cell(oracle::mask_of(items) & ~absent, absent), exactly);
  }
}

TEST(Index, GivesSupportsTablesAndBounds) {
  Context context({.threads = 1});
  for_random_indexes(80, context, [&](const Index& index, const auto& truth, auto& random) {
    const IndexInfo& info = index.info();
    const auto reader = index.open_reader(context);
    for (Mask set = 0; set >> index.dictionary().size() == 0; ++set) {
      const std::vector<Item> items = items_of(set, random);
      const auto is_frequent = [&](Mask of) { return truth.support(of) >= info.min_count; };
      const bool on_border =
          std::ranges::all_of(items, [&](Item item) { return is_frequent(set ^ Mask{1} << item); });
      const bool in_reach = items.size() <= info.max_size;
      const bool known =
          items.size() <= 1 ||
          (in_reach && (is_frequent(set) || (on_border && info.stores_infrequent())));
      const Interval support = reader->support(items);
      expect_holds(support, truth.support(set), known);
      EXPECT_TRUE(!in_reach || support.exact() || support.upper < info.min_count) << set;
      if (random() % 16 == 0) check_table(*reader, items, truth, known);
      if (known && random() % 4 == 0) {
        const std::size_t depth = random() % 4 == 0 ? kUnlimited : 1 + random() % 3;
        EXPECT_EQ(reader->bounds(items, depth), truth.bounds(set, depth)) << set;
      }
    }
  });
}

TEST(Index, CountsForASearchOfAnyDepth) {
  Context context({.threads = 1});
  for_random_indexes(60, context, [&](const Index& index, const auto& truth, auto& random) {
    const SearchOptions options{Kind::kFree,      index.stored_min_count(),
                                1 + random() % 3, Border::kFrequent,
                                /*min_size=*/1,   index.stored_max_size()};
    oracle::ListSink sink;
    search_levels(index.dictionary().counts(), index.basket_count(),
                  *index.open_counter(options.min_count, context), options, sink, context);
    EXPECT_EQ(sink.sets(), truth.search(options));
  });
}

/// Passes on sets with rules in batches of one.
class SplittingSink final : public Sink {
 public:
  explicit SplittingSink(Sink& inner) : inner_(inner.open_lane()) {}
  std::unique_ptr<Lane> open_lane() override { return std::make_unique<Splitter>(*inner_); }

 private:
  class Splitter final : public Lane {
   public:
    explicit Splitter(Lane& inner) : inner_(&inner) {}
    void prepare(const SetBatch& batch) override {
      sets_.clear();
      batch.for_each_set([&](ItemSpan items, Count count, std::size_t family) {
        sets_.push_back({{items.begin(), items.end()}, count, batch.rules[family]});
      });
    }
    void commit() override {
      for (const Set& set : sets_) {
        const Family family{set.count, 0, static_cast<std::uint32_t>(set.items.size()), 0};
        inner_->prepare({{&family, 1}, set.items, {}, {&set.rule, 1}});
        inner_->commit();
      }
    }

   private:
    struct Set {
      std::vector<Item> items;
      Count count;
      RuleMask rule;
    };
    Lane* inner_;
    std::vector<Set> sets_;
  };

  std::unique_ptr<Lane> inner_;
};

/// Passes on another source's sets one by one. Unless they have rules, which fix their order, it
/// shuffles them and their items.
class ShuffledSource final : public Source {
 public:
  explicit ShuffledSource(const Dataset& data) : inner_(oracle::source_of(data)) {}

  SearchStats search(const SearchOptions& options, Sink& sink, Context& context) const override {
    if (options.rules) {
      SplittingSink splitting(sink);
      return inner_->search(options, splitting, context);
    }
    oracle::ListSink all;
    inner_->search(options, all, context);
    std::vector<oracle::ListSink::Entry> entries = all.entries();
    std::mt19937 random(1);
    std::ranges::shuffle(entries, random);
    const auto lane = sink.open_lane();
    for (auto& [items, found] : entries) {
      std::ranges::shuffle(items, random);
      const Family family{found.count, 0, static_cast<std::uint32_t>(items.size()), 0};
      lane->prepare({{&family, 1}, items});
      lane->commit();
    }
    return {};
  }
  const Dictionary& dictionary() const override { return inner_->dictionary(); }
  Count basket_count() const override { return inner_->basket_count(); }
  const ReadSettings& settings() const override { return inner_->settings(); }
  std::uint64_t fingerprint(Context& context) const override {
    return inner_->fingerprint(context);
  }
  const SizeClasses* size_classes(Context& context) const override {
    return inner_->size_classes(context);
  }
  const Dataset* data() const override { return nullptr; }
  Count stored_min_count() const override { return 0; }
  std::size_t stored_max_size() const override { return kUnlimited; }
  std::unique_ptr<SupportReader> open_reader(Context& /*context*/) const override { return {}; }
  std::unique_ptr<Counter> open_counter(Count /*min_count*/, Context& /*context*/) const override {
    return {};
  }

 private:
  std::shared_ptr<const Source> inner_;
};

TEST(Index, HasTheSameBytesByEveryRoute) {
  Context one({.threads = 1});
  Context three({.threads = 3});
  for (unsigned seed = 0; seed < 15; ++seed) {
    std::mt19937 random(seed);
    const Dataset data = oracle::random_dataset(random, 9, 60);
    const auto lower = index_of(data, {.kind = Kind::kFree, .border = Border::kAll}, 1, one);
    for (MineOptions options : representations()) {
      options.threshold.min_count = 2;
      const auto index = build_index(*oracle::source_of(data), options, one);
      EXPECT_EQ(build_index(ShuffledSource(data), options, three)->bytes(), index->bytes());
      EXPECT_EQ(build_index(*lower, options, one)->bytes(), index->bytes());
    }
  }
}

TEST(Index, TakesTheLowestThresholdThatFitsItsBudget) {
  Context context({.threads = 2});
  for (unsigned seed = 0; seed < 6; ++seed) {
    std::mt19937 random(seed);
    const Dataset data = oracle::random_dataset(random, 9, 200);
    const auto source = oracle::source_of(data);
    for (MineOptions options : representations()) {
      if (seed % 2 == 1 && data.dictionary().size() > 2) {
        options.without = {std::string(data.dictionary().label(1))};
      }
      const auto size_at = [&](Count count) {
        return index_of(data, options, count, context)->bytes().size();
      };
      const std::size_t least = size_at(data.basket_count() + 1);
      const std::size_t budget = least + random() % (size_at(1) - least + 20);
      const auto index = build_index_within(*source, options, budget, context);
      const Count count = index->info().min_count;
      EXPECT_LE(index->bytes().size(), budget);
      EXPECT_TRUE(count == 1 || size_at(count - 1) > budget) << describe(index->info());
      EXPECT_EQ(index->bytes(), index_of(data, options, count, context)->bytes());
      EXPECT_THROW(build_index_within(*source, options, least - 1, context), UsageError);
    }
  }
}

TEST(Index, KeepsTheCountsByBasketSizeAndTheFactsOfItsItems) {
  Context context({.threads = 1});
  std::mt19937 random(1);
  std::vector<std::vector<std::string>> baskets(600, {"shop=north"});
  for (auto& basket : baskets) {
    for (std::size_t left = random() % 9; left > 0; --left)
      basket.push_back(std::to_string(random() % (1 + random() % 40)));
  }
  const Dataset plain = make_dataset(baskets, std::vector<Count>(baskets.size(), Count{1} << 33U));
  std::vector<ItemFacts> facts(plain.dictionary().size());
  facts[0] = {.tag = true, .column = 1};
  facts[2] = {.name = "tea", .own_tags = {0}};
  const Dataset data(plain.dictionary().with_facts(facts), plain.baskets());
  const Count min_count = Count{30} << 33U;
  const auto index =
      index_from_bytes(std::string(index_of(data, {}, min_count, context)->bytes()), context);
  EXPECT_TRUE(std::ranges::equal(index->dictionary().facts(), facts));
  SizeClasses expected = make_size_classes(data, context);
  expected.keep_first(data.dictionary().frequent_size(min_count));
  ASSERT_GT(expected.counts.size(), 5 * expected.classes.size());
  const SizeClasses& stored = *index->size_classes(context);
  EXPECT_EQ(stored.steps, expected.steps);
  EXPECT_EQ(stored.classes.offsets, expected.classes.offsets);
  EXPECT_EQ(stored.classes.items, expected.classes.items);
  EXPECT_EQ(stored.counts, expected.counts);
}

TEST(Index, KeepsItemsOfEveryWidth) {
  Context context({.threads = 1});
  for (const std::size_t pairs : {100, 300, 40'000}) {
    std::vector<std::vector<std::string>> baskets;
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      baskets.push_back({std::to_string(2 * pair), std::to_string(2 * pair + 1), "hub"});
      baskets.push_back({std::to_string(2 * pair), "rim"});
    }
    const Dataset data = make_dataset(baskets);
    const auto index = index_of(data, {.kind = Kind::kFrequent}, 1, context);
    const auto reader = index->open_reader(context);
    const auto item = [&](std::size_t label) {
      return *data.dictionary().find(std::to_string(label));
    };
    for (std::size_t even = 0; even + 2 < 2 * pairs; even += 2) {
      ASSERT_EQ(reader->support(std::vector{item(even), item(even + 1)}), (Interval{1, 1}));
      ASSERT_EQ(reader->support(std::vector{item(even + 2), item(even + 1)}), (Interval{0, 0}));
    }
  }
}

}  // namespace
}  // namespace tallyset::test
