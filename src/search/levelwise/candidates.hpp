#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "base/buffers.hpp"
#include "platform/compiler.hpp"
#include "search/levelwise/level.hpp"
#include "search/levelwise/path.hpp"
#include "tallyset/counter.hpp"

namespace tallyset {

/// Counted sets whose strict subsets are all in the lattice. Group g holds those that extend
/// sets[g], from offsets[g] to offsets[g + 1].
struct Candidates {
  Buffer<std::uint32_t> sets;
  Buffer<std::uint32_t> offsets{0};
  /// The item that each adds, and its support.
  Buffer<Item> items;
  Buffer<Count> supports;
  /// For each, and for each of its items, the position of the set without that item.
  Buffer<std::uint32_t> subsets;

  void clear() {
    sets.clear();
    offsets.resize(1);
    items.clear();
    supports.clear();
    subsets.clear();
  }
  void add(Item item, Count support, std::initializer_list<std::uint32_t> own_subsets) {
    items.push_back(item);
    supports.push_back(support);
    for (const std::uint32_t subset : own_subsets) subsets.push_back(subset);
  }
  /// Ends the group of `set`, unless it is empty.
  void close_group(std::uint32_t set, std::size_t end) {
    if (end == offsets.back()) return;
    sets.push_back(set);
    offsets.push_back(static_cast<std::uint32_t>(end));
  }
};

/// Makes one worker's candidates of three or more items, by joining siblings.
template <typename Cell>
class SiblingJoin {
 public:
  explicit SiblingJoin(Isa isa) : kernels_(&kernels::lattice_kernels(isa)) {}

  /// Prepares for candidates of `size` items, and drops those below `least_support`.
  void start(const Lattice<Cell>& lattice, std::size_t size, Count least_support) {
    size_ = size;
    least_support_ = least_support;
    parents_ = &lattice[size - 1];
    grandparents_ = &lattice[size - 2];
    cousins_.resize(size - 2);
    path_.start(lattice, size - 1);
  }

  [[nodiscard]] Item first_item(std::uint32_t set) {
    path_.move_to(set);
    return path_.items()[0];
  }
  [[nodiscard]] std::size_t size() const { return batch_.offsets.back(); }

  /// Adds the joins of a run's sets with their later siblings. With `count_first`, which stays the
  /// same until the next count, their subsets are looked up only once they prove frequent.
  void add(Positions run, bool count_first) {
    for (std::uint32_t set = run.begin; set < run.end; ++set) {
      std::size_t added = grandparents_->children[parents_->parents[set]].end - set - 1;
      if (added == 0) continue;
      const std::size_t before = size();
      make_room(batch_.items, before + added);
      if (count_first) {
        std::copy_n(parents_->items.data() + set + 1, added, batch_.items.data() + before);
      } else if (parents_->items[set] <= kernels::kMaskedItems) {
        make_room(batch_.subsets, (before + added) * size_);
        const std::uint32_t* const subsets = parents_->subsets.data() + set * (size_ - 2);
        prefetch_read(subsets + 16 * size_);
        added = kernels_->join_masks({grandparents_->children.data(),
                                      grandparents_->child_masks.data(),
                                      {subsets, size_ - 2},
                                      parents_->parents[set],
                                      set,
                                      parents_->items[set]},
                                     batch_.subsets.data() + before * size_,
                                     batch_.items.data() + before);
        if (added == 0) continue;
      } else {
        grow(siblings_, added);
        std::iota(siblings_.data(), siblings_.data() + added, set + 1);
        added = join(set, added, before);
        if (added == 0) continue;
        for (std::size_t at = before; at < before + added; ++at) {
          batch_.items[at] = parents_->items[sibling_of(at)];
        }
      }
      path_.move_to(set);
      const std::size_t prefix_at = batch_.sets.size() * (size_ - 1);
      make_room(prefixes_, prefix_at + size_);
      copy_few(path_.items().data(), size_ - 1, prefixes_.data() + prefix_at);
      batch_.close_group(set, before + added);
    }
  }

  /// Counts what was added. The caller then reads the result and calls clear.
  const Candidates& count(Counter& counter, bool count_first, unsigned worker) {
    if (size() == 0) return batch_;
    grow(batch_.supports, size());
    counter.count({size_ - 1,
                   {prefixes_.data(), batch_.sets.size() * (size_ - 1)},
                   batch_.offsets,
                   {batch_.items.data(), size()}},
                  {batch_.supports.data(), size()}, worker);
    if (count_first) keep_frequent_candidates();
    return batch_;
  }

  void clear() {
    batch_.sets.clear();
    batch_.offsets.resize(1);
  }

 private:
  template <typename T>
  static void make_room(Buffer<T>& buffer, std::size_t size) {
    if (buffer.size() < size) buffer.resize(2 * size);
  }

  [[nodiscard]] std::uint32_t sibling_of(std::size_t candidate) const {
    return batch_.subsets[(candidate + 1) * size_ - 2];
  }

  /// Joins `set` with the first `siblings` of siblings_, as candidates from number `first` on.
  std::size_t join(std::uint32_t set, std::size_t siblings, std::size_t first) {
    const std::size_t others = size_ - 2;
    const std::uint32_t* const subsets = parents_->subsets.data() + set * others;
    for (std::size_t j = 0; j < others; ++j) {
      cousins_[j] = grandparents_->children[subsets[j]];
      prefetch_read(subsets + j + 16 * others);
    }
    make_room(batch_.subsets, (first + siblings) * size_);
    return kernels_->join({parents_->items.data(), set, {siblings_.data(), siblings}, cousins_},
                          batch_.subsets.data() + first * size_);
  }

  /// Works in place, since a candidate only ever moves forward.
  void keep_frequent_candidates() {
    std::size_t groups = 0;
    std::size_t kept = 0;
    for (std::size_t group = 0, begin = 0, end = 0; group < batch_.sets.size();
         ++group, begin = end) {
      end = batch_.offsets[group + 1];
      const std::uint32_t set = batch_.sets[group];
      const Count* const supports = batch_.supports.data() + begin;
      grow(siblings_, end - begin + 1);
      const std::size_t frequent = kernels_->find_frequent({supports, end - begin}, least_support_,
                                                           set + 1, siblings_.data());
      const std::size_t joined = frequent == 0 ? 0 : join(set, frequent, kept);
      if (joined == 0) continue;
      for (std::size_t at = kept; at < kept + joined; ++at) {
        batch_.items[at] = parents_->items[sibling_of(at)];
        batch_.supports[at] = supports[sibling_of(at) - set - 1];
      }
      kept += joined;
      batch_.sets[groups] = set;
      batch_.offsets[++groups] = static_cast<std::uint32_t>(kept);
    }
    batch_.sets.resize(groups);
    batch_.offsets.resize(groups + 1);
  }

  const kernels::LatticeKernels* kernels_;
  std::size_t size_ = 0;
  Count least_support_ = 0;
  const Level<Cell>* parents_ = nullptr;
  const Level<Cell>* grandparents_ = nullptr;
  Path<Cell> path_;
  /// Only `sets` and `offsets` have their true length.
  Candidates batch_;
  Buffer<Item> prefixes_;
  Buffer<std::uint32_t> siblings_;
  std::vector<Positions> cousins_;
};

}  // namespace tallyset
