#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "search/levelwise/level.hpp"
#include "tallyset/context.hpp"

namespace tallyset {

/// The work of a task, in candidates on short columns. Their positions and counts stay in the cache
/// between passes.
inline constexpr Count kTaskLoad = 4096;

/// Lets several workers add sets to a lattice's last level. Its buffers are sized for the worst
/// case, which costs only addresses, since the system backs a page when it is first written.
template <typename Cell>
class LevelWriter {
 public:
  /// Makes room for up to `most_sets` that each keep `stored_cells` of their table. Tables may take
  /// half of the memory that is left; past that the level goes without, and later ones pay in time.
  LevelWriter(Lattice<Cell>& lattice, Count most_sets, std::size_t stored_cells,
              std::span<const Count> item_counts, Context& context);

  /// The tables of the sets to add: set i has the `cells` from tables[numbers[i] * cells] on.
  struct Tables {
    const Cell* tables;
    const std::uint32_t* numbers;
    std::size_t cells;
  };

  /// Adds one or more candidates that task `task` made, and makes them their parents' only
  /// children.
  void add(const Candidates& candidates, Picks picks, Tables tables, std::size_t task,
           unsigned worker);

  /// Puts the level's runs in order, and groups them into tasks.
  void finish();

 private:
  struct LoadedRun {
    std::size_t task;
    Positions sets;
    Count load;
    /// The first item of its first set.
    Item first;
  };
  struct alignas(64) Worker {
    std::vector<LoadedRun> runs;
    Count sibling_pairs = 0;
    /// The position of the first set of each group in the last call of add, and their end.
    Buffer<std::uint32_t> starts;
  };

  std::size_t link(const Candidates& candidates, Picks picks, std::uint32_t first, Worker& worker);
  void cut_runs(const Candidates& candidates, Picks picks, std::size_t groups, std::size_t task,
                Worker& worker);
  [[nodiscard]] Count matrix_load(Item first) const;
  [[noreturn]] void fail() const;

  Level<Cell>& level_;
  Level<Cell>& parents_;
  std::size_t stored_cells_;
  std::span<const Count> item_counts_;
  Context& context_;
  std::size_t capacity_ = 0;
  std::size_t table_capacity_ = 0;
  std::vector<Worker> workers_;
  alignas(64) std::atomic<std::size_t> claimed_{0};
};

}  // namespace tallyset
