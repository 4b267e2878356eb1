#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "search/levelwise/level_search.hpp"
#include "search/levelwise/level_writer.hpp"
#include "search/levelwise/table_builder.hpp"
#include "sets/emitter.hpp"

namespace tallyset {

/// Builds the tables of one worker's candidates, reports those that the request lists, and adds
/// the frequent l-free ones to the lattice's last level.
template <typename Cell>
class LevelJudge {
 public:
  /// `writer` is null when no level will follow.
  LevelJudge(const LevelRequest& request, const Level<Cell>& parents,
             const TableBuilder<Cell>& builder, LevelWriter<Cell>* writer, Context& context);

  void judge(const Candidates& candidates, std::size_t task, Emitter& emitter);

  [[nodiscard]] const LevelStats& stats() const { return stats_; }

 private:
  struct Verdict {
    bool listed;
    bool extended;
  };

  void decide(const Candidates& candidates, Picks picks, unsigned worker);
  template <typename Decide>
  void keep_verdicts(Picks picks, const Decide& verdict_of);
  Verdict examine(const Candidates& candidates, std::uint32_t pick, std::size_t number,
                  unsigned worker);
  [[nodiscard]] bool is_listed(kernels::Zeros zeros, Count support,
                               const std::uint32_t* subsets) const;
  void find_rules(const Candidates& candidates, Picks picks);
  void emit_listed(const Candidates& candidates, Emitter& emitter);

  const LevelRequest& request_;
  const SearchOptions& options_;
  const Level<Cell>& parents_;
  const TableBuilder<Cell>& builder_;
  LevelWriter<Cell>* writer_;
  Context& context_;
  const kernels::JoinKernels& kernels_;
  LevelStats stats_;

  Buffer<std::uint32_t> tested_;
  BuiltTables<Cell> built_;
  /// The candidates to list and the numbers of their tables, with bounds or rules if wanted.
  Buffer<std::uint32_t> listed_;
  Buffer<std::uint32_t> listed_tables_;
  Buffer<Interval> bounds_;
  Buffer<RuleMask> rules_;
  /// Those with a rule to find: their places in listed_, and their rules.
  Buffer<std::uint32_t> ruled_;
  Buffer<RuleMask> found_rules_;
  /// The candidates to extend, and the numbers of their tables.
  Buffer<std::uint32_t> extended_;
  Buffer<std::uint32_t> extended_tables_;
  Buffer<Family> families_;
  Buffer<Item> family_items_;
  /// Of the candidate that is examined.
  std::vector<Item> items_;
  std::vector<Count> cells_;
};

}  // namespace tallyset
