#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "search/levelwise/candidates.hpp"
#include "search/levelwise/level_search.hpp"
#include "search/levelwise/level_writer.hpp"
#include "search/levelwise/path.hpp"
#include "search/levelwise/table_builder.hpp"
#include "sets/emitter.hpp"

namespace tallyset {

/// Builds the tables of one worker's candidates, reports those that the request lists, and adds
/// the frequent l-free ones to the lattice's last level.
template <typename Cell>
class LevelJudge {
 public:
  /// `writer` is null when no level will follow.
  LevelJudge(const LevelRequest& request, Lattice<Cell>& lattice, const TableBuilder<Cell>& tables,
             LevelWriter<Cell>* writer)
      : request_(request),
        options_(request.options),
        level_(lattice.back()),
        parents_(lattice[level_.size - 1]),
        tables_(tables),
        writer_(writer),
        table_(tables.cell_count()) {
    path_.start(lattice, parents_.size);
  }

  void judge(const Candidates& candidates, std::size_t task, Emitter& emitter) {
    const bool plain = !options_.bounds && request_.visitor == nullptr && options_.with.empty() &&
                       options_.border == Border::kNone && !request_.infrequent;
    const std::size_t work = 30 + tables_.cell_count() / 8;
    for (std::size_t group = 0; group < candidates.sets.size(); ++group) {
      if (plain) {
        judge_group<true>(candidates, group, task, emitter);
      } else {
        judge_group<false>(candidates, group, task, emitter);
      }
      emitter.should_fork((candidates.offsets[group + 1] - candidates.offsets[group]) * work);
    }
  }

  [[nodiscard]] const LevelStats& stats() const { return stats_; }

 private:
  /// kPlain is for a request that lists ndi or free sets and asks for nothing else.
  template <bool kPlain>
  void judge_group(const Candidates& candidates, std::size_t group, std::size_t task,
                   Emitter& emitter) {
    // A candidate's tables are fetched while this many before it are judged.
    constexpr std::size_t kLookAhead = 8;
    const std::size_t begin = candidates.offsets[group];
    const std::size_t end = candidates.offsets[group + 1];
    const std::size_t last = candidates.offsets.back() - 1;
    const Count* const supports = candidates.supports.data();
    const Count min_count = options_.min_count;
    const std::size_t size = level_.size;
    const std::uint32_t parent = candidates.sets[group];

    typename LevelWriter<Cell>::Room room{0, nullptr};
    if (writer_ != nullptr) {
      const auto is_frequent = [&](Count support) { return support >= min_count; };
      const std::size_t most = kPlain || !request_.infrequent
                                   ? end - begin
                                   : static_cast<std::size_t>(std::count_if(
                                         supports + begin, supports + end, is_frequent));
      room = writer_->claim(most, emitter.worker());
    }
    path_.move_to(parent);
    const std::span<Item> items = path_.items();
    const Cell* const parent_table = tables_.parent_table(path_);
    emitter.set_prefix(items.first(size - 1));
    Positions kept{room.begin, room.begin};
    std::uint64_t kept_mask = 0;
    for (std::size_t at = begin; at < end; ++at) {
      tables_.prefetch(candidates.subsets.data() + std::min(at + kLookAhead, last) * size);
      const Count support = supports[at];
      const bool frequent = support >= min_count;
      if (!frequent && (kPlain || !request_.infrequent)) continue;
      const Item item = items[size - 1] = candidates.items[at];
      const std::uint32_t* const subsets = candidates.subsets.data() + at * size;
      // A table is built where it may stay, and the next overwrites the part that does not.
      Cell* const table = room.tables != nullptr ? room.tables : table_.data();
      const kernels::Zeros zeros =
          tables_.build(items, subsets, parent_table, static_cast<Cell>(support), table);
      bool extended = frequent && !zeros.even && !zeros.odd;
      ++stats_.candidates;
      stats_.free += extended ? 1 : 0;
      if constexpr (kPlain) {
        if (options_.kind == Kind::kNdi ? !is_derivable(zeros) : extended) {
          emitter.emit_extension(item, support);
        }
      } else if (!report(table, is_listed(zeros, support, subsets), emitter) && extended) {
        ++stats_.pruned_by_width;
        extended = false;
      }
      if (!extended || writer_ == nullptr) continue;
      const std::uint32_t set = kept.end++;
      level_.items[set] = item;
      level_.parents[set] = parent;
      level_.supports[set] = static_cast<Cell>(support);
      level_.children[set] = {0, 0};
      level_.child_masks[set] = 0;
      kept_mask |= std::uint64_t{item < kernels::kMaskedItems} << (item % kernels::kMaskedItems);
      copy_few(subsets, size - 1, level_.subsets.data() + set * (size - 1));
      if (room.tables != nullptr) room.tables += tables_.stored_cells();
    }
    if (kept.begin == kept.end) return;
    parents_.children[parent] = kept;
    parents_.child_masks[parent] = kept_mask;
    writer_->keep(kept, task, size == 1 ? 0 : items[0], emitter.worker());
  }

  /// The bounds meet exactly when the smallest cells of even and of odd depth are both zero.
  static bool is_derivable(kernels::Zeros zeros) { return zeros.even && zeros.odd; }

  [[nodiscard]] bool is_listed(kernels::Zeros zeros, Count support, const std::uint32_t* subsets) {
    const auto is_missing = [&](Item item) { return std::ranges::count(path_.items(), item) == 0; };
    if (std::ranges::any_of(options_.with, is_missing)) return false;
    if (options_.kind == Kind::kNdi) return !is_derivable(zeros);
    const bool frequent = support >= options_.min_count;
    if (frequent && !zeros.even && !zeros.odd) return true;
    if (options_.border == Border::kGenerators) {
      return std::all_of(subsets, subsets + level_.size, [&](std::uint32_t subset) {
        return parents_.supports[subset] != support;
      });
    }
    return options_.border == Border::kAll ||
           options_.border == (frequent ? Border::kFrequent : Border::kInfrequent);
  }

  /// Reports the candidate in path_, and says whether a superset's bounds can be wide enough. A new
  /// item splits each cell into one of even and one of odd depth, so a superset's width, which is
  /// its smallest even cell plus its smallest odd one, is at most the set's smallest cell.
  bool report(const Cell* table, bool listed, Emitter& emitter) {
    const ItemSpan items = path_.items();
    const Count support = table[0];
    if (!options_.bounds && request_.visitor == nullptr) {
      if (listed) emitter.emit_extension(items.back(), support);
      return true;
    }
    const kernels::Minima<Cell> least = tables_.minima(table);
    const Interval bounds{support - least.even, support + least.odd};
    if (request_.visitor == nullptr) {
      emitter.push(items.back());
      if (listed) emitter.emit_bounded(support, bounds);
      emitter.truncate(items.size() - 1);
    } else if (items.size() > 1 && bounds.upper - bounds.lower >= request_.min_width) {
      cells_.assign(table, table + tables_.cell_count());
      (*request_.visitor)(items, cells_, bounds, emitter.worker());
    }
    return std::min(least.even, least.odd) >= request_.min_width;
  }

  const LevelRequest& request_;
  const SearchOptions& options_;
  Level<Cell>& level_;
  Level<Cell>& parents_;
  const TableBuilder<Cell>& tables_;
  LevelWriter<Cell>* writer_;
  Path<Cell> path_;
  Buffer<Cell> table_;
  std::vector<Count> cells_;
  LevelStats stats_;
};

}  // namespace tallyset
