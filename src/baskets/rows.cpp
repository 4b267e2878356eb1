#include "baskets/rows.hpp"

#include <xxhash.h>

#include <algorithm>
#include <vector>

#include "base/hashing.hpp"
#include "base/runs.hpp"
#include "base/tuning.hpp"

namespace tallyset {
namespace {

/// Distinct rows with their weights. The same items in another order count as another row, which
/// costs only a missed saving.
class alignas(64) RowTally {
 public:
  void add(ItemSpan row, std::uint32_t weight) {
    if (2 * weights_.size() >= slots_.size()) grow();
    const auto hash = static_cast<std::uint32_t>(XXH3_64bits(row.data(), row.size_bytes()));
    for (std::size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.number == 0) {
        rows_.push_back(row);
        weights_.push_back(weight);
        slot = {hash, static_cast<std::uint32_t>(weights_.size())};
        return;
      }
      if (slot.hash == hash && std::ranges::equal(rows_[slot.number - 1], row)) {
        weights_[slot.number - 1] += weight;
        return;
      }
    }
  }

  /// Adds a basket less its items from `item_limit` on.
  void add_basket(ItemSpan basket, Item item_limit) {
    if (kept_.size() < basket.size()) kept_.resize(basket.size());
    std::size_t size = 0;
    for (const Item item : basket) {
      kept_[size] = item;
      size += item < item_limit ? 1 : 0;
    }
    // Hashing the basket itself, where it can, does not wait for the stores above.
    if (size > 0) add({size == basket.size() ? basket.data() : kept_.data(), size}, 1);
  }

  [[nodiscard]] const ItemLists& rows() const { return rows_; }
  [[nodiscard]] const Buffer<std::uint32_t>& weights() const { return weights_; }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    /// One more than the row's position; 0 in a free slot.
    std::uint32_t number = 0;
  };

  void grow() {
    Buffer<Slot> old(std::max<std::size_t>(1024, 4 * slots_.size()));
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.number == 0) continue;
      std::size_t at = slot.hash;
      while (slots_[at & (slots_.size() - 1)].number != 0) ++at;
      slots_[at & (slots_.size() - 1)] = slot;
    }
  }

  ItemLists rows_;
  Buffer<std::uint32_t> weights_;
  Buffer<Slot> slots_;
  Buffer<Item> kept_;
};

/// The share of a sample's items in rows seen once estimates the share of all items in rows that
/// the sample missed (Good and Turing).
bool mostly_repeats(const ItemLists& baskets, Item item_limit) {
  const std::size_t step = std::min<std::size_t>(64, baskets.size() / tuning::kLeastRowsToMerge);
  if (step == 0) return false;
  RowTally tally;
  for (std::size_t start = 0; start + step <= baskets.size(); start += step) {
    // A varying offset keeps the sample from falling into step with periodic data.
    tally.add_basket(baskets[start + (start * kHashMultiplier >> 40U) % step], item_limit);
  }
  double unrepeated = 0;
  double all = 0;
  for (std::size_t row = 0; row < tally.rows().size(); ++row) {
    const auto items = static_cast<double>(tally.rows()[row].size());
    all += items * tally.weights()[row];
    if (tally.weights()[row] == 1) unrepeated += items;
  }
  return unrepeated < tuning::kMostUnrepeatedShare * all;
}

Rows split_by_weight(const RowTally& tally) {
  Rows rows;
  for (Word shift = 0; shift < 32; ++shift) {
    for (std::size_t row = 0; row < tally.rows().size(); ++row) {
      if (((tally.weights()[row] >> shift) & 1U) != 0) rows.owned.push_back(tally.rows()[row]);
    }
    rows.shifts.resize(words_for(rows.size()), shift);
    rows.owned.offsets.resize(rows.shifts.size() * kWordBits + 1, rows.owned.items.size());
  }
  return rows;
}

}  // namespace

Rows prepare_rows(const ItemLists& baskets, Item item_limit, Context& context) {
  if (!mostly_repeats(baskets, item_limit)) return {.borrowed = &baskets};
  std::vector<RowTally> tallies(context.threads());
  for_each_run(baskets.size(), tuning::kRowsPerTask, context, [&](Run run, unsigned worker) {
    const auto [begin, end] = run;
    for (std::size_t row = begin; row < end; ++row)
      tallies[worker].add_basket(baskets[row], item_limit);
  });
  for (std::size_t step = 1; step < tallies.size(); step *= 2) {
    context.parallel_for((tallies.size() + step - 1) / (2 * step), [&](std::size_t pair, unsigned) {
      const RowTally other = std::move(tallies[(2 * pair + 1) * step]);
      for (std::size_t row = 0; row < other.rows().size(); ++row) {
        tallies[2 * pair * step].add(other.rows()[row], other.weights()[row]);
      }
    });
  }
  return split_by_weight(tallies[0]);
}

std::vector<Count> count_items(const ItemLists& baskets, std::size_t item_count) {
  std::vector<Count> counts(item_count);
  for (const Item item : baskets.items) {
    if (item < item_count) ++counts[item];
  }
  return counts;
}

ItemLists select_baskets(const ItemLists& baskets, ItemSpan items, Context& context) {
  std::vector<Buffer<std::uint32_t>> found(baskets.size() / tuning::kRowsPerTask + 1);
  for_each_run(baskets.size(), tuning::kRowsPerTask, context, [&](Run run, unsigned) {
    const auto [begin, end] = run;
    for (std::size_t row = begin; row < end; ++row) {
      const auto holds = [&](Item item) { return std::ranges::count(baskets[row], item) != 0; };
      if (std::ranges::all_of(items, holds)) {
        found[begin / tuning::kRowsPerTask].push_back(static_cast<std::uint32_t>(row));
      }
    }
  });
  ItemLists holding;
  for (const auto& rows : found) {
    context.checkpoint();
    for (const std::uint32_t row : rows) holding.push_back(baskets[row]);
  }
  return holding;
}

}  // namespace tallyset
