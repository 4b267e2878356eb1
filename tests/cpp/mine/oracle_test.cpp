// Every search against the definitions, on databases small enough for brute force.

#include "support/oracle.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <map>
#include <memory>
#include <random>
#include <vector>

#include "tallyset/counter.hpp"
#include "tallyset/search.hpp"

namespace tallyset {
namespace {

using oracle::ListSink;
using oracle::Truth;

oracle::Sets found(const Dataset& data, const SearchOptions& options, Isa isa = default_isa()) {
  Context context({.threads = 1, .isa = isa});
  ListSink sink;
  search(data, options, sink, context);
  return sink.sets();
}

std::vector<SearchOptions> every_kind() {
  std::vector<SearchOptions> kinds;
  for (const std::size_t depth : {std::size_t{1}, std::size_t{2}, std::size_t{3}, kUnlimited}) {
    kinds.push_back({.kind = Kind::kNdi, .depth = depth});
    kinds.push_back({.kind = Kind::kNdi, .depth = depth, .bounds = true});
    for (const Border border : {Border::kNone, Border::kFrequent, Border::kInfrequent,
                                Border::kGenerators, Border::kAll}) {
      kinds.push_back({.kind = Kind::kFree, .depth = depth, .border = border});
    }
  }
  for (const Kind kind : {Kind::kFrequent, Kind::kClosed, Kind::kMaximal}) {
    kinds.push_back({.kind = kind});
  }
  return kinds;
}

void add_random_filters(SearchOptions& options, std::size_t items, std::mt19937& random) {
  options.min_size = random() % 4;
  if (random() % 2 == 0) options.max_size = random() % 5;
  for (Item item = 0; item < items; ++item) {
    if (random() % 7 == 0) options.with.push_back(item);
    if (random() % 9 == 0) options.without.push_back(item);
  }
}

void expect_truth(unsigned seeds, std::size_t max_items, std::size_t max_baskets, bool filtered,
                  unsigned weight_bits = 0) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    std::mt19937 random(seed);
    Dataset data = oracle::random_dataset(random, max_items, max_baskets);
    if (weight_bits > 0) data = oracle::with_random_weights(data, weight_bits, random);
    const Truth truth(data);
    Count min_count = 1 + random() % (2 + data.basket_count() / (1 + random() % 12));
    // Any set's own count tests that the threshold is exact and inclusive.
    if (weight_bits > 0 && seed % 2 == 0) {
      min_count = std::max<Count>(1, truth.support(random() % (1U << data.dictionary().size())));
    }
    for (SearchOptions options : every_kind()) {
      options.min_count = min_count;
      options.min_size = 0;
      if (filtered) add_random_filters(options, data.dictionary().size(), random);
      const oracle::Sets expected = truth.search(options);
      for (const Isa isa : supported_isas()) {
        ASSERT_EQ(found(data, options, isa), expected)
            << "seed " << seed << ", kind " << static_cast<int>(options.kind) << ", depth "
            << options.depth << ", border " << static_cast<int>(options.border) << ", "
            << isa_name(isa);
      }
    }
  }
}

TEST(Search, EqualsTheOracleOnThousandsOfSmallDatabases) { expect_truth(2000, 6, 24, false); }

TEST(Search, EqualsTheOracleUnderFilters) { expect_truth(500, 6, 100, true); }

TEST(Search, EqualsTheOracleWhereTablesSpanVectors) { expect_truth(25, 8, 1500, false); }

