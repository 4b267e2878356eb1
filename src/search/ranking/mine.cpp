#include "tallyset/mine.hpp"

#include <utility>

#include "base/stopwatch.hpp"
#include "search/ranking/bounds_sink.hpp"
#include "search/ranking/collector.hpp"
#include "search/ranking/shapes.hpp"
#include "search/ranking/top.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

/// How long an error may take to find the exact size of a result that is too large.
constexpr double kSecondsToCountForError = 1;

/// Calls `send(sink)` with a sink that sees to the bounds, if the search asks for them.
template <typename Send>
void send_with_bounds(const Source& source, const SearchOptions& options, Sink& sink,
                      Context& context, const Send& send) {
  if (!options.bounds) return send(sink);
  BoundsSink bounded(sink, source, options.depth, context);
  send(bounded);
}

[[noreturn]] void refuse_to_hold(const Source& source, const MinePlan& plan, std::size_t so_far,
                                 Context& context) {
  std::string size = "more than " + std::to_string(so_far - 1);
  if (plan.top) {
    size = "up to " + std::to_string(*plan.top);
  } else if (const auto shapes =
                 tally_shapes(source, plan.search, {.seconds = kSecondsToCountForError}, context)) {
    size = sum_shapes(*shapes, plan.search, Detail::kTotal, context).total;
  }
  throw LimitError(
      compose("the result has {} sets, too many to hold within the memory limit of {} MB; raise "
              "the threshold, set {@top} or {@max-size}, or choose a smaller {@kind}",
              size, context.memory_limit() >> 20U));
}

/// Holds the sets as `mine` lists them without sorting, and gives the search's figures.
HeldSets hold_as_listed(const Source& source, const MinePlan& plan, std::size_t spare_bytes_per_set,
                        SearchStats& stats, Context& context) {
  try {
    Collector collector(plan.search.bounds, spare_bytes_per_set, context);
    stats = mine(source, {.search = plan.search, .top = plan.top}, collector, context);
    return std::move(collector).take();
  } catch (const Collector::TooLarge& stop) {
    refuse_to_hold(source, plan, stop.sets_so_far, context);
  }
}

/// The result of a plan that sorts or takes the top. The top sets have no bounds.
OrderedResult ordered_sets(const Source& source, const MinePlan& plan, Context& context) {
  if (plan.top == 0) return {sets_at({}, {})};
  Stopwatch clock;
  if (plan.top) {
    OrderedResult best = top_sets(source, plan.search, *plan.top, context);
    best.stats.phases = {{"search for the top sets", clock.lap()}};
    return best;
  }
  OrderedResult found;
  HeldSets held = hold_as_listed(source, plan, kSortBytesPerSet, found.stats, context);
  clock.lap();
  context.begin_phase("sorting");
  LabelRanks ranks(source.dictionary());
  found.sets = sort_sets(std::move(held), kUnlimited, ranks, context);
  found.stats.phases.push_back({"sort", clock.lap()});
  return found;
}

}  // namespace

SearchStats mine(const Source& source, const MinePlan& plan, Sink& sink, Context& context) {
  SearchStats stats;
  if (!plan.top && !plan.sort) {
    send_with_bounds(source, plan.search, sink, context,
                     [&](Sink& next) { stats = source.search(plan.search, next, context); });
    return stats;
  }
  OrderedResult found = ordered_sets(source, plan, context);
  Stopwatch clock;
  context.begin_phase("writing");
  send_with_bounds(source, plan.search, sink, context,
                   [&](Sink& next) { found.sets->replay(next, context); });
  found.stats.phases.push_back({"write", clock.lap()});
  return std::move(found.stats);
}

Itemsets collect_sets(const Source& source, const MinePlan& plan, Context& context) {
  if (plan.top ? !plan.search.bounds : plan.sort) {
    OrderedResult found = ordered_sets(source, plan, context);
    Itemsets sets = found.sets->gather(context);
    sets.stats = std::move(found.stats);
    return sets;
  }
  SearchStats stats;
  HeldSets held = hold_as_listed(source, plan, 0, stats, context);
  Stopwatch clock;
  context.begin_phase("collecting the sets");
  LabelRanks ranks(source.dictionary());
  Itemsets sets = std::move(held).expand(ranks, context);
  sets.stats = std::move(stats);
  sets.stats.phases.push_back({"collect", clock.lap()});
  return sets;
}

SetCounts count_sets(const Source& source, const MinePlan& plan, Context& context, Detail detail) {
  Shapes shapes;
  if (plan.top) {
    auto [sets, stats] = ordered_sets(source, plan, context);
    for (std::size_t place = 0; place < sets->size(); ++place) {
      const std::size_t size = sets->item_count(place);
      while (shapes.counts.size() <= size) shapes.counts.push_back({shapes.counts.size(), 0, 0});
      ++shapes.counts[size].families;
    }
    shapes.stats = std::move(stats);
  } else {
    shapes = tally_shapes(source, plan.search, {}, context).value();
  }
  return sum_shapes(shapes, plan.search, detail, context);
}

}  // namespace tallyset
