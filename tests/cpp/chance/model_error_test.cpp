// Baskets of a few unrelated items, weighted by their exact chances. There is no noise, so any
// finding comes from the error of the size model.

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "tallyset/bundles.hpp"
#include "tallyset/dependence.hpp"
#include "tallyset/rules.hpp"
#include "tallyset/source.hpp"

namespace tallyset {
namespace {

/// A number for each item, or for each set of items as a mask.
using Reals = std::vector<double>;

enum class Draw : std::uint8_t { kConditionalPoisson, kInTurn, kAtRates };

bool holds(std::size_t basket, std::size_t item) { return ((basket >> item) & 1U) != 0; }

/// Each of the sizes from `smallest` to `largest` is as likely as the others.
Reals chances_at_sizes(const Reals& shares, Draw draw, int smallest, int largest) {
  Reals chances(std::size_t{1} << shares.size());
  Reals by_size(shares.size() + 1);
  chances[0] = 1;
  for (std::size_t basket = 0; basket < chances.size(); ++basket) {
    by_size[std::popcount(basket)] += chances[basket];
    double left = 0;
    for (std::size_t item = 0; item < shares.size(); ++item) {
      if (!holds(basket, item)) left += shares[item];
    }
    for (std::size_t item = 0; item < shares.size(); ++item) {
      if (holds(basket, item)) continue;
      chances[basket | (std::size_t{1} << item)] +=
          chances[basket] * shares[item] / (draw == Draw::kInTurn ? left : 1);
    }
  }
  for (std::size_t basket = 0; basket < chances.size(); ++basket) {
    const int size = std::popcount(basket);
    chances[basket] = size < smallest || size > largest ? 0 : chances[basket] / by_size[size];
  }
  return chances;
}

/// Each shopper buys everything at a log-normal rate of their own.
Reals chances_at_rates(const Reals& shares, double usual_rate) {
  Reals chances(std::size_t{1} << shares.size());
  for (int half_deviations = -5; half_deviations <= 5; ++half_deviations) {
    const double rate = usual_rate * std::exp(half_deviations * 0.4);
    for (std::size_t basket = 0; basket < chances.size(); ++basket) {
      double chance = std::exp(-half_deviations * half_deviations / 8.0);
      for (std::size_t item = 0; item < shares.size(); ++item) {
        const double lacking = std::exp(-rate * shares[item]);
        chance *= holds(basket, item) ? 1 - lacking : lacking;
      }
      chances[basket] += chance;
    }
  }
  return chances;
}

Dataset unrelated_baskets(Draw draw, unsigned seed, double baskets) {
  std::mt19937 random(seed);
  Reals shares(5 + seed % 8);
  const double skew = 0.5 + static_cast<double>(random() % 20) / 10;
  for (std::size_t item = 0; item < shares.size(); ++item) {
    shares[item] = std::pow(static_cast<double>(item + 1), -skew);
  }
  const auto smallest = static_cast<int>(2 + random() % (shares.size() / 2));
  const int largest = smallest + static_cast<int>(random() % (shares.size() - smallest));
  const Reals chances = draw == Draw::kAtRates ? chances_at_rates(shares, largest)
                                               : chances_at_sizes(shares, draw, smallest, largest);
  const double total = std::accumulate(chances.begin(), chances.end(), 0.0);
  std::vector<std::vector<std::string>> rows(chances.size());
  std::vector<Count> weights;
  for (std::size_t basket = 0; basket < chances.size(); ++basket) {
    for (std::size_t item = 0; item < shares.size(); ++item) {
      if (holds(basket, item)) rows[basket].push_back(std::to_string(item));
    }
    weights.push_back(static_cast<Count>(std::llround(chances[basket] / total * baskets)));
  }
  return make_dataset(rows, weights);
}

TEST(SizeModel, NoNumberOfBasketsTurnsItsErrorIntoAFinding) {
  Context context;
  Count explained_by_size = 0;
  for (const Draw draw : {Draw::kConditionalPoisson, Draw::kInTurn, Draw::kAtRates}) {
    for (unsigned seed = 0; seed < 16; ++seed) {
      SCOPED_TRACE(std::to_string(static_cast<int>(draw)) + ", seed " + std::to_string(seed));
      const auto data = make_source(
          std::make_shared<Dataset>(unrelated_baskets(draw, seed, seed % 16 < 8 ? 1e6 : 1e8)));
      const Source& source = *data;
      const Dependences sets = find_dependences(source, {}, context);
      EXPECT_EQ(sets.found, 0U);
      explained_by_size += sets.explained_by_size;
      EXPECT_EQ(find_bundles(source, {}, context).found, 0U);
      const auto count_rules = [&](const RuleOptions& options) {
        return find_rules(
                   source, options, [](Frame&& /*rules*/) {}, context)
            .listed;
      };
      EXPECT_EQ(count_rules({}), 0U);
      RuleOptions negative{.threshold = {.min_count = 1}};
      negative.negative = true;
      negative.max_size = 3;
      EXPECT_EQ(count_rules(negative), 0U);
    }
  }
  EXPECT_GT(explained_by_size, 1000U);
}

}  // namespace
}  // namespace tallyset
