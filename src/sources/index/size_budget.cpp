#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "base/text.hpp"
#include "baskets/items.hpp"
#include "sources/index/build.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

/// The pairs that a trial may count without storing them: some hundreds of megabytes.
constexpr std::size_t kMostUnstoredPairs = 10'000'000;

/// Whether the longest baskets alone show that the index has over `most_sets` pairs, or its search
/// far too many. It counts all pairs before it lists one, which a few huge baskets put beyond any
/// memory.
bool has_too_many_pairs(const Source& source, const MineOptions& options, Count min_count,
                        std::size_t most_sets) {
  if (options.kind == Kind::kClosed || options.max_size < 2 || source.data() == nullptr) {
    return false;
  }
  // The others store every frequent pair of items that are not in every basket.
  const bool drops_pairs =
      options.border == Border::kGenerators || options.border == Border::kInfrequent;
  const std::size_t most = std::max(most_sets, drops_pairs ? kMostUnstoredPairs : 0);
  const auto are_too_many = [&](Count items) { return items * (items - 1) / 2 > most; };
  const Baskets& baskets = source.data()->baskets();
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < baskets.size(); ++row) {
    if (are_too_many(baskets[row].size())) rows.push_back(row);
  }
  std::ranges::stable_sort(rows, std::greater{},
                           [&](std::size_t row) { return baskets[row].size(); });

  const Dictionary& dictionary = source.dictionary();
  std::vector<Count> holders(dictionary.size());
  Count taken = 0;
  for (auto row = rows.begin(); row != rows.end() && taken < min_count; ++row) {
    for (const Item item : baskets[*row]) holders[item] += baskets.weight(*row);
    taken += baskets.weight(*row);
  }
  if (taken < min_count) return false;
  for (const Item item : find_items(dictionary, options.without)) holders[item] = 0;
  const std::size_t constant = dictionary.frequent_size(source.basket_count());
  return are_too_many(std::count(holders.begin() + constant, holders.end(), taken));
}

}  // namespace

void check_budget_options(const MineOptions& options) {
  if (!options.threshold.min_count && !options.threshold.min_support) return;
  throw UsageError(compose("{@max-bytes} chooses the threshold, so drop either it or {}",
                           option(options.threshold.min_count ? "min-count" : "min-support")));
}

// A file shrinks as the threshold rises, so bisection finds one that fits while the next lower does
// not. A trial that is too large but complete serves as the source of all later ones, which saves
// their passes over the data.
std::shared_ptr<const Index> build_index_within(const Source& source, const MineOptions& options,
                                                std::uint64_t max_bytes, Context& context) {
  // A set takes over a byte, so a trial with more sets than this is too large, and is abandoned.
  const std::size_t most_sets = max_bytes;
  check_budget_options(options);
  const auto counts = source.dictionary().counts();
  const Count least = source.data() == nullptr ? std::max<Count>(1, source.stored_min_count()) : 1;
  // Above the count of every item, the file holds only the items.
  Count fitting = std::max(least, (counts.empty() ? 0 : counts.front()) + 1);
  MineOptions trial = options;
  trial.threshold.min_count = fitting;
  std::shared_ptr<const Index> best = build_index(source, trial, context);
  if (best->info().file_size > max_bytes) {
    throw UsageError(
        compose("no index fits in {}: the labels and counts of its {} take {}; raise {@max-bytes}",
                count_of(max_bytes, "byte"), count_of(best->dictionary().size(), "item"),
                count_of(best->info().file_size, "byte")));
  }

  std::shared_ptr<const Index> larger;
  for (Count failing = least - 1; failing + 1 < fitting;) {
    const Count middle = failing + (fitting - failing) / 2;
    trial.threshold.min_count = middle;
    const auto index =
        has_too_many_pairs(source, options, middle, most_sets)
            ? nullptr
            : build_index_of_at_most(larger ? *larger : source, trial, most_sets, context);
    if (index && index->info().file_size <= max_bytes) {
      fitting = middle;
      best = index;
      continue;
    }
    failing = middle;
    if (index) {
      larger = index;
      trial.without.clear();
    }
  }
  return best;
}

}  // namespace tallyset
