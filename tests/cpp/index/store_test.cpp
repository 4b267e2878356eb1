#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "index/indexes.hpp"
#include "sources/index/basket_store.hpp"
#include "tallyset/error.hpp"

namespace tallyset::test {
namespace {

using Keys = std::vector<std::vector<std::string>>;

std::map<std::set<std::string>, Count> contents(const Dataset& data) {
  std::map<std::set<std::string>, Count> baskets;
  for (std::size_t row = 0; row < data.row_count(); ++row) {
    std::set<std::string> keys;
    for (const Item item : data.baskets()[row]) keys.emplace(data.dictionary().key(item));
    if (data.baskets().weight(row) != 0) baskets[keys] += data.baskets().weight(row);
  }
  return baskets;
}

Keys random_baskets(std::size_t rows, std::size_t longest, std::size_t items,
                    std::mt19937& random) {
  Keys baskets(rows);
  for (auto& basket : baskets) {
    basket.resize(random() % (longest + 1));
    for (std::string& key : basket) key = std::to_string(random() % items);
  }
  return baskets;
}

std::shared_ptr<const Index> store_of(const Dataset& data, Context& context) {
  return store_baskets(*oracle::source_of(data), {}, context);
}

TEST(BasketStore, GivesBackTheBasketsWithTheirWeights) {
  Context context({.threads = 1});
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const Keys baskets = random_baskets(seed * 7, 1 + seed % 9, seed % 2 == 0 ? 6 : 30'000, random);
    std::vector<Count> weights(seed % 3 == 0 ? 0 : baskets.size());
    for (Count& weight : weights) weight = Count{random() % 3} << (seed % 3 == 1 ? 0U : 40U);
    const Dataset data = make_dataset(baskets, weights);
    const auto store = store_of(data, context);
    ASSERT_EQ(contents(*store->data()), contents(data)) << seed;
    EXPECT_EQ(store->info().set_count, contents(data).size());
    EXPECT_EQ(store->basket_count(), data.basket_count());
    EXPECT_EQ(store->fingerprint(context), store->info().fingerprint);
    EXPECT_EQ(store_baskets(*store, {}, context)->bytes(), store->bytes());
  }
}

TEST(BasketStore, HasTheSameBlocksOnAnyNumberOfThreads) {
  Context one({.threads = 1});
  Context three({.threads = 3});
  constexpr Item kItems = 800;
  std::vector<std::string> keys;
  for (Item item = 0; item < kItems; ++item) keys.push_back(std::to_string(item));
  std::vector<DictionaryEntry> labels;
  for (const std::string& key : keys) labels.push_back({key});
  // Each row lacks another item, so what the rows add to their shared starts fills two blocks.
  ItemLists rows;
  for (Item missing = 0; missing < kItems; ++missing) {
    for (Item item = 0; item < kItems; ++item) {
      if (item != missing) rows.items.push_back(item);
    }
    rows.offsets.push_back(rows.items.size());
  }
  const Dataset data = make_dataset(labels, std::move(rows), one);
  const auto store = store_of(data, three);
  EXPECT_EQ(store->bytes(), store_of(data, one)->bytes());
  EXPECT_EQ(store->fingerprint(one), fingerprint(data.dictionary(), data.baskets(), one));
}

TEST(BasketStore, SaysWhetherItWouldBeSmaller) {
  Context context({.threads = 1});
  std::mt19937 random(1);
  for (const std::size_t items : {8, 40, 3000}) {
    const auto source = oracle::source_of(make_dataset(random_baskets(10'000, 8, items, random)));
    const std::uint64_t size = store_baskets(*source, {}, context)->info().file_size;
    EXPECT_TRUE(store_is_below(*source, 20 * size, context));
    EXPECT_TRUE(store_is_below(*source, size + size / 8, context));
    EXPECT_FALSE(store_is_below(*source, size, context));
    EXPECT_FALSE(store_is_below(*source, size / 20, context));
  }
}

TEST(BasketStore, SurvivesChangesUnderAMatchingChecksum) {
  Context context({.threads = 1});
  const std::string bytes(store_of(oracle::from_words("abcd abc abc ce - bde"), context)->bytes());
  std::size_t refused = 0;
  for (std::size_t at = 0; at + sizeof(std::uint64_t) < bytes.size(); ++at) {
    for (unsigned bit = 0; bit < 8; ++bit) {
      std::string changed = bytes.substr(0, bytes.size() - sizeof(std::uint64_t));
      changed[at] = static_cast<char>(changed[at] ^ 1U << bit);
      seal_file(changed);
      try {
        const auto store = index_from_bytes(changed, context);
        Count total = 0;
        for (const auto& [keys, weight] : contents(*store->data())) total += weight;
        EXPECT_EQ(total, store->basket_count());
      } catch (const DataError&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, bytes.size());
}

/// A store of one item and one block, which claims these sizes and has 1000 bytes for each stream.
std::string boastful_store(std::uint64_t rows, std::uint64_t entries, std::uint64_t stream_bytes) {
  Context context({.threads = 1});
  const auto real = store_of(oracle::from_words("a"), context);
  CheckedFile file = check_file(real->bytes(), "");
  file.sections.varint();
  file.sections.text();
  std::string bytes(
      real->bytes().substr(0, real->bytes().size() - sizeof(std::uint64_t) - file.sections.left()));
  for (const std::uint64_t number : {std::uint64_t{1}, rows, entries}) put_varint(bytes, number);
  for (std::size_t stream = 0; stream < kStoreStreams; ++stream) {
    put_varint(bytes, stream_bytes);
    put_text(bytes, std::string(1000, '\0'));
  }
  seal_file(bytes);
  return bytes;
}

TEST(BasketStore, RefusesHugeClaimsWithinTheMemoryLimit) {
  Context context({.threads = 1, .memory_limit = std::size_t{64} << 20U});
  EXPECT_THROW(index_from_bytes(boastful_store(1, Count{1} << 40U, 1), context), LimitError);
  EXPECT_THROW(index_from_bytes(boastful_store(30'000'000, 1, 30'000'000), context), LimitError);
  EXPECT_THROW(index_from_bytes(boastful_store(1, 1, Count{1} << 40U), context), DataError);
  EXPECT_THROW(index_from_bytes(boastful_store(Count{1} << 40U, 1, 1), context), DataError);
  EXPECT_THROW(index_from_bytes(boastful_store(1, ~Count{0}, 1), context), DataError);
}

}  // namespace
}  // namespace tallyset::test
