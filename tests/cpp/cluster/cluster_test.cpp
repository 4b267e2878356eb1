#include "tallyset/cluster.hpp"

#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <random>

#include "support/oracle.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"

namespace tallyset::cluster {
namespace {

/// A cluster within this process, which holds each basket 2^doublings times.
struct SimulatedCluster {
  std::vector<std::string> blocks;
  unsigned doublings = 0;

  std::vector<Slice> operator()(const Request& request) const {
    Context context;
    std::map<std::uint64_t, std::vector<std::string>, std::greater<>> shuffled;
    for (const std::string& block : blocks) {
      for (Slice& slice : count_block(request.bytes, block, context)) {
        shuffled[slice.number].push_back(std::move(slice.counts));
      }
    }
    static SliceSum sum;
    std::vector<Slice> totals;
    for (const auto& [number, parts] : shuffled) {
      for (const std::string& part : parts) sum.add(part);
      for (unsigned i = 0; i < doublings; ++i) {
        const std::string half = sum.take(1);
        sum.add(half);
        sum.add(half);
      }
      totals.push_back({number, sum.take(request.min_count)});
    }
    return totals;
  }
};

/// Deals the baskets at random to `partitions` partitions.
ClusterData spread(const Dataset& data, std::size_t partitions, std::mt19937& random,
                   unsigned doublings = 0) {
  Context context;
  std::vector<Baskets> parts(partitions);
  for (std::size_t row = 0; row < data.row_count(); ++row) {
    parts[random() % partitions].append_row(data.baskets(), row);
  }
  ClusterData spread_data{.basket_count = data.basket_count() << doublings};
  SimulatedCluster cluster{.doublings = doublings};
  for (const Baskets& part : parts) {
    for (std::string& block : make_blocks(part, context))
      cluster.blocks.push_back(std::move(block));
    spread_data.fingerprint += fingerprint(data.dictionary(), part, context) << doublings;
  }
  const Dictionary& items = data.dictionary();
  std::vector<DictionaryEntry> entries(items.size());
  for (Item item = 0; item < items.size(); ++item) {
    entries[item] = {items.label(item), items.type(item), items.counts()[item] << doublings};
  }
  spread_data.dictionary = Dictionary(entries);
  spread_data.count = std::move(cluster);
  return spread_data;
}

SearchOptions random_options(const Dataset& data, std::mt19937& random) {
  SearchOptions options;
  options.kind = static_cast<Kind>(random() % 5);
  options.min_count = 1 + random() % 5;
  if (random() % 3 == 0) options.max_size = 1 + random() % 4;
  if (options.kind == Kind::kFree) options.border = static_cast<Border>(random() % 5);
  if (options.kind <= Kind::kFree && random() % 2 == 0) options.depth = 1 + random() % 3;
  if (data.dictionary().size() > 2 && random() % 4 == 0) options.with = {0};
  if (data.dictionary().size() > 2 && random() % 4 == 0) options.without = {1};
  return options;
}

oracle::Sets search_sets(ClusterData data, const SearchOptions& options) {
  Context context;
  oracle::ListSink sink;
  make_cluster_source(std::move(data))->search(options, sink, context);
  oracle::Sets sets = sink.sets();
  for (auto& [set, found] : sets) found.bounds.reset();
  return sets;
}

TEST(Cluster, EveryKindEqualsTheOracleForAnyPartitionAndBatchSize) {
  for (unsigned seed = 0; seed < 400; ++seed) {
    std::mt19937 random(seed);
    const Dataset data = oracle::random_dataset(random, 7, 150);
    const SearchOptions options = random_options(data, random);
    ClusterData cluster = spread(data, 1 + random() % 7, random);
    cluster.batch_size = random() % 4;
    ASSERT_EQ(search_sets(std::move(cluster), options), oracle::Truth(data).search(options))
        << "seed " << seed;
  }
}

TEST(Cluster, WeightedRowsEqualTheOracle) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const Dataset data = oracle::with_random_weights(oracle::random_dataset(random, 7, 60),
                                                     seed % 2 == 0 ? 3 : 40, random);
    const SearchOptions options = random_options(data, random);
    ASSERT_EQ(search_sets(spread(data, 1 + random() % 4, random), options),
              oracle::Truth(data).search(options))
        << "seed " << seed;
  }
}

