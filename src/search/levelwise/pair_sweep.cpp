#include "search/levelwise/pair_sweep.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "base/buffers.hpp"
#include "base/runs.hpp"

namespace tallyset {
namespace {

using kernels::pairs_below;

/// Their table takes 8 MB for each thread, and the commoner pairs stay in the second-level cache.
constexpr std::size_t kMostItems = 2048;
/// Each task pads every matrix by half a word, so tasks are few and long.
constexpr std::size_t kTasksPerThread = 8;
constexpr std::size_t kLeastTaskRows = 16'384;
/// Items whose matrices one task clears.
constexpr std::size_t kItemsPerTask = 32;

}  // namespace

std::size_t PairSweep::most_items(const Rows& rows) {
  if (!rows.shifts.empty()) return 0;
  // A table then has no more cells than half the entries.
  const double entries = static_cast<double>(rows.lists().items.size());
  return std::min(kMostItems, static_cast<std::size_t>(std::sqrt(entries)));
}

// A sweep costs more for each pair and less for each entry, and fetching is cheap in the cache.
bool PairSweep::pays_for_all_pairs(std::size_t rows, std::size_t entries) {
  return rows >= 250'000 && entries <= 16 * rows;
}

PairSweep::PairSweep(const Rows& rows, ItemSpan items, std::span<Projection> projections,
                     Context& context)
    : rows_(rows),
      items_(items),
      numbers_(items.empty() ? 0 : std::size_t{items.back()} + 1,
               static_cast<std::uint32_t>(items.size())),
      projections_(projections),
      context_(context),
      kernels_(kernels::row_pair_kernels(context.isa())),
      row_counts_(items.size()),
      words_(items.size()),
      tables_(context.threads()) {
  for (std::uint32_t at = 0; at < items.size(); ++at) numbers_[items[at]] = at;
  const std::size_t tasks = context.threads() == 1 ? 1 : kTasksPerThread * context.threads();
  task_rows_ = std::max(kLeastTaskRows, words_for(rows.size() / tasks + 1) * kWordBits);
}

/// Calls `visit(entries, task_counts, worker)` on all threads, with the items' places for items.
template <typename Visit>
void PairSweep::for_each_block(const Visit& visit) {
  if (items_.empty()) return;
  for_each_run(rows_.size(), task_rows_, context_, [&](Run run, unsigned worker) {
    Projection& projection = projections_[worker];
    Buffer<std::uint32_t>& counts = task_counts_[run.first / task_rows_];
    if (counts.empty()) counts.assign(items_.size(), 0);
    projection.select_range(rows_, run.first, run.end, static_cast<Item>(numbers_.size()));
    projection.for_each_block([&](Item* items, std::uint32_t* slots, std::size_t size) {
      if (items_.size() < numbers_.size()) {
        std::size_t kept = 0;
        for (std::size_t at = 0; at < size; ++at) {
          const std::uint32_t number = numbers_[items[at]];
          items[kept] = number;
          slots[kept] = slots[at];
          kept += number < items_.size() ? 1 : 0;
        }
        size = kept;
      }
      visit(kernels::RowEntries{items, slots, size}, counts.data(), worker);
    });
  });
}

void PairSweep::count(bool pairs_too) {
  task_counts_.resize((rows_.size() + task_rows_ - 1) / task_rows_);
  const std::size_t cells = pairs_below(items_.size());
  context_.require_memory(std::min(tables_.size(), task_counts_.size()) * cells * 4, "the pairs");
  for_each_block([&](kernels::RowEntries entries, std::uint32_t* counts, unsigned worker) {
    for (const Item number : ItemSpan(entries.items, entries.size)) ++counts[number];
    if (!pairs_too) return;
    if (tables_[worker].empty()) tables_[worker].assign(cells, 0);
    kernels_.tally(entries, tables_[worker].data());
  });
  std::erase_if(tables_, [](const auto& table) { return table.empty(); });
  if (tables_.empty()) tables_.emplace_back(cells, 0);
  for (Buffer<std::uint32_t>& counts : task_counts_) {
    for (std::size_t number = 0; number < counts.size(); ++number) {
      const std::uint32_t rows = std::exchange(counts[number], words_[number] * kWordBits);
      row_counts_[number] += rows;
      words_[number] += static_cast<std::uint32_t>(words_for(rows));
    }
  }
}

std::span<const std::uint32_t> PairSweep::take_pair_supports(Item item) {
  const std::size_t number = numbers_[item];
  std::uint32_t* const sums = tables_[0].data() + pairs_below(number);
  for (const Buffer<std::uint32_t>& table : std::span(tables_).subspan(1)) {
    std::transform(sums, sums + number, table.data() + pairs_below(number), sums, std::plus());
  }
  return {sums, number};
}

void PairSweep::fill(const ItemLists& partners, std::span<const BitMatrix> matrices,
                     Word* storage) {
  if (std::ranges::all_of(items_, [&](Item item) { return matrices[item].bits == nullptr; }))
    return;
  std::uint32_t* const table = tables_[0].data();
  for_each_run(items_.size(), kItemsPerTask, context_, [&](Run run, unsigned /*worker*/) {
    for (std::size_t number = run.first; number < run.end; ++number) {
      std::uint32_t* const cells = table + pairs_below(number);
      std::fill_n(cells, number, 0);
      const BitMatrix& matrix = matrices[items_[number]];
      if (matrix.bits == nullptr) continue;
      const ItemSpan own = partners[items_[number]];
      std::fill_n(matrix.bits, (own.size() + 1) * matrix.stride, 0);
      for (std::size_t column = 0; column < own.size(); ++column) {
        cells[numbers_[own[column]]] = static_cast<std::uint32_t>(matrix.column(column) - storage);
      }
    }
  });
  std::vector<Buffer<std::uint32_t>> bits(context_.threads());
  for_each_block([&](kernels::RowEntries entries, std::uint32_t* next_bits, unsigned worker) {
    grow(bits[worker], entries.size + 1);
    std::uint32_t* const own = bits[worker].data();
    for (std::size_t at = 0; at < entries.size; ++at) own[at] = next_bits[entries.items[at]]++;
    kernels_.mark(entries, own, table, storage);
  });
}

}  // namespace tallyset
