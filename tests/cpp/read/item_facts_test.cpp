#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tallyset/error.hpp"
#include "tallyset/read.hpp"

namespace tallyset {
namespace {

using Pairs = std::set<std::pair<std::string, std::string>>;

ReadResult read(std::string_view text, const ReadOptions& options) {
  Context context;
  return read_bytes(text, options, context);
}

Pairs tied_pairs(const Dictionary& dictionary) {
  Pairs pairs;
  for (Item left = 0; left < dictionary.size(); ++left) {
    for (Item right = 0; right < dictionary.size(); ++right) {
      if (dictionary.key(left) < dictionary.key(right) && dictionary.by_construction(left, right))
        pairs.emplace(dictionary.key(left), dictionary.key(right));
    }
  }
  return pairs;
}

constexpr std::string_view kOrders =
    "order,item,aisle,town,title\n"
    "1,tea,hot,Ayr,Tea\n1,jam,sweet,Ayr,Jam\n2,tea,hot,Ely,Tea\n2,figs,sweet,Ely,Jam\n"
    "3,jam,sweet,Ely,Jam\n";

TEST(ItemFacts, TieTheValuesOfOneColumn) {
  EXPECT_EQ(tied_pairs(read("x,y\na,c\nb,c\na,d\n", {.layout = Layout::kTable}).data->dictionary()),
            (Pairs{{"x=a", "x=b"}, {"y=c", "y=d"}}));
}

// Figs were sold only in Ely, and two aisles can meet in a basket: both are findings.
TEST(ItemFacts, TieAnItemToItsCategoryButNotToItsTown) {
  const ReadResult result =
      read(kOrders, {.id = {"order"}, .item = "item", .tag = {"aisle", "town"}});
  const Dictionary& dictionary = result.data->dictionary();
  EXPECT_EQ(tied_pairs(dictionary), (Pairs{{"aisle=hot", "tea"},
                                           {"aisle=sweet", "figs"},
                                           {"aisle=sweet", "jam"},
                                           {"town=Ayr", "town=Ely"}}));
  EXPECT_TRUE(dictionary.is_tag(dictionary.require("town=Ely")));
  EXPECT_FALSE(dictionary.is_tag(dictionary.require("tea")));
}

TEST(ItemFacts, FollowASelection) {
  const ReadResult result =
      read(kOrders, {.id = {"order"}, .item = "item", .tag = {"aisle"}, .name = "title"});
  const Dictionary& all = result.data->dictionary();
  std::vector<Item> items{all.require("Tea"), all.require("figs"), all.require("aisle=sweet")};
  std::ranges::sort(items);
  const Dictionary some = all.select(items);
  EXPECT_EQ(tied_pairs(some), (Pairs{{"aisle=sweet", "figs"}}));
  EXPECT_EQ(some.label(some.require("figs")), "Jam (figs)");
  EXPECT_EQ(some.key(some.require("Tea")), "tea");
}

TEST(ItemFacts, ThatDoNotFitAreRefused) {
  const Dictionary keys = make_dataset({{"a", "b"}}).dictionary();
  for (const std::vector<ItemFacts>& facts :
       std::vector<std::vector<ItemFacts>>{{{.name = "x"}},
                                           {{.name = "x"}, {.name = "x"}},
                                           {{.name = "b"}, {}},
                                           {{.own_tags = {1}}, {}},
                                           {{.own_tags = {2}}, {.tag = true}}}) {
    EXPECT_THROW(static_cast<void>(keys.with_facts(facts)), DataError);
  }
}

TEST(Weights, CostOneRowAndAreSharedOutExactly) {
  const ReadResult result =
      read("goods,n\na|b,6000000000\na,4e9\n",
           {.item = "goods", .split = '|', .weight = "n", .check_share = 0.25});
  EXPECT_EQ(result.data->row_count(), 2U);
  EXPECT_EQ(result.data->basket_count(), 7'500'000'000U);
  EXPECT_EQ(result.kept_back->dictionary().counts()[1], 1'500'000'000U);
}

TEST(Values, ComeFromUtilityFilesWithRepeatsAddedUp) {
  const ReadResult result = read("# note\n1 2 1:10:3 2.5 4.5\n\n2:7:7\n", {});
  EXPECT_TRUE(std::ranges::equal(result.data->values(), std::vector{7.5, 2.5, 7.0}));
  EXPECT_EQ(result.data->dictionary().label(result.data->baskets()[0][0]), "1");
}

}  // namespace
}  // namespace tallyset
