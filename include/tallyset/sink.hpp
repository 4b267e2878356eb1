#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "tallyset/types.hpp"

namespace tallyset {

/// 2^optional sets of one count: the required items with each subset of the optional ones (the
/// perfect extensions). The required items are the first `kept` required items of the previous
/// family, then `added` more.
struct Family {
  Count count;
  std::uint32_t kept;
  std::uint32_t added;
  std::uint32_t optional;
};

/// A deduction rule. Bit j says that item j of a set is absent from the first of its shallowest
/// empty cells. 0 for a set that is l-free or infrequent.
using RuleMask = std::uint64_t;
/// In place of a rule: the set is listed only to say that it is derivable.
inline constexpr RuleMask kDerivableSet = ~RuleMask{0};

/// A run of a search's result in compact form. It stands alone: its first family keeps nothing.
/// Items within a set come in no particular order.
struct SetBatch {
  std::span<const Family> families;
  /// For each family in turn, its added items and then its optional ones.
  ItemSpan items;
  /// Empty, or each family's deduction bounds. A family with bounds has no optional items.
  std::span<const Interval> bounds;
  /// Empty, or each family's deduction rule. Such families are single sets whose items fall. They
  /// come by rising size, and then in falling lexicographic order.
  std::span<const RuleMask> rules;

  /// Calls `visit(required, optional, index)` for each family.
  template <typename Visit>
  void for_each_family(Visit&& visit) const {
    std::vector<Item> required;
    const Item* next = items.data();
    for (std::size_t index = 0; index < families.size(); ++index) {
      const Family& family = families[index];
      required.resize(family.kept);
      required.insert(required.end(), next, next + family.added);
      next += family.added;
      visit(ItemSpan(required), ItemSpan(next, family.optional), index);
      next += family.optional;
    }
  }

  /// Calls `visit(items, count, family index)` for each set. Bit j of a set's position within its
  /// family says whether it holds optional item j.
  template <typename Visit>
  void for_each_set(Visit&& visit) const {
    std::vector<Item> set;
    for_each_family([&](ItemSpan required, ItemSpan optional, std::size_t index) {
      if (optional.empty()) {
        visit(required, families[index].count, index);
        return;
      }
      set.assign(required.begin(), required.end());
      for (std::uint64_t mask = 0; (mask >> optional.size()) == 0; ++mask) {
        set.resize(required.size());
        for (std::size_t j = 0; j < optional.size(); ++j) {
          if (((mask >> j) & 1U) != 0) set.push_back(optional[j]);
        }
        visit(ItemSpan(set), families[index].count, index);
      }
    });
  }
};

/// Where a search sends its result. The sequence of families is the same for every thread count
/// and instruction set; how it is cut into batches is not. An exception from a sink stops the
/// search and reaches its caller.
class Sink {
 public:
  /// Scratch space that turns one batch at a time into the sink's own form.
  class Lane {
   public:
    virtual ~Lane() = default;
    /// Does the costly part. Lanes prepare concurrently; the batch is gone once this returns.
    virtual void prepare(const SetBatch& batch) = 0;
    /// Hands on what was prepared. Commits run one at a time, in the result's order.
    virtual void commit() = 0;
    /// The memory that a prepared lane takes, if that can be much more than its batch's sets.
    [[nodiscard]] virtual std::size_t held_bytes() const { return 0; }
  };

  virtual ~Sink() = default;

  /// Called one at a time, up to some hundred times. Lanes end before the search returns.
  virtual std::unique_ptr<Lane> open_lane() = 0;

  /// Normally a batch expands to a few thousand sets at most, all within the size filter. A sink
  /// that only counts says true: it then gets families of any size, in any order, and must apply
  /// the size filter to their members itself.
  [[nodiscard]] virtual bool takes_whole_families() const { return false; }
};

}  // namespace tallyset
