// Databases too wide for brute force, shaped to reach every form of node and of counter, against
// a plain search over lists of rows.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <iterator>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "support/oracle.hpp"
#include "tallyset/counter.hpp"
#include "tallyset/error.hpp"
#include "tallyset/search.hpp"

namespace tallyset {
namespace {

using oracle::ListSink;
using Set = std::vector<Item>;
using Supports = std::map<Set, Count>;

struct Shape {
  const char* name;
  std::size_t items;
  std::size_t distinct_rows;
  std::size_t rows;
  /// Item i is in a row with chance first_share / (1 + i * decay), or copies item i - 1.
  double first_share;
  double decay;
  Count min_count;
};

constexpr std::array<Shape, 9> kShapes{{
    {"dense", 22, 1500, 1500, 0.97, 0.03, 600},
    {"dense with repeats", 22, 200, 4500, 0.97, 0.03, 2000},
    {"dense and tall", 13, 40'000, 40'000, 0.7, 0.05, 3500},
    {"many columns", 90, 900, 900, 0.5, 0.03, 60},
    {"few rows", 70, 40, 40, 0.45, 0.01, 6},
    {"sparse", 700, 4000, 4000, 0.5, 0.6, 4},
    {"sparse with repeats", 400, 700, 9000, 0.4, 0.5, 30},
    {"sparse and flat", 500, 6000, 6000, 0.012, 0.001, 3},
    {"sparse and tall", 900, 20'000, 20'000, 0.6, 0.35, 40},
}};

Dataset generate(const Shape& shape) {
  std::mt19937 random(static_cast<unsigned>(shape.items));
  const auto chance = [&](double share) { return static_cast<double>(random()) < share * 0x1p32; };
  std::vector<std::vector<std::string>> baskets(shape.distinct_rows);
  for (auto& basket : baskets) {
    bool held = false;
    for (std::size_t item = 0; item < shape.items; ++item) {
      const double share = shape.first_share / (1 + static_cast<double>(item) * shape.decay);
      held = (item % 7 == 6 && held) || chance(share);
      if (held) basket.push_back(std::to_string(item));
    }
  }
  while (baskets.size() < shape.rows) baskets.push_back(baskets[random() % shape.distinct_rows]);
  return make_dataset(baskets);
}

using RowList = std::vector<std::uint32_t>;

void extend(const Dataset& data, Count min_count, Set& set, const RowList& rows, Supports& found) {
  for (const std::uint32_t row : rows) found[set] += data.baskets().weight(row);
  std::vector<RowList> rows_with(data.dictionary().size());
  for (const std::uint32_t row : rows) {
    for (const Item item : data.baskets()[row]) {
      if (set.empty() || item > set.back()) rows_with[item].push_back(row);
    }
  }
  for (Item item = 0; item < rows_with.size(); ++item) {
    Count support = 0;
    for (const std::uint32_t row : rows_with[item]) support += data.baskets().weight(row);
    if (support < min_count) continue;
    set.push_back(item);
    extend(data, min_count, set, rows_with[item], found);
    set.pop_back();
  }
}

/// The smallest cells of even and of odd depth up to `depth`, by inclusion-exclusion.
std::array<Count, 2> smallest_cells(const Set& set, std::size_t depth, const Supports& supports) {
  // Bit j of a position says that set[j] is absent.
  std::vector<Count> cells(std::size_t{1} << set.size());
  for (std::size_t absent = 0; absent < cells.size(); ++absent) {
    Set present;
    for (std::size_t j = 0; j < set.size(); ++j) {
      if (((absent >> j) & 1U) == 0) present.push_back(set[j]);
    }
    cells[absent] = supports.at(present);
  }
  for (std::size_t bit = 1; bit < cells.size(); bit *= 2) {
    for (std::size_t at = 0; at < cells.size(); ++at) {
      if ((at & bit) != 0) cells[at] -= cells[at ^ bit];
    }
  }
  std::array<Count, 2> smallest{~Count{0}, ~Count{0}};
  for (std::size_t absent = 0; absent < cells.size(); ++absent) {
    const auto size = static_cast<std::size_t>(std::popcount(absent));
    if (size <= depth) smallest[size % 2] = std::min(smallest[size % 2], cells[absent]);
  }
  return smallest;
}

/// The non-derivable and the free sets among `frequent`, from the definitions.
std::map<Kind, Supports> plain_levels(const Supports& frequent, std::size_t depth) {
  std::multimap<std::size_t, Set> by_size;
  for (const auto& [set, count] : frequent) by_size.emplace(set.size(), set);
  std::map<Kind, Supports> kinds;
  for (const auto& entry : by_size) {
    const Set& set = entry.second;
    const auto is_free_without = [&](Item item) {
      Set subset = set;
      std::erase(subset, item);
      return kinds[Kind::kFree].contains(subset);
    };
    if (!std::ranges::all_of(set, is_free_without)) continue;
    const auto [even, odd] = smallest_cells(set, depth, frequent);
    if (even > 0 || odd > 0) kinds[Kind::kNdi][set] = frequent.at(set);
    if (even > 0 && odd > 0) kinds[Kind::kFree][set] = frequent.at(set);
  }
  return kinds;
}

/// The sets of each kind at its default depth, from the definitions.
std::map<Kind, Supports> plain_search(const Dataset& data, Count min_count) {
  RowList rows(data.row_count());
  std::iota(rows.begin(), rows.end(), 0);
  Set empty;
  Supports all;
  extend(data, min_count, empty, rows, all);
  std::map<Kind, Supports> kinds{
      {Kind::kFrequent, all}, {Kind::kClosed, all}, {Kind::kMaximal, all}, {Kind::kFree, all}};
  for (const auto& [set, count] : all) {
    for (const Item item : set) {
      Set subset = set;
      std::erase(subset, item);
      kinds[Kind::kMaximal].erase(subset);
      if (all.at(subset) != count) continue;
      kinds[Kind::kClosed].erase(subset);
      kinds[Kind::kFree].erase(set);
    }
  }
  kinds[Kind::kNdi] = plain_levels(all, kUnlimited)[Kind::kNdi];
  return kinds;
}

std::vector<ListSink::Entry> listed(const Dataset& data, const SearchOptions& options,
                                    const ContextOptions& resources) {
  Context context(resources);
  ListSink sink;
  search(data, options, sink, context);
  return sink.entries();
}

Supports supports_of(std::vector<ListSink::Entry> entries) {
  Supports supports;
  for (ListSink::Entry& entry : entries) {
    std::ranges::sort(entry.items);
    supports[entry.items] += entry.found.count;
  }
  return supports;
}

void expect_every_kind(const Dataset& data, Count min_count) {
  std::map<Kind, Supports> truth = plain_search(data, min_count);
  EXPECT_GT(truth[Kind::kFrequent].size(), 500U);
  EXPECT_GT(truth[Kind::kNdi].size(), 200U);
  for (const Kind kind :
       {Kind::kFrequent, Kind::kClosed, Kind::kMaximal, Kind::kFree, Kind::kNdi}) {
    SCOPED_TRACE(static_cast<int>(kind));
    const SearchOptions options{.kind = kind,
                                .min_count = min_count,
                                .depth = kind == Kind::kFree ? 1 : kUnlimited,
                                .min_size = 0};
    const auto entries = listed(data, options, {.threads = 1});
    EXPECT_TRUE(supports_of(entries) == truth[kind]);
    unsigned threads = 7;
    for (const Isa isa : supported_isas()) {
      EXPECT_TRUE(listed(data, options, {.threads = threads, .isa = isa}) == entries);
      threads = threads / 2 + 1;
    }
  }
}

TEST(Shapes, EveryKindIsRightAndInOneOrderOnAnyThreadsAndInstructions) {
  for (const Shape& shape : kShapes) {
    SCOPED_TRACE(shape.name);
    expect_every_kind(generate(shape), shape.min_count);
  }
}

// Over 64 of the rare item's rows hold each other item, so nodes of bit rows lie within each other.
TEST(Shapes, ARareItemMayHaveManyLongRows) {
  constexpr std::size_t kCommon = 300;
  std::mt19937 random(1);
  std::vector<std::vector<std::string>> baskets(1100, {"rare"});
  baskets.resize(125'000);
  for (std::vector<std::string>& basket : baskets) {
    for (int draws = basket.empty() ? 3 : 20; draws > 0; --draws) {
      basket.push_back(std::to_string(random() % kCommon));
    }
  }
  expect_every_kind(make_dataset(baskets), 4);
}

// Siblings are joined by masks among the first 64 items, and by lists from there on.
TEST(Shapes, EveryDepthIsRightOnBothSidesOfSixtyFourItems) {
  for (const std::size_t items : {63, 64, 65, 66, 130}) {
    const Shape shape{"flat", items, 120, 120, 0.25, 0, 6};
    const Dataset data = generate(shape);
    ASSERT_EQ(data.dictionary().frequent_size(shape.min_count), items);
    const Supports frequent = plain_search(data, shape.min_count)[Kind::kFrequent];
    for (const std::size_t depth : {std::size_t{1}, std::size_t{2}, kUnlimited}) {
      for (const auto& [kind, truth] : plain_levels(frequent, depth)) {
        const auto has_last_item = [&](const auto& set) {
          return set.first.size() > 2 && set.first.back() == items - 1;
        };
        EXPECT_TRUE(std::ranges::any_of(truth, has_last_item)) << items;
        const SearchOptions options{
            .kind = kind, .min_count = shape.min_count, .depth = depth, .min_size = 0};
        EXPECT_TRUE(supports_of(listed(data, options, {})) == truth) << items << ", " << depth;
      }
    }
  }
}

TEST(Shapes, WeightedRowsAreRightAndInOneOrderOnAnyThreads) {
  for (const Shape& shape : {kShapes[1], kShapes[3], kShapes[6]}) {
    for (const unsigned bits : {5U, 38U}) {
      std::mt19937 random(bits);
      const Dataset data = oracle::with_random_weights(generate(shape), bits, random);
      const Count min_count = data.basket_count() / shape.rows * shape.min_count * 3 / 2;
      for (const auto& [kind, truth] : plain_search(data, min_count)) {
        EXPECT_GT(truth.size(), 20U);
        const SearchOptions options{.kind = kind,
                                    .min_count = min_count,
                                    .depth = kind == Kind::kFree ? 1 : kUnlimited,
                                    .min_size = 0};
        const auto entries = listed(data, options, {.threads = 1});
        EXPECT_TRUE(supports_of(entries) == truth) << shape.name << ", " << bits;
        EXPECT_TRUE(listed(data, options, {.threads = 3}) == entries) << shape.name << ", " << bits;
      }
    }
  }
}

TEST(Shapes, WithAndWithoutKeepTheirMeaningOnSparseData) {
  const Shape& shape = kShapes[5];
  const Dataset data = generate(shape);
  for (auto& [kind, truth] : plain_search(data, shape.min_count)) {
    std::erase_if(truth, [](const auto& set) { return std::ranges::count(set.first, 2) == 0; });
    SearchOptions options{.kind = kind,
                          .min_count = shape.min_count,
                          .depth = kind == Kind::kFree ? 1 : kUnlimited,
                          .with = {2}};
    EXPECT_TRUE(supports_of(listed(data, options, {})) == truth);
    if (kind == Kind::kClosed || kind == Kind::kMaximal) continue;
    options.without = {5};
    std::erase_if(truth, [](const auto& set) { return std::ranges::count(set.first, 5) != 0; });
    EXPECT_TRUE(supports_of(listed(data, options, {})) == truth);
  }
}

TEST(Shapes, WithOneOrSeveralItemsKeepsItsMeaningLevelByLevel) {
  for (const Shape& shape : {kShapes[3], kShapes[5], kShapes[6]}) {
    const Dataset data = generate(shape);
    const Supports all = plain_search(data, shape.min_count)[Kind::kNdi];
    for (const Set& with : {Set{0}, Set{30}, Set{1, 4}, Set{0, 1, 3}}) {
      Supports truth = all;
      std::erase_if(truth,
                    [&](const auto& set) { return !std::ranges::includes(set.first, with); });
      EXPECT_TRUE(with.size() > 1 || truth.size() > 5);
      const SearchOptions options{.min_count = shape.min_count, .with = with};
      EXPECT_TRUE(supports_of(listed(data, options, {})) == truth) << shape.name;
    }
  }
}

// An item with this many partners has its pairs of siblings shared among tasks, and its long list
// of children is bisected for a few items.
TEST(Shapes, AnItemMayPairWithHundreds) {
  constexpr std::size_t kItems = 800;
  std::mt19937 random(1);
  std::vector<std::vector<std::string>> baskets;
  for (std::size_t item = 0; item < kItems; ++item) {
    baskets.insert(baskets.end(), kItems / 2 + 1, {std::to_string(item)});
    if (item % 4 != 0) continue;
    std::vector<std::string> basket{"hub", "rare" + std::to_string(item % 80)};
    for (std::size_t next = item; next < item + 4; ++next) basket.push_back(std::to_string(next));
    baskets.push_back(basket);
    basket.back() = std::to_string((item + 4 + random() % (kItems - 4)) % kItems);
    baskets.push_back(basket);
  }
  const Dataset data = make_dataset(baskets);
  Supports frequent;
  for (std::size_t row = 0; row < data.row_count(); ++row) {
    Set items(data.baskets()[row].begin(), data.baskets()[row].end());
    std::ranges::sort(items);
    for (std::size_t mask = 0; (mask >> items.size()) == 0; ++mask) {
      Set set;
      for (std::size_t j = 0; j < items.size(); ++j) {
        if (((mask >> j) & 1U) != 0) set.push_back(items[j]);
      }
      ++frequent[set];
    }
  }
  for (const auto& [kind, truth] : plain_levels(frequent, kUnlimited)) {
    for (const Isa isa : supported_isas()) {
      const SearchOptions options{.kind = kind, .min_size = 0};
      EXPECT_TRUE(supports_of(listed(data, options, {.threads = 2, .isa = isa})) == truth);
    }
  }
}

TEST(Shapes, TheInfrequentBorderHoldsEveryPairThatNoBasketHas) {
  constexpr std::size_t kItems = 600;
  std::vector<std::vector<std::string>> baskets;
  for (std::size_t item = 0; item < kItems; ++item) baskets.push_back({std::to_string(item)});
  const SearchOptions options{.kind = Kind::kFree, .depth = 1, .border = Border::kInfrequent};
  EXPECT_EQ(listed(make_dataset(baskets), options, {.threads = 1}).size(),
            kItems + kItems * (kItems - 1) / 2);
}

TEST(Shapes, BordersAreTheSameOnAnyThreads) {
  // The rarest items come first and pair with nothing, so a worker's first tasks keep no set.
  const Dataset data = generate(kShapes[5]);
  for (const std::size_t depth : {std::size_t{1}, std::size_t{2}, kUnlimited}) {
    const SearchOptions options{.kind = Kind::kFree,
                                .min_count = 9,
                                .depth = depth,
                                .border = Border::kAll,
                                .bounds = true};
    const auto entries = listed(data, options, {.threads = 1});
    for (const unsigned threads : {2U, 7U}) {
      EXPECT_TRUE(listed(data, options, {.threads = threads}) == entries) << depth;
    }
  }
}

/// Stands for a cluster that holds many copies of the data.
class CopiesCounter final : public Counter {
 public:
  CopiesCounter(const Dataset& data, Count copies, Context& context)
      : data_(data), copies_(copies), context_(context) {}

  PairCounts count_pairs(std::size_t item_count, Count min_count) override {
    PairCounts pairs = make_counter(data_.baskets(), item_count, context_)
                           ->count_pairs(item_count, min_count / copies_);
    for (Count& count : pairs.counts) count *= copies_;
    return pairs;
  }
  void count(const CandidateBatch& batch, std::span<Count> supports, unsigned worker) override {
    EXPECT_EQ(worker, 0U);
    make_counter(data_.baskets(), data_.dictionary().size(), context_)->count(batch, supports, 0);
    for (Count& support : supports) support *= copies_;
  }
  [[nodiscard]] std::size_t remote_batch_size() const override { return 5000; }

 private:
  const Dataset& data_;
  Count copies_;
  Context& context_;
};

TEST(Shapes, ARemoteCounterWithCountsPastThirtyTwoBitsGivesTheSameSets) {
  constexpr Count kCopies = 10'000'019;
  for (const Shape& shape : {kShapes[0], kShapes[6]}) {
    const Dataset data = generate(shape);
    auto expected = listed(data, {.min_count = shape.min_count}, {});
    for (ListSink::Entry& entry : expected) entry.found.count *= kCopies;
    std::vector<Count> counts;
    for (const Count count : data.dictionary().counts()) counts.push_back(count * kCopies);
    for (const Isa isa : supported_isas()) {
      Context context({.threads = 2, .isa = isa});
      CopiesCounter counter(data, kCopies, context);
      ListSink sink;
      search_levels(counts, data.basket_count() * kCopies, counter,
                    {.min_count = shape.min_count * kCopies}, sink, context);
      EXPECT_TRUE(sink.entries() == expected) << shape.name;
    }
  }
}

TEST(Shapes, ASinkThatFailsStopsEverySearch) {
  class FailingSink final : public Sink {
    class FailingLane final : public Lane {
     public:
      explicit FailingLane(int& commits) : commits_(commits) {}
      void prepare(const SetBatch& /*batch*/) override {}
      void commit() override {
        if (++commits_ == 40) throw DataError("the disk is full");
      }

     private:
      int& commits_;
    };
    std::unique_ptr<Lane> open_lane() override { return std::make_unique<FailingLane>(commits_); }
    int commits_ = 0;
  };
  const Dataset data = generate(kShapes[3]);
  for (const Kind kind : {Kind::kFrequent, Kind::kClosed, Kind::kMaximal, Kind::kNdi}) {
    Context context({.threads = 4});
    FailingSink sink;
    EXPECT_THROW(search(data, {.kind = kind, .min_count = 2}, sink, context), DataError);
  }
}

}  // namespace
}  // namespace tallyset
