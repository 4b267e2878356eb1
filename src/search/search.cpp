#include "tallyset/search.hpp"

#include <algorithm>
#include <memory>

#include "base/stopwatch.hpp"
#include "baskets/items.hpp"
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

SearchStats search_levels_of_data(const Dataset& data, SearchOptions options, Sink& sink,
                                  Context& context) {
  const Dictionary& dictionary = data.dictionary();
  const std::size_t item_count = dictionary.frequent_size(options.min_count);
  const auto counter = make_counter(data.baskets(), item_count, context);
  if (options.with.empty() || lists_infrequent_sets(options)) {
    return search_levels(dictionary.counts(), data.basket_count(), *counter, options, sink,
                         context);
  }
  WithCounter pruning(*counter, data.baskets(), item_count, options, context);
  if (!pruning.can_be_frequent()) return {};
  pruning.add_hopeless_items(options.without);
  return search_levels(dictionary.counts(), data.basket_count(), pruning, options, sink, context);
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
