#include "tallyset/search.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "base/stopwatch.hpp"
#include "baskets/items.hpp"
#include "baskets/rows.hpp"
#include "search/depth_first/depth_first.hpp"
#include "search/levelwise/level_search.hpp"
#include "search/levelwise/with_counter.hpp"
#include "tallyset/counter.hpp"

namespace tallyset {
namespace {

bool lists_infrequent_sets(const SearchOptions& options) {
  return options.kind == Kind::kFree && has_infrequent_sets(options.border);
}

class NullSink final : public Sink {
  class NullLane final : public Lane {
    void prepare(const SetBatch& /*batch*/) override {}
    void commit() override {}
  };
  std::unique_ptr<Lane> open_lane() override { return std::make_unique<NullLane>(); }
};

/// A counter that spends no time on the items that the search leaves out, if they are many.
class NarrowCounter {
 public:
  NarrowCounter(const Baskets& baskets, std::span<const Count> counts, ItemSpan without,
                Context& context) {
    std::vector<Item> numbers(counts.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    Count dropped = 0;
    for (const Item item : without) {
      if (item >= counts.size() || numbers[item] == kLeftOut) continue;
      numbers[item] = kLeftOut;
      dropped += counts[item];
    }
    // The pairs fall with the square of the entries, which soon pays for a copy.
    const bool pays = dropped > std::accumulate(counts.begin(), counts.end(), Count{0}) / 4;
    if (pays) narrowed_ = renumber_items(baskets, numbers, context);
    counter_ = make_counter(pays ? narrowed_ : baskets, counts.size(), context);
  }

  [[nodiscard]] Counter& get() const { return *counter_; }

 private:
  Baskets narrowed_;
  std::unique_ptr<Counter> counter_;
};

SearchStats search_levels_of_data(const Dataset& data, SearchOptions options, Sink& sink,
                                  Context& context) {
  const std::span<const Count> counts = data.dictionary().counts();
  const std::size_t item_count = data.dictionary().frequent_size(options.min_count);
  if (options.with.empty() || lists_infrequent_sets(options)) {
    const NarrowCounter all(data.baskets(), counts.first(item_count), options.without, context);
    return search_levels(counts, data.basket_count(), all.get(), options, sink, context);
  }
  const Baskets holding = select_baskets(data.baskets(), options.with, context);
  if (holding.total_weight() < options.min_count) return {};
  const std::vector<Count> counts_with = count_items(holding, item_count, context);
  for (Item item = 0; item < item_count; ++item) {
    if (counts_with[item] < options.min_count) options.without.push_back(item);
  }
  const NarrowCounter all(data.baskets(), counts.first(item_count), options.without, context);
  const NarrowCounter within(holding, counts_with, options.without, context);
  WithCounter pruning(all.get(), within.get(), options.with, options.min_count);
  return search_levels(counts, data.basket_count(), pruning, options, sink, context);
}

}  // namespace

SearchStats search_levels(std::span<const Count> item_counts, Count basket_count, Counter& counter,
                          const SearchOptions& options, Sink& sink, Context& context) {
  const LevelRequest request{.options = options, .infrequent = lists_infrequent_sets(options)};
  return run_level_search(item_counts, basket_count, counter, request, sink, context);
}

SearchStats search_tables(std::span<const Count> item_counts, Count basket_count, Counter& counter,
                          const TableSearchOptions& options, const TableVisitor& visit,
                          Context& context) {
  const LevelRequest request{.options = {.min_count = options.min_count,
                                         .max_size = options.max_size,
                                         .without = options.without},
                             .min_width = options.min_width,
                             .infrequent = options.infrequent_border,
                             .visitor = &visit};
  NullSink sink;
  return run_level_search(item_counts, basket_count, counter, request, sink, context);
}

SearchStats search(const Dataset& data, const SearchOptions& options, Sink& sink,
                   Context& context) {
  SearchOptions tidy = options;
  sort_distinct(tidy.with);
  if (std::ranges::find_first_of(tidy.without, tidy.with) != tidy.without.end()) return {};
  Stopwatch stopwatch;
  SearchStats stats;
  if (options.kind == Kind::kNdi || options.kind == Kind::kFree) {
    stats = search_levels_of_data(data, std::move(tidy), sink, context);
  } else {
    search_depth_first(data, tidy, sink, context);
  }
  stats.phases.push_back({"mining", stopwatch.lap()});
  return stats;
}

}  // namespace tallyset
