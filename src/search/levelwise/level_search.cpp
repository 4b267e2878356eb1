// Apriori over the frequent l-free sets. A candidate is a set all of whose strict subsets are
// frequent and l-free, so it is l-free itself or lies on the border; its table tells which, and
// whether it is derivable (Calders and Goethals).

#include "search/levelwise/level_search.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "base/stopwatch.hpp"
#include "search/levelwise/level_judge.hpp"
#include "tallyset/sizes.hpp"

namespace tallyset {
namespace {

template <typename Cell>
class LevelSearch {
 public:
  LevelSearch(std::span<const Count> item_counts, Count basket_count, Counter& counter,
              const LevelRequest& request, Sink& sink, Context& context)
      : item_counts_(item_counts),
        basket_count_(basket_count),
        counter_(counter),
        request_(request),
        options_(request.options),
        sink_(sink),
        context_(context),
        // No candidate is more than one item larger than the largest l-free set.
        last_size_(
            std::min(options_.max_size,
                     largest_free_size(basket_count, options_.min_count, options_.depth) + 1)),
        depth_(options_.depth >= last_size_ ? kUnlimited : options_.depth) {
    for (unsigned worker = 0; worker < context.threads(); ++worker) {
      workers_.push_back({.join = SiblingJoin<Cell>(context.isa())});
    }
  }

  SearchStats run();

 private:
  struct alignas(64) Worker {
    SiblingJoin<Cell> join;
    /// Of one or two items.
    Candidates small;
    std::optional<LevelJudge<Cell>> judge;
    Count counted = 0;
  };

  LevelStats build_level(std::size_t size);
  void count_pairs();
  void run_tasks(std::size_t size);
  void judge_items(Emitter& emitter);
  void judge_pairs(std::size_t task, Emitter& emitter);
  void judge_joins(std::size_t begin, std::size_t end, Emitter& emitter);
  void release_spent_parts(std::size_t size);

