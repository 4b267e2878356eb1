#include "baskets/rows.hpp"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "base/hashing.hpp"
#include "base/runs.hpp"
#include "base/tuning.hpp"
#include "baskets/row_parts.hpp"
#include "platform/compiler.hpp"

namespace tallyset {
namespace {

/// Distinct rows with their weights. The same items in another order count as another row, which
/// costs only a missed saving.
class alignas(64) RowTally {
 public:
  void add(ItemSpan row, Count weight) {
    if (2 * rows_.weights.size() >= slots_.size()) grow();
    const auto hash = static_cast<std::uint32_t>(XXH3_64bits(row.data(), row.size_bytes()));
    for (std::size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.number == 0) {
        rows_.push_back(row);
        rows_.weights.push_back(weight);
        slot = {hash, static_cast<std::uint32_t>(rows_.weights.size())};
        return;
      }
      if (slot.hash == hash && std::ranges::equal(rows_[slot.number - 1], row)) {
        rows_.weights[slot.number - 1] += weight;
        return;
      }
    }
  }

  /// Adds a basket less its items from `item_limit` on.
  void add_basket(ItemSpan basket, Item item_limit, Count weight) {
    if (kept_.size() < basket.size()) kept_.resize(basket.size());
    std::size_t size = 0;
    for (const Item item : basket) {
      kept_[size] = item;
      size += item < item_limit ? 1 : 0;
    }
    // Hashing the basket itself, where it can, does not wait for the stores above.
    if (size > 0) add({size == basket.size() ? basket.data() : kept_.data(), size}, weight);
  }

  [[nodiscard]] const Baskets& rows() const { return rows_; }
  [[nodiscard]] Baskets take_rows() && { return std::move(rows_); }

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

  Baskets rows_;
  Buffer<Slot> slots_;
  Buffer<Item> kept_;
};

/// The share of a sample's items in rows seen once estimates the share of all items in rows that
/// the sample missed (Good and Turing).
bool mostly_repeats(const ItemLists& baskets, Item item_limit) {
  const std::size_t step = std::min<std::size_t>(64, baskets.size() / tuning::kLeastRowsToMerge);
  if (step == 0) return false;
  RowTally tally;
  const std::size_t samples = baskets.size() / step;
  const auto row_of = [&](std::size_t sample) {
    // A varying offset keeps the sample from falling into step with periodic data.
    const std::size_t start = std::min(sample, samples - 1) * step;
    return start + (start * kHashMultiplier >> 40U) % step;
  };
  for (std::size_t sample = 0; sample < samples; ++sample) {
    constexpr std::size_t kLookAhead = 8;
    prefetch_read(&baskets.offsets[row_of(sample + 2 * kLookAhead)]);
    prefetch_read(baskets[row_of(sample + kLookAhead)].data());
    tally.add_basket(baskets[row_of(sample)], item_limit, 1);
  }
  double unrepeated = 0;
  double all = 0;
  for (std::size_t row = 0; row < tally.rows().size(); ++row) {
    const auto items = static_cast<double>(tally.rows()[row].size());
    all += items * static_cast<double>(tally.rows().weights[row]);
    if (tally.rows().weights[row] == 1) unrepeated += items;
  }
  return unrepeated < tuning::kMostUnrepeatedShare * all;
}

Rows split_by_weight(const Baskets& baskets, Context& context) {
  std::size_t bytes = 0;
  Count all_bits = 0;
  for (std::size_t row = 0; row < baskets.size(); ++row) {
    bytes += (baskets[row].size_bytes() + 8) * std::popcount(baskets.weights[row]);
    all_bits |= baskets.weights[row];
  }
  context.require_memory(bytes, "the weighted baskets");
  Rows rows;
  for (Word shift = 0; (all_bits >> shift) != 0; ++shift) {
    context.checkpoint();
    for (std::size_t row = 0; row < baskets.size(); ++row) {
      if (((baskets.weights[row] >> shift) & 1U) != 0) rows.owned.push_back(baskets[row]);
    }
    rows.shifts.resize(words_for(rows.size()), shift);
    rows.owned.offsets.resize(rows.shifts.size() * kWordBits + 1, rows.owned.items.size());
  }
  return rows;
}

}  // namespace

