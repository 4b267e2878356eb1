#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "search/levelwise/level.hpp"
#include "search/levelwise/local_counter.hpp"
#include "tallyset/counter.hpp"

namespace tallyset {

/// Makes and counts one worker's candidates of three or more items, by joining siblings.
class SiblingJoin {
 public:
  /// `levels` are those of sizes 0, 1, ... up to the sets that are joined. A candidate whose
  /// support is below `least_support` may be left out.
  SiblingJoin(std::span<const LevelLinks* const> levels, Counter& counter, Count least_support,
              unsigned worker, Isa isa);

  /// Adds to `candidates` the joins of the runs' sets with their later siblings.
  void add(std::span<const Positions> runs, Candidates& candidates);
  /// Gives the candidates their prefixes and supports.
  void finish(Candidates& candidates);

  /// The supports that were counted.
  [[nodiscard]] Count counted() const { return counted_; }

 private:
  struct Work {
    std::size_t pairs = 0;
    /// Those that masks cannot join.
    std::size_t listed_pairs = 0;
  };

  Work select_sets(std::span<const Positions> runs);
  [[nodiscard]] bool should_count_first(Work work);
  void count_first();
  void count_siblings(const SiblingBatch& batch);
  void find_items(std::span<const std::uint32_t> sets, std::size_t size, Item* items);

  std::span<const LevelLinks* const> levels_;
  const LevelLinks& level_;
  const LevelLinks& parents_;
  Counter& counter_;
  /// The same counter, or null.
  LocalCounter* local_counter_;
  Count least_support_;
  unsigned worker_;
  const kernels::JoinKernels& kernels_;
  Count counted_ = 0;

  /// The sets to join.
  Buffer<std::uint32_t> sets_;
  Buffer<std::uint32_t> ancestors_;
  std::vector<Item> prefix_;
  /// Whether the candidates in hand were counted before they were joined.
  bool has_supports_ = false;
  /// For each set, the siblings that make a frequent set with it, and their items.
  PairCounts frequent_;
  Buffer<Item> frequent_items_;
};

}  // namespace tallyset