  std::span<const Count> item_counts_;
  Count basket_count_;
  Counter& counter_;
  const LevelRequest& request_;
  const SearchOptions& options_;
  Sink& sink_;
  Context& context_;
  std::size_t last_size_;
  std::size_t depth_;
  std::vector<Worker> workers_;
  Lattice<Cell> lattice_;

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
      if (!options_.bounds) return emitter.emit(basket_count_);
      emitter.emit_bounded(basket_count_, {basket_count_, basket_count_});
    };
    emit_in_order(1, emit_empty_set, {}, sink_, context_);
  }
  const auto all = static_cast<Cell>(basket_count_);
  lattice_.push_back({.supports = {all},
                      .children = {{0, 0}},
                      .child_masks = {0},
                      .tables = {all},
                      .runs = {{0, 1}}});
  for (std::size_t size = 1; size <= last_size_ && !lattice_.back().runs.empty(); ++size) {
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
  if (size == 2) count_pairs();
  const Count most_sets = size == 1   ? item_counts_.size()
                          : size == 2 ? pairs_.counts.size()
                                      : lattice_.back().sibling_pairs;
  Level<Cell>& level = lattice_.emplace_back(Level<Cell>{.size = size});
  const TableBuilder<Cell> tables(lattice_, size, depth_, context_.isa());
  std::optional<LevelWriter<Cell>> writer;
  if (size < last_size_) {
    writer.emplace(level, most_sets, tables.stored_cells(), tables.cell_count(), context_);
  }
  context_.require_memory(2 * workers_.size() * tables.cell_count() * sizeof(Cell), "its tables");
  for (Worker& worker : workers_) {
    if (size > 2) worker.join.start(lattice_, size, options_.min_count);
    worker.judge.emplace(request_, lattice_, tables, writer ? &*writer : nullptr);
    worker.counted = 0;
  }
  run_tasks(size);
  if (writer) writer->finish();
  release_spent_parts(size);

  LevelStats stats{.size = size, .seconds = stopwatch.lap()};
  for (const Worker& worker : workers_) {
    stats.counted += worker.counted;
    stats.candidates += worker.judge->stats().candidates;
    stats.free += worker.judge->stats().free;
    stats.pruned_by_width += worker.judge->stats().pruned_by_width;
  }
  return stats;
}

template <typename Cell>
void LevelSearch<Cell>::count_pairs() {
  const Positions sets = lattice_[0].children[0];
  const Buffer<Item>& items = lattice_[1].items;
  const std::size_t item_count = std::size_t{items[sets.begin]} + 1;
  pairs_ = counter_.count_pairs(item_count, request_.infrequent ? 1 : options_.min_count);
  position_of_item_.assign(item_count, sets.end);
  for (std::uint32_t set = sets.begin; set < sets.end; ++set) position_of_item_[items[set]] = set;
}

template <typename Cell>
void LevelSearch<Cell>::run_tasks(std::size_t size) {
  // A remote counter gets all runs in one task, which starts on the calling thread.
  const bool remote = size > 2 && counter_.remote_batch_size() > 0;
  const std::size_t runs = lattice_[size - 1].runs.size();
  const auto run_task = [&](std::size_t task, Emitter& emitter) {
    if (size == 1) return judge_items(emitter);
    if (size == 2) return judge_pairs(task, emitter);
    judge_joins(task, remote ? runs : task + 1, emitter);
  };
  emit_in_order(remote ? 1 : runs, run_task, {.min = options_.min_size}, sink_, context_);
}

template <typename Cell>
void LevelSearch<Cell>::release_spent_parts(std::size_t size) {
  pairs_ = {};
  Level<Cell>& parents = lattice_[size - 1];
  release(parents.subsets);
  if (size > 1) release(lattice_[size - 2].child_masks);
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
void LevelSearch<Cell>::judge_items(Emitter& emitter) {
  Worker& worker = workers_[emitter.worker()];
  std::vector<bool> removed(item_counts_.size());
  for (const Item item : options_.without) removed[item] = true;
  for (auto item = static_cast<Item>(item_counts_.size()); item-- > 0;) {
    if (!removed[item] && (item_counts_[item] >= options_.min_count || request_.infrequent)) {
      worker.small.add(item, item_counts_[item], {0});
    }
  }
  worker.counted = worker.small.items.size();
  worker.small.close_group(0, worker.small.items.size());
  worker.judge->judge(worker.small, 0, emitter);
}

template <typename Cell>
void LevelSearch<Cell>::judge_pairs(std::size_t task, Emitter& emitter) {
  Worker& worker = workers_[emitter.worker()];
  const Buffer<Item>& items = lattice_[1].items;
  const Positions run = lattice_[1].runs[task];
  const std::uint32_t end = lattice_[0].children[0].end;
  worker.small.clear();
  for (std::uint32_t set = run.begin; set < run.end; ++set) {
    // The counter leaves out the pairs that no basket holds, and a border may need them.
    std::uint32_t next = set + 1;
    const auto add_absent_pairs = [&](std::uint32_t until) {
      for (; request_.infrequent && next < until; ++next)
        worker.small.add(items[next], 0, {next, set});
      next = until + 1;
    };
    const std::uint64_t* const range = pairs_.partners.offsets.data() + items[set];
    for (std::uint64_t at = range[0]; at < range[1]; ++at) {
      const std::uint32_t sibling = position_of_item_[pairs_.partners.items[at]];
      if (sibling == end) continue;
      add_absent_pairs(sibling);
      worker.small.add(items[sibling], pairs_.counts[at], {sibling, set});
    }
    add_absent_pairs(end);
    worker.counted += end - set - 1;
    worker.small.close_group(set, worker.small.items.size());
  }
  worker.judge->judge(worker.small, task, emitter);
}

template <typename Cell>
void LevelSearch<Cell>::judge_joins(std::size_t begin, std::size_t end, Emitter& emitter) {
  Worker& worker = workers_[emitter.worker()];
  const Level<Cell>& parents = lattice_[lattice_.size() - 2];
  const std::vector<Positions>& runs = parents.runs;
  // Joining by masks is cheaper still than counting.
  const bool count_first = !request_.infrequent &&
                           2 * parents.masked_pairs < parents.sibling_pairs &&
                           counter_.is_cheap(worker.join.first_item(runs[begin].begin));
  for (std::size_t run = begin; run < end; ++run) {
    worker.join.add(runs[run], count_first);
    emitter.should_fork(4 * worker.join.size() + (count_first ? 0 : 10'000));
    if (run + 1 < end && worker.join.size() < counter_.remote_batch_size()) continue;
    worker.counted += worker.join.size();
    worker.judge->judge(worker.join.count(counter_, count_first, emitter.worker()), begin, emitter);
    worker.join.clear();
    if (run + 1 < end) context_.checkpoint();
  }
}

}  // namespace

SearchStats run_level_search(std::span<const Count> item_counts, Count basket_count,
                             Counter& counter, const LevelRequest& request, Sink& sink,
                             Context& context) {
  const auto run = [&]<typename Cell>(Cell /*narrowest*/) {
    return LevelSearch<Cell>(item_counts, basket_count, counter, request, sink, context).run();
  };
  if (basket_count <= std::numeric_limits<std::uint16_t>::max()) return run(std::uint16_t{});
  if (basket_count <= std::numeric_limits<std::uint32_t>::max()) return run(std::uint32_t{});
  return run(std::uint64_t{});
}

}  // namespace tallyset
