#include <xxhash.h>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "analyses/check/recount.hpp"
#include "base/printable.hpp"
#include "base/text.hpp"
#include "base/tuning.hpp"
#include "baskets/rows.hpp"
#include "tallyset/check.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

/// Stands for a hidden item that the recommender never saw.
constexpr Item kUnseen = ~Item{0};

/// An item of the other baskets.
struct Match {
  Item item;
  std::uint64_t hash;
  bool is_tag;
  bool may_hide;
};

/// Baskets with an item hidden, in the recommender's items. Each stands for `weights` of them.
struct Trials {
  ItemLists rests;
  std::vector<Item> hidden;
  std::vector<Count> weights;
};

std::vector<Match> match_items(const Recommender& recommender, const Dictionary& other) {
  std::vector<Match> matches;
  for (Item item = 0; item < other.size(); ++item) {
    const std::string_view key = other.key(item);
    const std::optional<Item> known = check::find_by_key(recommender.dictionary(), key);
    matches.push_back({known.value_or(kUnseen), XXH3_64bits(key.data(), key.size()),
                       other.is_tag(item),
                       recommender.may_suggest(known) && (known || !other.is_tag(item))});
  }
  return matches;
}

/// Hides each item that may be hidden in an equal share of `weight` baskets. The baskets that are
/// left over go to the items that come first in an order that the basket's own hash shuffles.
void add_trials(ItemSpan basket, Count weight, std::span<const Match> matches, Trials& trials) {
  std::uint64_t seed = 0;
  std::size_t size = 0;
  for (const Item item : basket) {
    seed += matches[item].hash;
    size += matches[item].is_tag && !matches[item].may_hide ? 0 : 1;
  }
  if (size < 2) return;
  std::vector<std::pair<std::uint64_t, Item>> order;
  for (const Item item : basket) {
    const Match& match = matches[item];
    if (!match.may_hide) continue;
    order.emplace_back(XXH3_64bits_withSeed(&match.hash, sizeof(match.hash), seed), item);
  }
  std::ranges::sort(order);
  for (std::size_t at = 0; at < order.size() && at < weight; ++at) {
    const Item hidden = order[at].second;
    for (const Item item : basket) {
      const Item known = matches[item].item;
      if (item != hidden && known != kUnseen) trials.rests.items.push_back(known);
    }
    trials.rests.offsets.push_back(trials.rests.items.size());
    trials.hidden.push_back(matches[hidden].item);
    trials.weights.push_back(weight / order.size() + (at < weight % order.size() ? 1 : 0));
  }
}

}  // namespace

HitRates measure_hits(const Recommender& recommender, const Source& other, std::size_t top,
                      Context& context) {
  if (other.data() == nullptr) {
    throw UsageError("suggestions are checked on baskets, and this index holds only counts");
  }
  const Dictionary& dictionary = recommender.dictionary();
  const std::vector<Match> matches = match_items(recommender, other.dictionary());
  const Baskets baskets = merge_equal_rows(other.data()->baskets(), context);
  Trials trials;
  for (std::size_t row = 0; row < baskets.size(); ++row) {
    if (row % tuning::kBasketsPerTask == 0) context.checkpoint();
    add_trials(baskets[row], baskets.weight(row), matches, trials);
  }
  if (trials.hidden.empty()) {
    throw DataError(
        "no basket of the check data has an item to hide: that takes two or more items, one of "
        "which may be suggested");
  }

  HitRates rates;
  // For each item, the commoner ones that may be suggested.
  std::vector<Count> places(dictionary.size());
  for (Item item = 0; item < dictionary.size(); ++item) {
    places[item] = rates.allowed_items;
    rates.allowed_items += recommender.may_suggest(item) ? 1 : 0;
  }
  for (std::size_t trial = 0; trial < trials.hidden.size(); ++trial) {
    const Item hidden = trials.hidden[trial];
    rates.baskets += trials.weights[trial];
    if (hidden == kUnseen) continue;
    const auto skipped =
        static_cast<Count>(std::ranges::count_if(trials.rests[trial], [&](Item item) {
          return item < hidden && recommender.may_suggest(item);
        }));
    if (places[hidden] - skipped < top) rates.best_seller_hits += trials.weights[trial];
  }

  std::vector<char> suggested(dictionary.size(), 0);
  const auto count_hits = [&](Frame&& frame) {
    const auto& numbers = frame.get<Buffer<Count>>("basket");
    const auto& ranks = frame.get<Buffer<Count>>("rank");
    const auto& items = frame.get<ItemLists>("item").items;
    for (std::size_t at = 0; at < items.size(); ++at) {
      const std::size_t trial = numbers[at] - 1;
      suggested[items[at]] = 1;
      if (ranks[at] == 1) rates.served += trials.weights[trial];
      if (items[at] == trials.hidden[trial]) rates.hits += trials.weights[trial];
    }
  };
  recommender.recommend(trials.rests, top, count_hits, context);
  rates.suggested_items = static_cast<Count>(std::ranges::count(suggested, 1));
  return rates;
}

Frame HitRates::frame() const {
  const auto share = [](Count part, Count whole) {
    return Buffer<double>{whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole)};
  };
  return {{{"baskets", Buffer<Count>{baskets}},
           {"hit_rate", share(hits, baskets)},
           {"best_seller_hit_rate", share(best_seller_hits, baskets)},
           {"coverage", share(suggested_items, allowed_items)}}};
}

std::string HitRates::text() const {
  const auto percent = [&](Count part) {
    return display_real(100 * static_cast<double>(part) / static_cast<double>(baskets), 3) + "%";
  };
  std::string text = "found the hidden item in " + percent(hits) + " of " +
                     count_of(baskets, "other basket") + ", against " + percent(best_seller_hits) +
                     " for the best-sellers";
  return served == baskets ? text : text + "; only " + percent(served) + " got a suggestion";
}

}  // namespace tallyset
