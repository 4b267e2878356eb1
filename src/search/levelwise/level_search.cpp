// Apriori over the frequent l-free sets. A candidate is a set all of whose strict subsets are
// frequent and l-free, so it is l-free itself or lies on the border; its table tells which, and
// whether it is derivable (Calders and Goethals).

#include "search/levelwise/level_search.hpp"

#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/stopwatch.hpp"
#include "base/tuning.hpp"
#include "baskets/items.hpp"
#include "platform/pages.hpp"
#include "search/levelwise/level_judge.hpp"
#include "search/levelwise/sibling_join.hpp"
#include "sets/rising_sink.hpp"
#include "tallyset/error.hpp"
#include "tallyset/sizes.hpp"

namespace tallyset {
namespace {

/// They take a few times as long as starting a thread.
constexpr std::size_t kTasksWorthThreads = 4;

/// Adds a group of up to `most` candidates of one or two items, which need no join.
class GroupWriter {
 public:
  GroupWriter(Candidates& candidates, std::uint32_t parent, std::size_t most)
      : candidates_(candidates), parent_(parent), end_(candidates.offsets[candidates.group_count]) {
    make_room(candidates, 1, most);
  }

  /// `subset` is the position of the set without the first item.
  void add(Item item, Count support, std::uint32_t subset) {
    candidates_.groups[end_] = static_cast<std::uint32_t>(candidates_.group_count);
    candidates_.items[end_] = item;
    candidates_.subsets[end_ * candidates_.size] = subset;
    candidates_.subsets[(end_ + 1) * candidates_.size - 1] = parent_;
    candidates_.supports[end_++] = support;
  }

  void close() {
    if (end_ != candidates_.count()) candidates_.offsets[++candidates_.group_count] = end_;
  }

 private:
  Candidates& candidates_;
  std::uint32_t parent_;
  std::uint32_t end_;
};

template <typename Cell>
class LevelSearch {
 public:
  LevelSearch(std::span<const Count> item_counts, Count basket_count, Counter& counter,
              const LevelRequest& request, Sink& sink, Context& context)
      : item_counts_(item_counts),
        basket_count_(basket_count),
        counter_(counter),
        request_(request),
        options_(request_.options),
        sink_(sink),
        context_(context),
        // No candidate is more than one item larger than the largest l-free set.
        last_size_(
            std::min(options_.max_size,
                     largest_free_size(basket_count, options_.min_count, options_.depth) + 1)),
        depth_(options_.depth >= last_size_ ? kUnlimited : options_.depth),
        workers_(context.threads()) {}

  SearchStats run();

 private:
  struct alignas(64) Worker {
    Candidates candidates;
    std::optional<SiblingJoin> join;
    std::optional<LevelJudge<Cell>> judge;
    /// Of one or two items.
    Count counted = 0;
  };

  LevelStats build_level(std::size_t size);
  void count_pairs();
  void run_tasks(std::size_t size);
  void list_items(Worker& worker);
  void list_pairs(Positions run, Worker& worker);
  void release_tables_in_the_way(std::size_t size, Count most_sets);
  void release_spent_parts(std::size_t size);

  std::span<const Count> item_counts_;
  Count basket_count_;
  Counter& counter_;
  /// Its threshold may rise from level to level.
  LevelRequest request_;
  const SearchOptions& options_;
  Sink& sink_;
  Context& context_;
  std::size_t last_size_;
  std::size_t depth_;
  std::vector<Worker> workers_;
  Lattice<Cell> lattice_;
  /// All but the level that is being built.
  std::vector<const LevelLinks*> finished_;

