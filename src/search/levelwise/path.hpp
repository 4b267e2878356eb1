#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "search/levelwise/level.hpp"

namespace tallyset {

/// A set of a Lattice with its ancestors. Sets that follow each other share most of them, so
/// moving on costs about one step.
template <typename Cell>
class Path {
 public:
  /// Prepares for sets of `size` items.
  void start(const Lattice<Cell>& lattice, std::size_t size) {
    steps_.clear();
    for (std::size_t level = 1; level <= size; ++level) {
      steps_.push_back({lattice[level].items.data(), lattice[level].parents.data(),
                        lattice[level].tables.data(), kNoSet});
    }
    items_.resize(size + 1);
    tables_known_ = 0;
    root_table_ = lattice[0].tables.data();
  }

  void move_to(std::uint32_t set) {
    std::size_t at = steps_.size();
    while (at > 0 && steps_[at - 1].set != set) {
      Step& step = steps_[--at];
      step.set = set;
      items_[at] = step.items[set];
      set = step.parents[set];
    }
    tables_known_ = std::min(tables_known_, at);
  }

  /// The set's items, and a place for one more.
  [[nodiscard]] std::span<Item> items() { return items_; }

  /// The set's whole table, from the first halves that it and its ancestors store.
  const Cell* table(const kernels::TableKernels<Cell>& kernels) {
    if (tables_.size() < start_of(steps_.size() + 1)) tables_.resize(start_of(steps_.size() + 1));
    const auto table_of = [&](std::size_t size) {
      return size == 0 ? root_table_ : tables_.data() + start_of(size);
    };
    for (; tables_known_ < steps_.size(); ++tables_known_) {
      const Step& step = steps_[tables_known_];
      const std::size_t half = std::size_t{1} << tables_known_;
      kernels.complete(step.halves + step.set * half, table_of(tables_known_), half,
                       tables_.data() + start_of(tables_known_ + 1));
    }
    return table_of(steps_.size());
  }

 private:
  static constexpr std::uint32_t kNoSet = std::numeric_limits<std::uint32_t>::max();

  struct Step {
    const Item* items;
    const std::uint32_t* parents;
    const Cell* halves;
    std::uint32_t set;
  };

  /// Leaves two vectors' room for each small table, since they are written in whole vectors.
  static std::size_t start_of(std::size_t size) {
    return (std::size_t{1} << size) / 32 * 32 + size * 2 * kBufferSlack / sizeof(Cell);
  }

  std::vector<Step> steps_;
  Buffer<Item> items_;
  const Cell* root_table_ = nullptr;
  Buffer<Cell> tables_;
  /// The leading steps whose tables are in tables_.
  std::size_t tables_known_ = 0;
};

}  // namespace tallyset
