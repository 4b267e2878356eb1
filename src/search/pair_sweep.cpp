#include "search/pair_sweep.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/buffers.hpp"

namespace tallyset {
namespace {

using kernels::pairs_below;

/// Their table takes 8 MB for each thread, and the commoner pairs stay in the second-level cache.
constexpr std::size_t kMostItems = 2048;
/// Each task pads every matrix by half a word, so tasks are long. Their length ignores the threads,
/// since the shape of a matrix can decide the order of a result.
constexpr std::size_t kUsualTasks = 24;
constexpr std::size_t kLeastTaskRows = 16'384;
constexpr std::size_t kMostTaskRows = 65'536;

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
      task_rows_(std::clamp(words_for(rows.size() / kUsualTasks) * kWordBits, kLeastTaskRows,
                            kMostTaskRows)),
      tasks_(items.empty() ? 0 : (rows.size() + task_rows_ - 1) / task_rows_),
      workers_(context.threads()),
      starts_(tasks_ + 1),
      row_counts_(items.size()) {
  for (std::uint32_t at = 0; at < items.size(); ++at) numbers_[items[at]] = at;
}

/// Calls `visit(entries)` on a task's rows, with the items' places for items.
template <typename Visit>
void PairSweep::for_each_block(std::size_t task, unsigned worker, const Visit& visit) {
  Projection& projection = projections_[worker];
  projection.select_range(rows_, task * task_rows_, std::min(rows_.size(), (task + 1) * task_rows_),
                          static_cast<Item>(numbers_.size()));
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
    visit(kernels::RowEntries{items, slots, size});
  });
}

void PairSweep::count(bool pairs_too) {
  const std::size_t cells = pairs_below(items_.size());
  context_.require_memory(std::min(workers_.size(), tasks_) * cells * sizeof(std::uint32_t),
                          "the pairs");
  context_.parallel_for(tasks_, [&](std::size_t task, unsigned worker) {
    Buffer<std::uint32_t>& table = workers_[worker].table;
    if (pairs_too) table.resize(cells, 0);
    starts_[task + 1].assign(items_.size(), 0);
    std::uint32_t* const counts = starts_[task + 1].data();
    for_each_block(task, worker, [&](kernels::RowEntries entries) {
      for (const Item number : ItemSpan(entries.items, entries.size)) ++counts[number];
      if (pairs_too) kernels_.tally(entries, table.data());
    });
  });
  starts_[0].assign(items_.size(), 0);
  for (std::size_t task = 0; task < tasks_; ++task) {
    for (std::size_t number = 0; number < items_.size(); ++number) {
      std::uint32_t& end = starts_[task + 1][number];
      row_counts_[number] += end;
      end = starts_[task][number] + static_cast<std::uint32_t>(words_for(end));
    }
  }
}

void PairSweep::add_up_pairs(Item item, Buffer<std::uint32_t>& supports) const {
  const std::size_t number = numbers_[item];
  supports.assign(number, 0);
  for (const Worker& worker : workers_) {
    if (worker.table.empty()) continue;
    std::transform(supports.begin(), supports.end(), worker.table.data() + pairs_below(number),
                   supports.begin(), std::plus());
  }
}

void PairSweep::fill(const ItemLists& partners, std::span<const BitMatrix> matrices) {
  if (std::ranges::all_of(items_, [&](Item item) { return matrices[item].bits == nullptr; }))
    return;
  // The columns of zeros also make different threads the first to touch different pages.
  context_.parallel_for(context_.threads(), [&](std::size_t share, unsigned /*worker*/) {
    const std::size_t threads = context_.threads();
    for (std::size_t number = share * items_.size() / threads;
         number < (share + 1) * items_.size() / threads; ++number) {
      const BitMatrix& matrix = matrices[items_[number]];
      if (matrix.bits == nullptr) continue;
      std::fill_n(matrix.column(partners[items_[number]].size()), matrix.words, 0);
    }
  });
  context_.parallel_for(tasks_, [&](std::size_t task, unsigned worker) {
    fill_slices(task, partners, matrices, worker);
  });
}

void PairSweep::fill_slices(std::size_t task, const ItemLists& partners,
                            std::span<const BitMatrix> matrices, unsigned worker) {
  Worker& own = workers_[worker];
  if (own.next_bits.empty()) own.table.assign(pairs_below(items_.size()), 0);
  own.next_bits.assign(items_.size(), 0);
  // Slices start at 1, since the kernel takes 0 for a pair without a column.
  const auto for_each_slice = [&](const auto& visit) {
    std::size_t start = 1;
    for (std::size_t number = 0; number < items_.size(); ++number) {
      const BitMatrix& matrix = matrices[items_[number]];
      const std::size_t first_word = starts_[task][number];
      const std::size_t words = starts_[task + 1][number] - first_word;
      if (matrix.bits == nullptr || words == 0) continue;
      Word* place = matrix.bits + first_word;
      for (const Item partner : partners[items_[number]]) {
        visit(pairs_below(number) + numbers_[partner], start, words, place);
        start += words;
        place += matrix.stride;
      }
    }
    return start;
  };
  const std::size_t words = for_each_slice([&](std::size_t cell, std::size_t start, auto&&...) {
    own.table[cell] = static_cast<std::uint32_t>(start);
  });
  grow(own.slices, words);
  std::fill_n(own.slices.data(), words, 0);
  for_each_block(task, worker, [&](kernels::RowEntries entries) {
    grow(own.bits, entries.size + 1);
    std::uint32_t* const bits = own.bits.data();
    std::uint32_t* const next_bits = own.next_bits.data();
    for (std::size_t at = 0; at < entries.size; ++at) bits[at] = next_bits[entries.items[at]]++;
    kernels_.mark(entries, bits, own.table.data(), own.slices.data());
  });
  for_each_slice([&](std::size_t /*cell*/, std::size_t start, std::size_t size, Word* place) {
    std::copy_n(own.slices.data() + start, size, place);
  });
}

}  // namespace tallyset
