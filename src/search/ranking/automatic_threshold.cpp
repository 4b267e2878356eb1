#include "tallyset/automatic_threshold.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <string>
#include <tuple>

#include "base/hashing.hpp"
#include "base/real.hpp"
#include "baskets/items.hpp"
#include "baskets/row_parts.hpp"
#include "search/ranking/ladder.hpp"
#include "search/ranking/pair_limits.hpp"
#include "search/ranking/shapes.hpp"
#include "search/ranking/top.hpp"
#include "tallyset/mine.hpp"
#include "tallyset/threshold.hpp"

namespace tallyset {
namespace {

/// The steps down, and how close the two ends must come, as factors on the ladder.
constexpr double kStep = 3;
constexpr double kCloseEnough = 1.1;
/// When many items tie, a budget can fall between all of them and none. It then stretches so far.
constexpr Count kStretch = 20;
/// With so many entries of data for each set of the budget, a trial costs its pass over the data
/// and not its sets. One search for the commonest sets then answers all the trials sooner.
constexpr std::size_t kEntriesPerSet = 20;

/// Lowers `fitting`, at which `fits` holds, until it fails or `floor` is reached. Then it narrows
/// the gap to a factor of `precision`.
template <typename Fits>
Count descend(const Ladder& ladder, Count fitting, Count floor, double precision,
              const Fits& fits) {
  Count too_low = 0;
  while (fitting > floor && fitting > too_low + 1) {
    if (too_low != 0 && ladder.gap(too_low, fitting) < precision) break;
    const Count trial =
        too_low == 0 ? ladder.below(fitting, kStep, floor) : ladder.between(too_low, fitting);
    (fits(trial) ? fitting : too_low) = trial;
  }
  return fitting;
}

/// The counts of the items that are not `removed`, which are rising.
std::vector<Count> counts_without(const Source& source, ItemSpan removed) {
  std::vector<Count> counts;
  for (Item item = 0; item < source.dictionary().size(); ++item) {
    if (!std::ranges::binary_search(removed, item)) {
      counts.push_back(source.dictionary().counts()[item]);
    }
  }
  return counts;
}

/// A low threshold at which `search` has at most `most` sets.
Count fit_sets(const Source& source, SearchOptions search, Count most, Count floor,
               Context& context) {
  const std::vector<Count> counts = counts_without(source, search.without);
  // Above the count of item k, k items are frequent, and they make fewer than 2^k sets.
  const auto safe_items = static_cast<std::size_t>(std::bit_width(most | 1U) - 1);
  if (safe_items >= counts.size() || counts[safe_items] < floor) return floor;
  Count lowest = count_with_quick_pairs(source, floor, PairCounting::kOften, context);
  if (most < counts.size()) lowest = std::max(lowest, counts[most] + 1);
  const bool is_large = source.data() != nullptr && lowest <= counts[safe_items] &&
                        source.data()->baskets().items.size() / kEntriesPerSet > most;
  if (is_large) {
    search.min_count = lowest;
    search.min_size = 1;
    const auto commonest = top_sets(source, search, most + 1, context).sets;
    if (commonest->size() > most) lowest = commonest->count(most) + 1;
  }
  const Count fitting = std::max(counts[safe_items] + 1, lowest);
  return descend(Ladder(counts[0]), fitting, floor, kCloseEnough, [&](Count trial) {
    search.min_count = trial;
    return trial >= lowest &&
           (is_large || tally_shapes(source, search, {.sets = real(most) + 1}, context));
  });
}

Count lowest_allowed(const Source& source, const Budget& budget) {
  return std::max(source.stored_min_count(),
                  std::clamp<Count>(source.basket_count() / 100, 1, budget.evidence));
}

Count within_wanted(const Source& source, const Workload& work, Count min_count) {
  for (const Item item : work.wanted) {
    min_count = std::min(min_count, source.dictionary().counts()[item]);
  }
  return std::max<Count>({min_count, source.stored_min_count(), 1});
}

/// For each item, a number that is equal for two items only if the same rows hold them, but for a
/// chance of one in 2^64.
std::vector<std::uint64_t> cover_hashes(const Dataset& data, Context& context) {
  const Baskets& rows = data.baskets();
  const auto add = [&](Run run, std::uint64_t* hashes) {
    for (std::size_t row = run.first; row < run.end; ++row) {
      std::uint64_t hash = row + 1;
      for (int round = 0; round < 3; ++round) {
        hash *= kHashMultiplier;
        hash ^= hash >> 32U;
      }
      for (const Item item : rows[row]) hashes[item] += hash;
    }
  };
  return sum_over_rows<std::uint64_t>(rows, data.dictionary().size(), context, add);
}

}  // namespace

std::vector<Item> set_aside_items(const Source& source, ItemSpan wanted, ItemSpan without,
                                  Context& context) {
  const std::span<const Count> counts = source.dictionary().counts();
  std::vector<char> ignored(counts.size());
  for (const Item item : without) ignored[item] = 1;
  const Count common = source.basket_count() - source.basket_count() / 10;
  std::vector<Item> aside;
  std::vector<Item> rest;
  for (Item item = 0; item < counts.size(); ++item) {
    if (ignored[item] != 0) continue;
    const bool constant = counts[item] > common || counts[item] == source.basket_count();
    (constant ? aside : rest).push_back(item);
  }
  const auto count_of = [&](Item item) { return counts[item]; };
  if (source.data() != nullptr && std::ranges::adjacent_find(rest, {}, count_of) != rest.end()) {
    const std::vector<std::uint64_t> hashes = cover_hashes(*source.data(), context);
    std::ranges::sort(rest, {}, [&](Item item) { return std::tuple(hashes[item], item); });
    for (std::size_t at = 1; at < rest.size(); ++at) {
      if (hashes[rest[at]] == hashes[rest[at - 1]]) aside.push_back(rest[at]);
    }
  }
  std::erase_if(aside, [&](Item item) { return std::ranges::count(wanted, item) != 0; });
  sort_distinct(aside);
  return aside;
}

Count lowest_min_count(const Source& source, const Workload& work) {
  return within_wanted(source, work, lowest_allowed(source, work.budget));
}

Count choose_min_count(const Source& source, const Workload& work, Context& context) {
  SearchOptions search{.kind = work.kind,
                       .min_size = 0,
                       .max_size = std::min(work.max_size, source.stored_max_size()),
                       .without = work.without};
  search.without.insert(search.without.end(), work.set_aside.begin(), work.set_aside.end());
  sort_distinct(search.without);
  const Count floor = lowest_allowed(source, work.budget);
  Count chosen = fit_sets(source, search, work.budget.sets, floor, context);
  const std::vector<Count> counts = counts_without(source, search.without);
  if (counts.size() >= 2 && counts[1] < chosen) {
    chosen = fit_sets(source, search, work.budget.sets * kStretch, floor, context);
  }
  // The budget leaves out the pairs of the items that are set aside.
  if (!work.set_aside.empty()) chosen = count_with_affordable_pairs(source, chosen, context);
  chosen = within_wanted(source, work, chosen);
  if (!work.fits || !work.fits(chosen) || counts.empty()) return chosen;
  return descend(Ladder(std::max(chosen, counts[0])), chosen, floor, HUGE_VAL, [&](Count trial) {
    return count_with_affordable_pairs(source, trial, context) == trial && work.fits(trial);
  });
}

// At a threshold c there are no more frequent pairs than the frequent items can form, and no more
// than one for every c times that a pair of them meets.
Count choose_pair_min_count(const Source& source, const Workload& work, Context& context) {
  const std::span<const Count> counts = source.dictionary().counts();
  const Count floor = lowest_allowed(source, work.budget);
  double entries = 0;
  for (const Count count : counts) entries += real(count);
  const double most = std::max(real(work.budget.sets), entries);
  const auto fits = [&](Count trial) {
    const std::size_t items = source.dictionary().frequent_size(trial);
    return real(items) * real(items) / 2 <= most ||
           (source.data() != nullptr &&
            pairs_met(source.data()->baskets(), items, context) <= most * real(trial));
  };
  Count fitting = floor;
  while (!fits(fitting)) fitting += (fitting + 2) / 3;
  // In a few very long baskets the bound is so loose that it would leave out most of the data.
  if (source.data() != nullptr && fitting > floor && frequent_share(source, fitting) < 0.5) {
    fitting = std::min(fitting, count_with_affordable_pairs(source, floor, context));
  }
  return within_wanted(source, work, fitting);
}

Count suggest_min_count(const Source& source, Count max_sets, Context& context) {
  const SearchOptions search{
      .kind = Kind::kFrequent, .min_size = 0, .max_size = source.stored_max_size()};
  return fit_sets(source, search, max_sets, lowest_allowed(source, {}), context);
}

Message missing_threshold_message(const Message& what, const Source& source, Context& context) {
  const std::span<const Count> counts = source.dictionary().counts();
  const Count highest = counts.empty() ? 1 : counts[0];
  // The user's search will hold every item, and only those in every basket cost it nothing.
  Workload work{.budget = budgets::kSuggestion};
  work.set_aside.resize(source.dictionary().frequent_size(source.basket_count()));
  std::iota(work.set_aside.begin(), work.set_aside.end(), 0);
  const Count count = std::min(highest, choose_min_count(source, work, context));
  return compose("{} needs a threshold; try {}, or a share with {@min-support}", what,
                 option("min-count", std::to_string(count)));
}

}  // namespace tallyset
