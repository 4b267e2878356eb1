// Frequent sets of rows tall enough to be swept, against a tally of every row's subsets.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

#include "support/oracle.hpp"
#include "tallyset/search.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kMostRowItems = 5;
constexpr unsigned kItemBits = 12;

/// A set is its rising items, each plus one, as the digits of a number.
using Supports = std::unordered_map<std::uint64_t, Count>;

std::uint64_t key_of(std::vector<Item> items) {
  std::ranges::sort(items);
  std::uint64_t key = 0;
  for (const Item item : items) key = key << kItemBits | (item + 1);
  return key;
}

/// Half the items come from a few common ones, and some follow the one before.
Dataset tall_dataset(std::size_t items) {
  std::mt19937 random(static_cast<unsigned>(items));
  std::vector<std::vector<std::string>> baskets(260'000);
  for (std::vector<std::string>& basket : baskets) {
    std::size_t item = 0;
    for (std::size_t left = random() % (kMostRowItems + 1); left > 0; --left) {
      const bool follows = item % 4 == 1;
      item = follows ? item + 1 : random() % (random() % 2 == 0 ? items / 10 : items);
      basket.push_back(std::to_string(item));
    }
  }
  return make_dataset(baskets);
}

Supports tally_subsets(const Dataset& data) {
  Supports supports;
  std::vector<Item> subset;
  for (std::size_t row = 0; row < data.row_count(); ++row) {
    const ItemSpan items = data.baskets()[row];
    for (unsigned mask = 1; (mask >> items.size()) == 0; ++mask) {
      subset.clear();
      for (std::size_t at = 0; at < items.size(); ++at) {
        if (((mask >> at) & 1U) != 0) subset.push_back(items[at]);
      }
      ++supports[key_of(subset)];
    }
  }
  return supports;
}

std::vector<oracle::ListSink::Entry> listed(const Dataset& data, const SearchOptions& options,
                                            const ContextOptions& resources) {
  Context context(resources);
  oracle::ListSink sink;
  search(data, options, sink, context);
  return sink.entries();
}

// Of 2000 items only the commoner are swept, and at a count of 4 some of those keep to lists.
TEST(TallRows, GiveTheFrequentSetsInOneOrderOnAnyThreads) {
  for (const std::size_t items : {400, 2000}) {
    const Dataset data = tall_dataset(items);
    const Supports all = tally_subsets(data);
    const std::array<SearchOptions, 4> requests{{{.min_count = 4},
                                                 {.min_count = 25},
                                                 {.min_count = 25, .max_size = 2},
                                                 {.min_count = 25, .without = {3}}}};
    for (SearchOptions options : requests) {
      options.kind = Kind::kFrequent;
      Supports expected;
      for (const auto& [key, count] : all) {
        bool is_wanted = count >= options.min_count;
        std::size_t size = 0;
        for (std::uint64_t rest = key; rest != 0; rest >>= kItemBits, ++size) {
          const auto item = static_cast<Item>(rest % (1U << kItemBits) - 1);
          is_wanted = is_wanted && std::ranges::count(options.without, item) == 0;
        }
        if (is_wanted && size <= options.max_size) expected[key] = count;
      }
      const auto entries = listed(data, options, {.threads = 1});
      Supports found;
      for (const auto& entry : entries) found[key_of(entry.items)] += entry.found.count;
      EXPECT_GT(expected.size(), items);
      EXPECT_TRUE(found == expected) << items << " items at " << options.min_count;
      EXPECT_TRUE(listed(data, options, {.threads = 5, .isa = Isa::kPortable}) == entries);
    }
  }
}

}  // namespace
}  // namespace tallyset