TEST(Cluster, PackedPartsKeepTheirWeightsBesidePartsWithout) {
  const Dataset plain = make_dataset({{"a"}, {"a", "b"}});
  const Dataset weighted = make_dataset({{"a", "b"}, {}, {"a"}}, std::vector<Count>{5, 6, 7});
  Baskets baskets;
  for (const Dataset* part : {&plain, &weighted, &plain}) {
    unpack_baskets(pack_baskets(part->baskets()), std::vector<Item>{0, 1}, 1, baskets);
  }
  EXPECT_EQ(baskets.weights, (Buffer<Count>{1, 1, 5, 7, 1, 1}));
}

TEST(Cluster, CountsPastThirtyTwoBits) {
  constexpr unsigned kDoublings = 33;
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const Dataset data = oracle::random_dataset(random, 7, 150);
    SearchOptions options = random_options(data, random);
    oracle::Sets expected = oracle::Truth(data).search(options);
    for (auto& [set, found] : expected) found.count <<= kDoublings;
    options.min_count <<= kDoublings;
    ASSERT_EQ(search_sets(spread(data, 3, random, kDoublings), options), expected)
        << "seed " << seed;
  }
}

/// Catalogues that need items of one, two and four bytes, and from one slice to thousands.
TEST(Cluster, GivesTheIndexOfOneMachineOnWideCatalogues) {
  for (const std::size_t items : {200, 1'000, 70'000}) {
    std::mt19937 random(items);
    std::vector<std::vector<std::string>> baskets(items);
    for (std::size_t row = 0; row < items; ++row) {
      for (const std::size_t item :
           {row, (row + 1) % items, (row + 2) % items, std::size_t{random() % 20}}) {
        baskets[row].push_back(std::to_string(item));
      }
    }
    const auto data = std::make_shared<const Dataset>(make_dataset(baskets));
    Context context;
    const MineOptions options{.threshold = {.min_count = 2}};
    const auto expected = build_index(*make_source(data), options, context);
    ASSERT_GE(expected->info().set_count, 2 * items);
    ClusterData parts = spread(*data, 3, random);
    parts.tally = [&](std::size_t item_count) {
      SizeTally tally = tally_sizes(data->baskets(), {}, data->dictionary(), context);
      std::erase_if(tally.holders, [&](const auto& holders) { return holders.item >= item_count; });
      return tally;
    };
    const auto built = build_index(*make_cluster_source(std::move(parts)), options, context);
    EXPECT_TRUE(built->bytes() == expected->bytes()) << items << " items";
  }
}

TEST(Cluster, BlocksFollowTheDistinctBaskets) {
  Baskets baskets;
  std::vector<Item> basket{0, 1, 2, 3, 4};
  for (int copy = 0; copy < 10'000; ++copy) {
    std::ranges::next_permutation(basket);
    baskets.push_back(basket);
  }
  Context context;
  const std::vector<std::string> blocks = make_blocks(baskets, context);
  ASSERT_EQ(blocks.size(), 1);
  EXPECT_LT(blocks[0].size(), 100);
}

TEST(Cluster, LongBasketsOverAWideCatalogueAreCutIntoSeveralBlocks) {
  Baskets baskets;
  std::vector<Item> basket(5'000);
  for (Item row = 0; row < 7; ++row) {
    std::iota(basket.begin(), basket.end(), row * 5'000);
    baskets.push_back(basket);
  }
  Context context;
  const std::vector<std::string> blocks = make_blocks(baskets, context);
  ASSERT_EQ(blocks.size(), 3);
  const std::size_t bytes = blocks[0].size() + blocks[1].size() + blocks[2].size();
  EXPECT_EQ(bytes / (basket.size() * sizeof(std::uint16_t)), baskets.size());
}

TEST(Cluster, RefusesPackedBasketsThatAreCutShort) {
  const std::string packed = pack_baskets(oracle::from_words("abc ab - d").baskets());
  const std::vector<Item> numbers{0, 1, 2, 3};
  for (std::size_t size = 0; size < packed.size(); ++size) {
    Baskets baskets;
    EXPECT_THROW(unpack_baskets(packed.substr(0, size), numbers, 0, baskets), DataError) << size;
  }
}

}  // namespace
}  // namespace tallyset::cluster