  // While pairs are judged:
  PairCounts pairs_;
  /// Where each item is in level 1, or the end of that level.
  Buffer<std::uint32_t> position_of_item_;
};

template <typename Cell>
SearchStats LevelSearch<Cell>::run() {
  SearchStats stats;
  if (basket_count_ < options_.min_count || options_.min_size > last_size_) return stats;
  if (options_.min_size == 0 && options_.with.empty() && request_.visitor == nullptr) {
    const auto emit_empty_set = [&](std::size_t /*task*/, Emitter& emitter) {
      const Family family{basket_count_, 0, 0, 0};
      const Interval bounds{basket_count_, basket_count_};
      const RuleMask rule = 0;
      emitter.emit_batch({{&family, 1},
                          {},
                          {&bounds, request_.reads_tables() ? 1U : 0U},
                          {&rule, options_.rules ? 1U : 0U}},
                         0);
    };
    emit_in_order(1, emit_empty_set, {}, sink_, context_);
  }
  Level<Cell>& root = lattice_.emplace_back();
  root.supports = root.tables = {static_cast<Cell>(basket_count_)};
  root.set_count = 1;
  root.runs = {{0, 1}};
  root.tasks = {0, 1};
  const auto can_grow = [](const Level<Cell>& level) {
    return level.size == 0 || (level.size == 1 ? level.set_count > 1 : level.sibling_pairs > 0);
  };
  for (std::size_t size = 1; size <= last_size_ && can_grow(lattice_.back()); ++size) {
    try {
      stats.levels.push_back(build_level(size));
    } catch (const LimitError& error) {
      throw LimitError("at level " + std::to_string(size) + ": " + error.what());
    }
  }
  return stats;
}

template <typename Cell>
LevelStats LevelSearch<Cell>::build_level(std::size_t size) {
  Stopwatch stopwatch;
  context_.begin_phase("mining");
  // A set's subsets are at least as frequent, so those that are still wanted have all been kept.
  if (auto* const rising = dynamic_cast<RisingSink*>(&sink_); rising && !request_.infrequent) {
    request_.options.min_count = std::max(options_.min_count, rising->least_count());
  }
  if (size == 2) count_pairs();
  const Count most_sets = size == 1   ? item_counts_.size()
                          : size == 2 ? pairs_.counts.size()
                                      : lattice_.back().sibling_pairs;
  release_tables_in_the_way(size, most_sets);
  finished_.push_back(&lattice_.back());
  lattice_.emplace_back().size = size;
  const TableUse use = request_.reads_tables() ? TableUse::kCells
                       : options_.rules        ? TableUse::kRule
                                               : TableUse::kNothing;
  const TableBuilder<Cell> tables(lattice_, size, depth_, use, context_.isa());
  std::optional<LevelWriter<Cell>> writer;
  if (size < last_size_) {
    writer.emplace(lattice_, most_sets, tables.stored_cells(), item_counts_, context_);
  }
  const Count least_support = request_.infrequent ? 0 : options_.min_count;
  for (unsigned number = 0; number < workers_.size(); ++number) {
    Worker& worker = workers_[number];
    worker.candidates.size = size;
    if (size > 2) worker.join.emplace(finished_, counter_, least_support, number, context_.isa());
    worker.judge.emplace(request_, lattice_[size - 1], tables, writer ? &*writer : nullptr,
                         context_);
    worker.counted = 0;
  }
  run_tasks(size);
  if (writer) writer->finish();
  release_spent_parts(size);

  LevelStats stats{.size = size, .seconds = stopwatch.lap()};
  for (const Worker& worker : workers_) {
    stats.counted += size > 2 ? worker.join->counted() : worker.counted;
    stats.candidates += worker.judge->stats().candidates;
    stats.free += worker.judge->stats().free;
    stats.pruned_by_width += worker.judge->stats().pruned_by_width;
  }
  return stats;
}

/// Also cuts the single items into tasks, by their pairs.
template <typename Cell>
void LevelSearch<Cell>::count_pairs() {
  Level<Cell>& singles = lattice_[1];
  const auto end = static_cast<std::uint32_t>(singles.set_count);
  const std::size_t item_count = std::size_t{singles.items[0]} + 1;
  pairs_ = counter_.count_pairs(item_count, request_.infrequent ? 1 : options_.min_count);
  position_of_item_.assign(item_count, end);
  Count load = 0;
  for (std::uint32_t set = 0, begin = 0; set < end; ++set) {
    position_of_item_[singles.items[set]] = set;
    load += 1 + (request_.infrequent ? end - set : pairs_.partners[singles.items[set]].size());
    if (load < kTaskLoad && set + 1 < end) continue;
    singles.runs.push_back({std::exchange(begin, set + 1), set + 1});
    singles.tasks.push_back(singles.runs.size());
    load = 0;
  }
}

template <typename Cell>
void LevelSearch<Cell>::run_tasks(std::size_t size) {
  const Level<Cell>& parents = lattice_[size - 1];
  const std::size_t remote_batch_size = size > 2 ? counter_.remote_batch_size() : 0;
  const auto run_range = [&](std::size_t begin, std::size_t end, Emitter& emitter) {
    Worker& worker = workers_[emitter.worker()];
    for (std::size_t task = begin; task < end; ++task) {
      const std::span<const Positions> runs = parents.runs_of(task);
      if (size == 1) list_items(worker);
      if (size == 2) list_pairs(runs[0], worker);
      if (size > 2) worker.join->add(runs, worker.candidates);
      emitter.should_fork(10 * kTaskLoad);
      if (task + 1 < end && worker.candidates.count() < remote_batch_size) continue;
      if (size > 2) worker.join->finish(worker.candidates);
      worker.judge->judge(worker.candidates, begin, emitter);
      worker.candidates.group_count = 0;
    }
  };
  const std::size_t tasks = parents.task_count();
  const Task run_task = [&](std::size_t task, Emitter& emitter) {
    context_.set_fraction(static_cast<double>(task) / static_cast<double>(tasks));
    run_range(task, task + 1, emitter);
  };
  // The first task runs alone on the calling thread, which is where a remote counter is called. A
  // level that is worth the other threads forks, so that they start at once.
  const auto start = [&](std::size_t /*task*/, Emitter& emitter) {
    if (remote_batch_size > 0) return run_range(0, tasks, emitter);
    emitter.fork(0, tasks, std::make_shared<const Task>(run_task));
  };
  if (remote_batch_size > 0 || (context_.threads() > 1 && tasks >= kTasksWorthThreads)) {
    emit_in_order(1, start, {}, sink_, context_);
  } else {
    emit_in_order(tasks, run_task, {}, sink_, context_);
  }
}

/// Tables only save time, so they go when the next level may not fit and they take more than is
/// left.
template <typename Cell>
void LevelSearch<Cell>::release_tables_in_the_way(std::size_t size, Count most_sets) {
  std::size_t held = 0;
  for (const Level<Cell>& level : lattice_) held += level.tables.size() * sizeof(Cell);
  if (held < tuning::kBytesBetweenMemoryChecks || size == last_size_) return;
  // Each of a level's arrays, and the output that waits, may take a huge page more than it needs.
  constexpr std::size_t kSlack = 8 * kHugePage;
  const std::size_t left = std::max(context_.memory_left(), kSlack) - kSlack;
  if (held < left || most_sets < left / 2 / bytes_of_set<Cell>(size)) return;
  for (Level<Cell>& level : lattice_) release(level.tables);
}

template <typename Cell>
void LevelSearch<Cell>::release_spent_parts(std::size_t size) {
  pairs_ = {};
  Level<Cell>& parents = lattice_[size - 1];
  release(parents.subsets);
  // At unlimited depth a set's table needs those of all its ancestors.
  if (depth_ != kUnlimited) release(parents.tables);
  if (lattice_[size].tables.empty()) {
    for (Level<Cell>& level : lattice_) release(level.tables);
  }
  // Only a search that runs short of tables walks down from the root.
  if (depth_ == 1) release(parents.supports);
  if (depth_ == 1 && size > 1) release(lattice_[size - 2].children);
}

template <typename Cell>
void LevelSearch<Cell>::list_items(Worker& worker) {
  const std::vector<bool> removed = item_flags(options_.without, item_counts_.size());
  const auto is_frequent = [&](Count count) { return count >= options_.min_count; };
  const auto most = std::ranges::count_if(item_counts_, is_frequent);
  GroupWriter group(worker.candidates, 0, request_.infrequent ? item_counts_.size() : most);
  for (auto item = static_cast<Item>(item_counts_.size()); item-- > 0;) {
    if (!removed[item] && (is_frequent(item_counts_[item]) || request_.infrequent)) {
      group.add(item, item_counts_[item], 0);
    }
  }
  group.close();
  worker.counted = worker.candidates.count();
}

template <typename Cell>
void LevelSearch<Cell>::list_pairs(Positions run, Worker& worker) {
  const Buffer<Item>& items = lattice_[1].items;
  const auto end = static_cast<std::uint32_t>(lattice_[1].set_count);
  for (std::uint32_t set = run.begin; set < run.end; ++set) {
    const std::uint64_t* const range = pairs_.partners.offsets.data() + items[set];
    GroupWriter group(worker.candidates, set,
                      request_.infrequent ? end - set : range[1] - range[0]);
    worker.candidates.prefixes[worker.candidates.group_count] = items[set];
    // The counter leaves out the pairs that no basket holds, and a border may need them.
    std::uint32_t next = set + 1;
    const auto add_absent_pairs = [&](std::uint32_t until) {
      for (; request_.infrequent && next < until; ++next) group.add(items[next], 0, next);
      next = until + 1;
    };
    for (std::uint64_t at = range[0]; at < range[1]; ++at) {
      const std::uint32_t sibling = position_of_item_[pairs_.partners.items[at]];
      if (sibling == end) continue;
      add_absent_pairs(sibling);
      group.add(items[sibling], pairs_.counts[at], sibling);
    }
    add_absent_pairs(end);
    group.close();
    worker.counted += end - set - 1;
  }
}

}  // namespace

SearchStats run_level_search(std::span<const Count> item_counts, Count basket_count,
                             Counter& counter, const LevelRequest& request, Sink& sink,
                             Context& context) {
  const auto run = [&]<typename Cell>(Cell /*narrowest*/) {
    return LevelSearch<Cell>(item_counts, basket_count, counter, request, sink, context).run();
  };
  // Rules also keep the ranks of cells in a Cell. A candidate has at most twice the cells of a
  // subset, which has a basket in each; at unlimited depth both are powers of two, and ranks fit as
  // it is.
  const bool needs_more =
      request.options.rules && request.options.depth != kUnlimited && request.options.depth > 1;
  const Count largest = needs_more ? 2 * std::min(basket_count, Count{1} << 32U) : basket_count;
  if (largest <= std::numeric_limits<std::uint16_t>::max()) return run(std::uint16_t{});
  if (largest <= std::numeric_limits<std::uint32_t>::max()) return run(std::uint32_t{});
  return run(std::uint64_t{});
}

}  // namespace tallyset
