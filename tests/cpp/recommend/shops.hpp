#pragma once

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "base/frames.hpp"
#include "support/oracle.hpp"
#include "tallyset/recommend.hpp"

namespace tallyset::test {

/// A string is a basket, and a letter an item.
using Letters = std::vector<std::string>;

inline Dataset dataset_of(const Letters& baskets, const std::vector<Count>& weights = {}) {
  std::vector<std::vector<std::string>> lists;
  for (const std::string& basket : baskets) {
    std::vector<std::string>& list = lists.emplace_back();
    for (const char letter : basket) list.emplace_back(1, letter);
  }
  return make_dataset(lists, weights);
}

/// Baskets of a few groups of the first `items` letters, with some items dropped and some added.
inline Letters random_shop(unsigned seed, std::size_t baskets, std::size_t items = 14) {
  std::mt19937 random(seed);
  const auto any_item = [&] { return static_cast<char>('a' + random() % items); };
  Letters groups(items);
  for (std::string& group : groups) group = {any_item(), any_item(), any_item()};
  Letters shop(baskets);
  for (std::string& basket : shop) {
    for (std::size_t left = random() % 20 == 0 ? 8 : 1; left > 0; --left) {
      for (const char item : groups[random() % groups.size()]) {
        if (random() % 8 != 0) basket += item;
      }
    }
    if (random() % 4 == 0) basket += any_item();
    std::ranges::sort(basket);
    basket.erase(std::unique(basket.begin(), basket.end()), basket.end());
  }
  return shop;
}

inline bool holds(const std::string& basket, char item) {
  return basket.find(item) != std::string::npos;
}

/// The baskets that hold all of `present` and none of `absent`.
inline Count count_in(const Letters& baskets, const std::string& present,
                      const std::string& absent = "") {
  return static_cast<Count>(std::ranges::count_if(baskets, [&](const std::string& basket) {
    const auto is_held = [&](char item) { return holds(basket, item); };
    return std::ranges::all_of(present, is_held) && std::ranges::none_of(absent, is_held);
  }));
}

inline std::string letters_at(const Frame& frame, std::string_view column, std::size_t record,
                              const Dictionary& dictionary) {
  std::string letters;
  for (const Item item : frame.get<ItemLists>(column)[record]) letters += dictionary.label(item);
  return letters;
}

inline Frame suggest(const Recommender& recommender, const std::string& basket, std::size_t top) {
  return recommender.recommend(
      translate_baskets(dataset_of({basket}), recommender.dictionary()).baskets, top);
}

/// The suggested items, best first.
inline std::string best_for(const Recommender& recommender, const std::string& basket,
                            std::size_t top) {
  const Frame frame = suggest(recommender, basket, top);
  std::string items;
  for (std::size_t at = 0; at < frame.size(); ++at) {
    items += letters_at(frame, "item", at, recommender.dictionary());
  }
  return items;
}

inline Recommender recommender_of(const Dataset& data, const RuleOptions& options = {},
                                  unsigned threads = 1) {
  Context context({.threads = threads});
  return {*oracle::source_of(data), options, context};
}

}  // namespace tallyset::test