Rows prepare_rows(const Baskets& baskets, Item item_limit, Context& context) {
  if (!mostly_repeats(baskets, item_limit)) {
    return baskets.weights.empty() ? Rows{.borrowed = &baskets} : split_by_weight(baskets, context);
  }
  std::vector<RowTally> tallies(context.threads());
  for_each_run(baskets.size(), tuning::kRowsPerTask, context, [&](Run run, unsigned worker) {
    const auto [begin, end] = run;
    for (std::size_t row = begin; row < end; ++row)
      tallies[worker].add_basket(baskets[row], item_limit, baskets.weight(row));
  });
  for (std::size_t step = 1; step < tallies.size(); step *= 2) {
    context.parallel_for((tallies.size() + step - 1) / (2 * step), [&](std::size_t pair, unsigned) {
      const RowTally other = std::move(tallies[(2 * pair + 1) * step]);
      for (std::size_t row = 0; row < other.rows().size(); ++row) {
        tallies[2 * pair * step].add(other.rows()[row], other.rows().weights[row]);
      }
    });
  }
  return split_by_weight(tallies[0].rows(), context);
}

Baskets merge_equal_rows(const Baskets& baskets, Context& context) {
  RowTally tally;
  std::vector<Item> sorted;
  for (std::size_t row = 0; row < baskets.size(); ++row) {
    if (row % tuning::kRowsPerTask == 0) context.checkpoint();
    sorted.assign(baskets[row].begin(), baskets[row].end());
    std::ranges::sort(sorted);
    if (baskets.weight(row) != 0) tally.add(sorted, baskets.weight(row));
  }
  return std::move(tally).take_rows();
}

std::vector<Count> count_items(const Baskets& baskets, std::size_t item_count, Context& context) {
  return sum_over_rows<Count>(baskets, item_count, context, [&](Run run, Count* counts) {
    const auto add = [&](ItemSpan items, Count weight) {
      for (const Item item : items) {
        if (item < item_count) counts[item] += weight;
      }
    };
    // Most rows of sparse data weigh 1, so one flat pass does nearly all the work.
    const Item* const items = baskets.items.data();
    add({items + baskets.offsets[run.first], items + baskets.offsets[run.end]}, 1);
    for (std::size_t row = run.first; row < run.end && !baskets.weights.empty(); ++row) {
      if (baskets.weights[row] != 1) add(baskets[row], baskets.weights[row] - 1);
    }
  });
}

Baskets renumber_items(const Baskets& baskets, ItemSpan numbers, Context& context) {
  Baskets kept;
  std::vector<Item> items;
  for (std::size_t row = 0; row < baskets.size(); ++row) {
    if (row % tuning::kRowsPerTask == 0) context.checkpoint();
    if (items.size() < baskets[row].size()) items.resize(baskets[row].size());
    std::size_t size = 0;
    for (const Item item : baskets[row]) {
      items[size] = item < numbers.size() ? numbers[item] : kLeftOut;
      size += items[size] != kLeftOut ? 1 : 0;
    }
    if (size < 2) continue;
    kept.push_back({items.data(), size});
    if (!baskets.weights.empty()) kept.weights.push_back(baskets.weights[row]);
  }
  return kept;
}

Baskets select_baskets(const Baskets& baskets, ItemSpan items, Context& context) {
  if (items.empty()) return baskets;
  // Items are numbered by falling count, so the highest leads to the fewest rows.
  const Item rarest = std::ranges::max(items);
  std::vector<Baskets> found(baskets.size() / tuning::kRowsPerTask + 1);
  for_each_run(baskets.size(), tuning::kRowsPerTask, context, [&](Run run, unsigned) {
    const Item* const all = baskets.items.data();
    const Item* const end = all + baskets.offsets[run.end];
    std::size_t row = run.first;
    for (const Item* at = std::find(all + baskets.offsets[row], end, rarest); at != end;
         at = std::find(at + 1, end, rarest)) {
      while (all + baskets.offsets[row + 1] <= at) ++row;
      const auto holds = [&](Item item) { return std::ranges::count(baskets[row], item) != 0; };
      if (items.size() == 1 || std::ranges::all_of(items, holds)) {
        found[run.first / tuning::kRowsPerTask].append_row(baskets, row);
      }
    }
  });
  Baskets holding;
  for (Baskets& part : found) {
    context.checkpoint();
    for (std::size_t row = 0; row < part.size(); ++row) holding.append_row(part, row);
    part = {};
  }
  return holding;
}

}  // namespace tallyset
