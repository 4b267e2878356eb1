#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/buffers.hpp"
#include "search/ranking/itemsets.hpp"

namespace tallyset {

/// A copy of a batch, less its rules.
struct HeldBatch {
  HeldBatch() = default;
  explicit HeldBatch(const SetBatch& batch);

  [[nodiscard]] SetBatch view() const { return {families, items, bounds}; }

  std::vector<Family> families;
  std::vector<Item> items;
  std::vector<Interval> bounds;
  Extent extent;
  Count lowest = ~Count{0};
  Count highest = 0;
};

/// Picks families from batches without bounds, and keeps its memory from one to the next.
class FamilyFilter {
 public:
  /// The families for which `keep(family, required, optional)` holds, until the next call.
  template <typename Keep>
  SetBatch select(const SetBatch& batch, const Keep& keep) {
    grow(families_, batch.families.size());
    grow(items_, batch.items.size());
    grow(path_, batch.items.size());
    Item* const path = path_.data();
    const Item* next = batch.items.data();
    Family* families = families_.data();
    Item* items = items_.data();
    // The required items that have not changed since the last family that was picked.
    std::uint32_t kept = 0;
    for (const Family& family : batch.families) {
      const std::uint32_t size = family.kept + family.added;
      for (std::uint32_t at = family.kept; at < size; ++at) path[at] = *next++;
      const ItemSpan optional(next, family.optional);
      next += family.optional;
      kept = std::min(kept, family.kept);
      if (!keep(family, ItemSpan(path, size), optional)) continue;
      *families++ = {family.count, kept, size - kept, family.optional};
      for (; kept < size; ++kept) *items++ = path[kept];
      for (const Item item : optional) *items++ = item;
    }
    return {{families_.data(), families}, {items_.data(), items}};
  }

 private:
  Buffer<Family> families_;
  Buffer<Item> items_;
  Buffer<Item> path_;
};

/// A result in its compact form, which is several times smaller than its sets.
class HeldSets {
 public:
  struct Cut {
    Count count;
    /// The sets of a higher count.
    std::size_t above;
  };

  void add(HeldBatch batch);

  [[nodiscard]] std::size_t size() const { return extent_.sets; }
  [[nodiscard]] Extent extent() const { return extent_; }
  [[nodiscard]] Count lowest() const { return lowest_; }
  [[nodiscard]] Count highest() const { return highest_; }
  [[nodiscard]] bool has_bounds() const { return has_bounds_; }
  [[nodiscard]] std::span<const HeldBatch> batches() const { return batches_; }

  /// The count of the last among the `commonest` sets, which are from one to all.
  [[nodiscard]] Cut cut(std::size_t commonest) const;
  void drop_below(Count count, Context& context);

  /// Calls `expand(batch, place)` on all threads, with each batch's place among the sets, and frees
  /// the batches as it goes.
  void drain(const std::function<void(const SetBatch&, Extent)>& expand, Context& context) &&;
  Itemsets expand(LabelRanks& ranks, Context& context) &&;

 private:
  std::vector<HeldBatch> batches_;
  Extent extent_;
  Count lowest_ = ~Count{0};
  Count highest_ = 0;
  bool has_bounds_ = false;
};

}  // namespace tallyset
