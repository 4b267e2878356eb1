#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "tallyset/dataset.hpp"

namespace tallyset {

using Basket = std::set<std::string>;
using LabelBaskets = std::vector<Basket>;

/// The labels of each basket. Also checks what a Dataset promises: no repeats, true counts, and
/// items in the order of count and bytes.
inline LabelBaskets baskets_of(const Dataset& data) {
  const Dictionary& dictionary = data.dictionary();
  LabelBaskets baskets(data.basket_count());
  std::vector<Count> counts(dictionary.size());
  std::size_t distinct = 0;
  for (std::size_t basket = 0; basket < baskets.size(); ++basket) {
    for (const Item item : data.baskets()[basket]) {
      baskets[basket].emplace(dictionary.label(item));
      ++counts.at(item);
    }
    distinct += baskets[basket].size();
  }
  EXPECT_EQ(distinct, data.baskets().items.size());
  EXPECT_TRUE(std::ranges::equal(counts, dictionary.counts()));
  EXPECT_EQ(dictionary.frequent_size(1), dictionary.size());
  for (Item item = 1; item < dictionary.size(); ++item) {
    EXPECT_LT(std::pair(~counts[item - 1], dictionary.label(item - 1)),
              std::pair(~counts[item], dictionary.label(item)));
  }
  return baskets;
}

}  // namespace tallyset