TEST(Search, EqualsTheOracleWhereRowsMergeAndCellsAreWide) { expect_truth(6, 7, 140'000, false); }

TEST(Search, EqualsTheOracleOnWeightedRows) {
  // With 30 bits, some totals lie on each side of 2^32.
  for (const unsigned bits : {3, 30, 45}) {
    expect_truth(60, 7, 60, false, bits);
    expect_truth(60, 6, 100, true, bits);
  }
  expect_truth(3, 7, 30'000, false, 8);
  expect_truth(3, 7, 30'000, false, 36);
}

TEST(Search, GivesTheWorkedExampleOfThePaper) {
  const Dataset data = oracle::from_words("abcd abc abde ce bde abe ace ade bce bde");
  const auto sizes = [&](Kind kind, std::size_t depth) {
    return std::pair(found(data, {.kind = kind, .min_count = 1, .depth = depth}).size(),
                     found(data, {.kind = kind, .min_count = 2, .depth = depth}).size());
  };
  using Sizes = std::pair<std::size_t, std::size_t>;
  EXPECT_EQ(sizes(Kind::kFrequent, kUnlimited), Sizes(26, 19));
  EXPECT_EQ(sizes(Kind::kClosed, kUnlimited), Sizes(23, 19));
  EXPECT_EQ(sizes(Kind::kMaximal, kUnlimited), Sizes(4, 6));
  EXPECT_EQ(sizes(Kind::kFree, 1), Sizes(23, 19));
  EXPECT_EQ(sizes(Kind::kNdi, kUnlimited), Sizes(19, 16));

  const Dictionary& labels = data.dictionary();
  const oracle::Mask abc =
      oracle::mask_of(std::vector{labels.require("a"), labels.require("b"), labels.require("c")});
  const auto at_depth = [&](std::size_t depth) {
    return found(data, {.depth = depth, .bounds = true}).at(abc);
  };
  EXPECT_EQ(at_depth(1), (oracle::Found{2, Interval{0, 3}}));
  EXPECT_EQ(at_depth(2), (oracle::Found{2, Interval{1, 3}}));
  EXPECT_EQ(at_depth(3), (oracle::Found{2, Interval{1, 2}}));
}

using Rules = std::map<oracle::Mask, RuleMask>;

class RuleSink final : public Sink, public Rules {
  class RuleLane final : public Lane {
   public:
    explicit RuleLane(Rules& rules) : rules_(rules) {}
    void prepare(const SetBatch& batch) override {
      ASSERT_EQ(batch.rules.size(), batch.families.size());
      batch.for_each_set([&](ItemSpan items, Count /*count*/, std::size_t family) {
        rules_[oracle::mask_of(items)] = batch.rules[family];
      });
    }
    void commit() override {}

   private:
    Rules& rules_;
  };
  std::unique_ptr<Lane> open_lane() override { return std::make_unique<RuleLane>(*this); }
};

RuleMask first_shallowest_zero(const Truth& truth, oracle::Mask set, std::size_t depth) {
  std::vector<oracle::Mask> falling;
  for (oracle::Mask rest = set; rest != 0; rest ^= falling.back()) {
    falling.push_back(std::bit_floor(rest));
  }
  for (std::size_t size = 1; size <= std::min(depth, falling.size()); ++size) {
    for (oracle::Mask rule = 0; (rule >> falling.size()) == 0; ++rule) {
      oracle::Mask absent = 0;
      for (std::size_t j = 0; j < falling.size(); ++j) absent |= (rule >> j) % 2 * falling[j];
      if (oracle::size_of(rule) == size && truth.cell(set ^ absent, absent) == 0) return rule;
    }
  }
  return 0;
}

TEST(Search, GivesEachSetItsDeductionRule) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    std::mt19937 random(seed);
    Dataset data = oracle::random_dataset(random, 7, seed % 10 == 0 ? 1500 : 60);
    if (seed % 3 == 0) data = oracle::with_random_weights(data, seed % 2 == 0 ? 20 : 40, random);
    const Truth truth(data);
    for (SearchOptions options : every_kind()) {
      const bool is_ndi = options.kind == Kind::kNdi;
      if (options.bounds || (!is_ndi && options.kind != Kind::kFree)) continue;
      options.min_count = 1 + seed % 4;
      options.min_size = 0;
      SearchOptions wider = options;
      if (is_ndi) {
        wider.kind = Kind::kFree;
        wider.border = Border::kFrequent;
      }
      Rules expected;
      for (const auto& [set, entry] : truth.search(wider)) {
        const bool derivable = is_ndi && set != 0 && truth.bounds(set, options.depth).exact();
        expected[set] = derivable ? kDerivableSet
                        : entry.count < options.min_count
                            ? 0
                            : first_shallowest_zero(truth, set, options.depth);
      }
      options.rules = true;
      for (const Isa isa : supported_isas()) {
        Context context({.threads = 1, .isa = isa});
        RuleSink sink;
        search(data, options, sink, context);
        ASSERT_EQ(static_cast<const Rules&>(sink), expected) << seed << ", " << options.depth;
      }
    }
  }
}

TEST(SearchTables, ShowsEveryTableWhoseBoundsAreWideEnough) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const Dataset data = oracle::random_dataset(random, 6, 200);
    const Truth truth(data);
    const TableSearchOptions options{.min_count = 1 + random() % 20,
                                     .min_width = 1 + random() % 6,
                                     .infrequent_border = seed % 2 == 0};
    oracle::Sets expected =
        truth.search({.kind = Kind::kFree,
                      .min_count = options.min_count,
                      .border = options.infrequent_border ? Border::kAll : Border::kFrequent,
                      .min_size = 2,
                      .bounds = true});
    std::erase_if(expected, [&](const auto& set) {
      const Interval bounds = set.second.bounds.value_or(Interval());
      return bounds.upper - bounds.lower < options.min_width;
    });

    Context context({.threads = 1});
    oracle::Sets shown;
    const auto visit = [&](ItemSpan items, std::span<const Count> cells, Interval bounds,
                           unsigned) {
      shown[oracle::mask_of(items)] = {cells[0], bounds};
      for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        oracle::Mask absent = 0;
        for (std::size_t j = 0; j < items.size(); ++j) absent |= ((cell >> j) & 1U) << items[j];
        EXPECT_EQ(cells[cell], truth.cell(oracle::mask_of(items) ^ absent, absent));
      }
    };
    const auto counter = make_counter(data.baskets(), data.dictionary().size(), context);
    search_tables(data.dictionary().counts(), data.basket_count(), *counter, options, visit,
                  context);
    ASSERT_EQ(shown, expected) << "seed " << seed;
  }
}

}  // namespace
}  // namespace tallyset
