#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "base/tuning.hpp"
#include "search/levelwise/level.hpp"
#include "tallyset/context.hpp"
#include "tallyset/error.hpp"

namespace tallyset {

/// Lets several workers add sets to a Level. Its buffers are sized for the worst case, which costs
/// only addresses, since the system backs a page when it is first written.
template <typename Cell>
class LevelWriter {
 public:
  /// Makes room for up to `most_sets` that keep `table_cells` of their `built_cells`. Tables may
  /// take half of the memory that is left; past that the level goes without, and later ones pay in
  /// time.
  LevelWriter(Level<Cell>& level, Count most_sets, std::size_t table_cells, std::size_t built_cells,
              Context& context)
      : level_(level), context_(context), table_cells_(table_cells), workers_(context.threads()) {
    const std::size_t table_bytes = std::max<std::size_t>(1, table_cells * sizeof(Cell));
    const std::size_t set_bytes = 24 + sizeof(Cell) + 4 * level.subset_count();
    const std::size_t written = kBufferSlack + built_cells * sizeof(Cell);
    gap_ = std::max(table_cells > 0 ? written / table_bytes + 1 : 0,
                    kFewItems / std::max<std::size_t>(1, level.subset_count()));
    slab_ = std::clamp<std::size_t>(std::min<Count>(tuning::kSlabBytes / table_bytes, most_sets), 1,
                                    512);
    // A slab is left only for a list of siblings that is longer than what remains of it.
    const Count slabs = 2 * std::min(most_sets, kMostPositions) / slab_ + context.threads() + 1;
    capacity_ = std::min(slabs * (slab_ + gap_), kMostPositions);
    table_capacity_ = table_cells == 0 ? 0 : capacity_;
    if (capacity_ > tuning::kSlabBytes / (set_bytes + table_bytes)) {
      const std::size_t memory = context.memory_left();
      capacity_ = std::min(capacity_, memory / set_bytes);
      table_capacity_ =
          std::min({table_capacity_, capacity_, memory / 2 / (set_bytes + table_bytes)});
    }
    level.items.resize(capacity_);
    level.parents.resize(capacity_);
    level.supports.resize(capacity_);
    level.children.resize(capacity_);
    level.child_masks.resize(capacity_);
    level.subsets.resize(capacity_ * level.subset_count() + 1);
    level.tables.resize(table_capacity_ * table_cells);
  }

  struct Room {
    std::uint32_t begin;
    /// The first set's table, or null when tables are not kept.
    Cell* tables;
  };

  /// Adjacent positions for up to `sets` siblings.
  Room claim(std::size_t sets, unsigned worker) {
    Worker& own = workers_[worker];
    // Even for no sets, since the table of one that is not kept is also built in the room.
    if (own.end - own.next < std::max<std::size_t>(sets, 1)) {
      const std::size_t size = std::max(sets, slab_);
      own.next = claimed_.fetch_add(size + gap_, std::memory_order_relaxed);
      own.end = own.next + size;
      if (own.end + gap_ > capacity_) fail();
    }
    const bool has_tables = own.end + gap_ <= table_capacity_;
    return {static_cast<std::uint32_t>(own.next),
            has_tables ? level_.tables.data() + own.next * table_cells_ : nullptr};
  }

  /// Keeps the first sets of the last claim, made in task `task` under the item `first`.
  void keep(Positions sets, std::size_t task, Item first, unsigned worker) {
    Worker& own = workers_[worker];
    own.next = sets.end;
    // The last sibling has none to join with, but belongs in the run to keep it unbroken.
    for (std::uint32_t set = sets.begin; set < sets.end; ++set) {
      const std::size_t later = sets.end - set - 1;
      own.sibling_pairs += later;
      own.masked_pairs += level_.items[set] <= kernels::kMaskedItems ? later : 0;
      if (own.runs.empty() || own.runs.back().sets.end != set || own.runs.back().task != task ||
          own.first != first || own.load >= tuning::kCandidatesPerTask) {
        if (later == 0) break;
        own.runs.push_back({task, {set, set}});
        own.first = first;
        own.load = 0;
      }
      ++own.runs.back().sets.end;
      own.load += later;
    }
  }

  void finish() {
    if (claimed_ > table_capacity_) release(level_.tables);
    trim(level_.items, claimed_);
    trim(level_.parents, claimed_);
    trim(level_.supports, claimed_);
    trim(level_.children, claimed_);
    trim(level_.tables, claimed_ * table_cells_);
    std::vector<Run> runs;
    for (const Worker& own : workers_) {
      const auto middle = runs.insert(runs.end(), own.runs.begin(), own.runs.end());
      std::stable_sort(middle, runs.end(), by_task);
      std::inplace_merge(runs.begin(), middle, runs.end(), by_task);
      level_.sibling_pairs += own.sibling_pairs;
      level_.masked_pairs += own.masked_pairs;
    }
    for (const Run& run : runs) level_.runs.push_back(run.sets);
  }

 private:
  static constexpr Count kMostPositions = std::numeric_limits<std::uint32_t>::max();

  struct Run {
    std::size_t task;
    Positions sets;
  };
  struct alignas(64) Worker {
    std::size_t next = 0;
    std::size_t end = 0;
    std::vector<Run> runs;
    Item first = 0;
    std::size_t load = 0;
    Count sibling_pairs = 0;
    Count masked_pairs = 0;
  };

  static bool by_task(const Run& left, const Run& right) { return left.task < right.task; }

  [[noreturn]] void fail() const {
    if (capacity_ < kMostPositions) context_.require_memory(kUnlimited, "its sets");
    throw LimitError("a level holds at most 4294967295 sets; raise the threshold");
  }

  Level<Cell>& level_;
  Context& context_;
  std::size_t table_cells_;
  std::size_t slab_ = 0;
  /// Positions left free after a slab, since a whole table is built in place, and it and the
  /// subsets are written in whole vectors.
  std::size_t gap_ = 0;
  std::size_t capacity_ = 0;
  std::size_t table_capacity_ = 0;
  std::vector<Worker> workers_;
  std::atomic<std::size_t> claimed_{0};
};

}  // namespace tallyset
