// Each way that the counter over baskets has of counting, against a plain tally of the rows.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "search/levelwise/local_counter.hpp"
#include "support/oracle.hpp"
#include "tallyset/dataset.hpp"

namespace tallyset {
namespace {

struct Shape {
  const char* name;
  std::size_t rows;
  Item items;
  std::size_t most_row_items;
  bool weighted;
  Count min_count;
};

// Tall rows are swept, all their items or only the commoner ones. At a count of 1, the matrices of
// the last shape outgrow the room for them.
constexpr std::array<Shape, 6> kShapes{{
    {"dense", 3000, 20, 14, false, 200},
    {"sparse", 3000, 400, 9, false, 2},
    {"sparse and weighted", 3000, 400, 9, true, 9},
    {"tall", 260'000, 200, 5, false, 40},
    {"tall, with many items", 260'000, 1500, 5, false, 4},
    {"tall, with large matrices", 260'000, 1200, 12, false, 1},
}};

class Counted {
 public:
  explicit Counted(const Shape& shape)
      : shape_(shape), pairs_(std::size_t{shape.items} * shape.items), rows_of_(shape.items) {
    std::mt19937 random(shape.items);
    for (std::uint32_t row = 0; row < shape.rows; ++row) {
      std::vector<Item> items;
      for (std::size_t draws = random() % (shape.most_row_items + 1); draws > 0; --draws) {
        const Item limit = random() % 4 == 0 ? shape.items / 10 : shape.items;
        const auto item = static_cast<Item>(random() % limit);
        if (std::ranges::count(items, item) == 0) items.push_back(item);
      }
      baskets_.push_back(items);
      if (shape.weighted) baskets_.weights.push_back(1 + random() % 9);
      for (const Item item : items) {
        rows_of_[item].push_back(row);
        for (const Item other : items) pairs_[item * shape.items + other] += baskets_.weight(row);
      }
    }
  }

  [[nodiscard]] const Baskets& baskets() const { return baskets_; }

  /// The frequent pairs among the items that are multiples of `step`.
  [[nodiscard]] PairCounts pairs(Item step) const {
    PairCounts pairs;
    for (Item first = 0; first < shape_.items; ++first) {
      for (Item other = first % step == 0 ? first : 0; other-- > 0;) {
        const Count support = pairs_[first * shape_.items + other];
        if (other % step != 0 || support < shape_.min_count) continue;
        pairs.partners.items.push_back(other);
        pairs.counts.push_back(support);
      }
      pairs.partners.offsets.push_back(pairs.counts.size());
    }
    return pairs;
  }

  /// The supports of `first` with each two other items, the larger first.
  [[nodiscard]] std::map<std::array<Item, 2>, Count> triples(Item first) const {
    std::map<std::array<Item, 2>, Count> supports;
    for (const std::uint32_t row : rows_of_[first]) {
      for (const Item second : baskets_[row]) {
        for (const Item third : baskets_[row]) {
          if (third < second && second < first) supports[{second, third}] += baskets_.weight(row);
        }
      }
    }
    return supports;
  }

 private:
  Shape shape_;
  Baskets baskets_;
  std::vector<Count> pairs_;
  std::vector<std::vector<std::uint32_t>> rows_of_;
};

/// Counts the triples of some first items with their partners, as a list and as siblings.
void expect_triples(LocalCounter& counter, const Counted& truth, const ItemLists& partners) {
  std::size_t held = 0;
  for (std::size_t number = 1; number <= 12; ++number) {
    const auto first = static_cast<Item>((partners.size() - 1) * number * number / 144 / 2 * 2);
    const ItemSpan siblings = partners[first];
    if (siblings.size() < 2) continue;
    const std::size_t leading = std::min<std::size_t>(siblings.size() - 1, 30);
    const auto triples = truth.triples(first);
    std::vector<Item> prefixes;
    std::vector<std::uint32_t> offsets{0};
    std::vector<Item> extensions;
    std::vector<Count> expected;
    PairCounts expected_frequent;
    for (std::size_t second = 0; second < leading; ++second) {
      prefixes.insert(prefixes.end(), {first, siblings[second]});
      for (std::size_t third = second + 1; third < siblings.size(); ++third) {
        const auto triple = triples.find({siblings[second], siblings[third]});
        extensions.push_back(siblings[third]);
        expected.push_back(triple == triples.end() ? 0 : triple->second);
        if (expected.back() == 0) continue;
        expected_frequent.partners.items.push_back(static_cast<Item>(third));
        expected_frequent.counts.push_back(expected.back());
      }
      offsets.push_back(static_cast<std::uint32_t>(extensions.size()));
      expected_frequent.partners.offsets.push_back(expected_frequent.counts.size());
    }
    std::vector<Count> supports(extensions.size());
    counter.count({2, prefixes, offsets, extensions}, supports, 0);
    EXPECT_TRUE(supports == expected) << first;
    PairCounts frequent;
    counter.count_siblings({{&first, 1}, siblings, leading}, 1, frequent, 0);
    EXPECT_TRUE(frequent.partners.offsets == expected_frequent.partners.offsets) << first;
    EXPECT_TRUE(frequent.partners.items == expected_frequent.partners.items) << first;
    EXPECT_TRUE(frequent.counts == expected_frequent.counts) << first;
    held += frequent.counts.size();
  }
  EXPECT_GT(held, 0U);
}

/// A user's counter, which has only the public members.
class CheapCounter final : public Counter {
 public:
  explicit CheapCounter(Counter& counter) : counter_(counter) {}
  PairCounts count_pairs(std::size_t item_count, Count min_count) override {
    return counter_.count_pairs(item_count, min_count);
  }
  void count(const CandidateBatch& batch, std::span<Count> supports, unsigned worker) override {
    counter_.count(batch, supports, worker);
  }
  [[nodiscard]] bool is_cheap(Item /*first*/) const override { return true; }

 private:
  Counter& counter_;
};

TEST(Counter, ThatIsCheapIsAskedBeforeSubsetsAreLookedUp) {
  std::mt19937 random(1);
  std::vector<std::vector<std::string>> baskets(1500);
  for (auto& basket : baskets) {
    while (basket.size() < 9) basket.push_back(std::to_string(random() % 200));
  }
  const Dataset data = make_dataset(baskets);
  Context context;
  oracle::ListSink expected;
  search(data, {.min_count = 2}, expected, context);
  const auto inner = make_counter(data.baskets(), data.dictionary().size(), context);
  CheapCounter counter(*inner);
  oracle::ListSink sink;
  const SearchStats stats = search_levels(data.dictionary().counts(), data.basket_count(), counter,
                                          {.min_count = 2}, sink, context);
  EXPECT_TRUE(sink.entries() == expected.entries());
  EXPECT_GT(stats.levels.at(2).candidates, 1000U);
  // Nearly every pair of siblings is counted, though many lack their third pair.
  std::map<Item, Count> siblings;
  Count sibling_pairs = 0;
  for (const auto& entry : sink.entries()) {
    if (entry.items.size() == 2) sibling_pairs += siblings[entry.items[0]]++;
  }
  EXPECT_GT(stats.levels.at(2).counted, sibling_pairs * 9 / 10);
}

TEST(Counter, CountsPairsAndTriplesOfEveryShape) {
  for (const Shape& shape : kShapes) {
    SCOPED_TRACE(shape.name);
    const Counted truth(shape);
    const PairCounts all = truth.pairs(1);
    const PairCounts listed = truth.pairs(2);
    unsigned threads = 5;
    for (const Isa isa : supported_isas()) {
      Context context({.threads = threads, .isa = isa});
      threads /= 2;
      auto counter = make_counter(truth.baskets(), shape.items, context);
      const PairCounts pairs = counter->count_pairs(shape.items, shape.min_count);
      EXPECT_TRUE(pairs.partners.offsets == all.partners.offsets);
      EXPECT_TRUE(pairs.partners.items == all.partners.items);
      EXPECT_TRUE(pairs.counts == all.counts);
      expect_triples(dynamic_cast<LocalCounter&>(*counter), truth, all.partners);

      counter = make_counter(truth.baskets(), shape.items, context);
      auto& local = dynamic_cast<LocalCounter&>(*counter);
      EXPECT_TRUE(local.count_listed_pairs(listed.partners) == listed.counts);
      expect_triples(local, truth, listed.partners);
    }
  }
}

}  // namespace
}  // namespace tallyset
