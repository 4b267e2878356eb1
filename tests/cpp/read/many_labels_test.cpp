// More labels than one task numbers, so that threads share the work.

#include <gtest/gtest.h>

#include <random>
#include <string>

#include "baskets/item_order.hpp"
#include "read/baskets.hpp"
#include "read/similar_labels.hpp"
#include "tallyset/read.hpp"

namespace tallyset {
namespace {

TEST(ManyLabels, AreNumberedAsFewAre) {
  for (const std::string prefix : {"", "product-code-"}) {
    std::mt19937 random(1);
    LabelBaskets baskets(kLabelsPerTask / 6);
    std::string text;
    for (Basket& basket : baskets) {
      basket.insert(prefix + std::to_string(random() % 12));
      while (basket.size() < 8) basket.insert(prefix + std::to_string(random() % 900'000));
      for (const std::string& label : basket) text += label + ",";
      text.back() = '\n';
    }
    Context context({.threads = 3});
    const ReadResult read = read_bytes(text, {.layout = Layout::kBaskets}, context);
    EXPECT_GT(read.data->dictionary().size(), kLabelsPerTask);
    EXPECT_TRUE(baskets_of(*read.data) == baskets);
  }
}

TEST(ManyLabels, FindTheirVariantsInCase) {
  constexpr Item kLabels = 50'000;
  Labels labels;
  for (Item label = 0; label < kLabels; ++label) labels.push_back("sku" + std::to_string(label));
  for (Item label = 0; label < kLabels; label += 999) {
    labels.push_back("SKU" + std::to_string(label));
  }
  const Dictionary dictionary(labels.entries());
  Context context({.threads = 3});
  const Buffer<Item> first = reading::find_case_variants(dictionary, context);
  ASSERT_EQ(first.size(), dictionary.size());
  for (Item item = 0; item < first.size(); ++item) {
    // The counts are equal, so capitals come first.
    const std::string capitals = "SKU" + std::string(dictionary.label(item).substr(3));
    ASSERT_EQ(first[item], dictionary.find(capitals).value_or(item));
  }
}

}  // namespace
}  // namespace tallyset
