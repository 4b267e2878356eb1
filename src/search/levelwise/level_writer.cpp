#include "search/levelwise/level_writer.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "base/runs.hpp"
#include "search/levelwise/populate_ahead.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

constexpr Count kMostPositions = std::numeric_limits<std::uint32_t>::max() - kBufferSlack;
/// Asking for the memory that is left reads files, which a level this small can do without.
constexpr std::size_t kSmallLevelBytes = std::size_t{256} << 10U;
/// Siblings are counted fastest in one task, so only this much work is worth sharing out.
constexpr Count kMostSiblingLoad = 64 * kTaskLoad;

/// Copies the first `size` values of the records with these numbers, end to end. It writes nothing
/// past them, where another worker may be writing.
template <typename T>
void copy_records(const T* records, std::size_t stride, const std::uint32_t* numbers,
                  std::size_t count, std::size_t size, T* out) {
  if (size == 0) return;
  std::size_t at = 0;
  const auto copy_in_fixed_moves = [&]<std::size_t kBytes>() {
    for (; (count - at) * size * sizeof(T) >= kBytes; ++at) {
      std::memcpy(out + at * size, records + numbers[at] * stride, kBytes);
    }
  };
  if (size * sizeof(T) <= 16) {
    copy_in_fixed_moves.template operator()<16>();
  } else if (size * sizeof(T) <= 32) {
    copy_in_fixed_moves.template operator()<32>();
  } else if (size * sizeof(T) <= kBufferSlack) {
    copy_in_fixed_moves.template operator()<kBufferSlack>();
  }
  for (; at < count; ++at) std::copy_n(records + numbers[at] * stride, size, out + at * size);
}

}  // namespace

template <typename Cell>
LevelWriter<Cell>::LevelWriter(Lattice<Cell>& lattice, Count most_sets, std::size_t stored_cells,
                               std::span<const Count> item_counts, Context& context)
    : level_(lattice.back()),
      parents_(lattice[level_.size - 1]),
      stored_cells_(stored_cells),
      item_counts_(item_counts),
      context_(context),
      capacity_(std::min(most_sets, kMostPositions)),
      table_capacity_(stored_cells == 0 ? 0 : capacity_),
      workers_(context.threads()) {
  const std::size_t table_bytes = stored_cells * sizeof(Cell);
  const std::size_t set_bytes = bytes_of_set<Cell>(level_.size);
  if (capacity_ > kSmallLevelBytes / (set_bytes + table_bytes)) {
    const std::size_t memory = context.memory_left();
    capacity_ = std::min(capacity_, memory / set_bytes);
    table_capacity_ =
        std::min({table_capacity_, capacity_, memory / 2 / (set_bytes + table_bytes)});
  }
  level_.items.resize(capacity_);
  level_.parents.resize(capacity_);
  level_.supports.resize(capacity_);
  level_.subsets.resize(capacity_ * level_.subset_count());
  level_.tables.resize(table_capacity_ * stored_cells);
  parents_.children.resize(parents_.set_count);
  for_each_run(parents_.set_count, kHugePage / sizeof(Children), context, [&](Run run, unsigned) {
    std::fill_n(parents_.children.data() + run.first, run.end - run.first, Children{});
  });
}

template <typename Cell>
void LevelWriter<Cell>::add(const Candidates& candidates, Picks picks, Tables tables,
                            std::size_t task, unsigned worker) {
  const std::size_t count = picks.size();
  const std::size_t first = claimed_.fetch_add(count, std::memory_order_relaxed);
  if (first + count > capacity_) fail();
  const std::size_t subsets = level_.subset_count();
  const auto populate = [&](auto& buffer, std::size_t per_set) {
    populate_ahead(buffer, first * per_set, (first + count) * per_set, context_.threads());
  };
  populate(level_.items, 1);
  populate(level_.parents, 1);
  populate(level_.supports, 1);
  populate(level_.subsets, subsets);
  populate(level_.tables, stored_cells_);
  copy_records(candidates.subsets.data(), level_.size, picks.data(), count, subsets,
               level_.subsets.data() + first * subsets);
  if (first + count <= table_capacity_) {
    copy_records(tables.tables, tables.cells, tables.numbers, count, stored_cells_,
                 level_.tables.data() + first * stored_cells_);
  }
  Worker& own = workers_[worker];
  const std::size_t groups = link(candidates, picks, static_cast<std::uint32_t>(first), own);
  // The tasks that join single items are cut once their pairs are counted.
  if (level_.size > 1) cut_runs(candidates, picks, groups, task, own);
}

/// Writes the sets from position `first` on, with their parents' children and the worker's starts.
/// Returns the number of their parents.
template <typename Cell>
std::size_t LevelWriter<Cell>::link(const Candidates& candidates, Picks picks, std::uint32_t first,
                                    Worker& worker) {
  grow(worker.starts, picks.size() + 1);
  std::uint32_t* const starts = worker.starts.data();
  const std::size_t size = level_.size;
  const Item* const new_items = candidates.items.data();
  const Count* const new_supports = candidates.supports.data();
  const std::uint32_t* const new_parents = candidates.subsets.data() + size - 1;
  Item* const items = level_.items.data();
  std::uint32_t* const parents = level_.parents.data();
  Cell* const supports = level_.supports.data();
  Children* const all_children = parents_.children.data();
  // Every set writes its parent's children so far, so that nothing branches at a group's end.
  Children children{0, first, first};
  std::uint32_t previous = ~std::uint32_t{0};
  std::size_t groups = 0;
  for (const std::uint32_t pick : picks) {
    const std::uint32_t set = children.end++;
    const std::uint32_t parent = new_parents[pick * size];
    const Item item = new_items[pick];
    const std::uint64_t if_sibling = 0 - std::uint64_t{parent == previous};
    const std::uint64_t bit = std::uint64_t{item < kernels::kMaskedItems}
                              << (~item % kernels::kMaskedItems);
    children.mask = (children.mask & if_sibling) | bit;
    children.begin = set - ((set - children.begin) & static_cast<std::uint32_t>(if_sibling));
    all_children[parent] = children;
    starts[groups] = set;
    groups += if_sibling + 1;
    previous = parent;
    items[set] = item;
    parents[set] = parent;
    supports[set] = static_cast<Cell>(new_supports[pick]);
  }
  starts[groups] = children.end;
  return groups;
}

/// The work of building the matrix of an item's rows.
template <typename Cell>
Count LevelWriter<Cell>::matrix_load(Item first) const {
  return std::min(item_counts_[first] / 8, kTaskLoad);
}

/// A run's load is its pairs of siblings, which weigh more the more rows their first item has, and
/// the matrices of its other first items.
template <typename Cell>
void LevelWriter<Cell>::cut_runs(const Candidates& candidates, Picks picks, std::size_t groups,
                                 std::size_t task, Worker& worker) {
  const std::uint32_t* const starts = worker.starts.data();
  std::uint32_t begin = starts[0];
  const auto first_item = [&](std::uint32_t set) {
    return candidates.prefixes[candidates.groups[picks[set - starts[0]]] * (level_.size - 1)];
  };
  Count load = 0;
  const auto cut_at = [&](std::uint32_t end) {
    worker.runs.push_back({task, {begin, end}, load, first_item(begin)});
    begin = end;
    load = 0;
  };
  Count all_pairs = 0;
  Count pair_load = 0;
  Item first = ~Item{0};
  for (std::size_t group = 0; group < groups; ++group) {
    const std::uint32_t end = starts[group + 1];
    if (const Item item = first_item(starts[group]); item != first) {
      if (starts[group] != begin) load += matrix_load(item);
      first = item;
      pair_load = 1 + std::min<Count>(item_counts_[item] / 16'384, 64);
    }
    const Count size = end - starts[group];
    const Count pairs = size * (size - 1) / 2;
    all_pairs += pairs;
    if (pairs * pair_load <= kMostSiblingLoad) {
      load += pairs * pair_load;
    } else {
      for (std::uint32_t set = starts[group]; set < end; ++set) {
        if (load >= kMostSiblingLoad) cut_at(set);
        load += (end - set - 1) * pair_load;
      }
    }
    if (load >= kTaskLoad || group + 1 == groups) cut_at(end);
  }
  worker.sibling_pairs += all_pairs;
}

template <typename Cell>
void LevelWriter<Cell>::finish() {
  const std::size_t sets = level_.set_count = claimed_;
  if (sets > table_capacity_) release(level_.tables);
  if (!level_.tables.empty()) level_.tables.resize(sets * stored_cells_);
  trim(level_.items, sets);
  trim(level_.parents, sets);
  trim(level_.tables, sets * stored_cells_);
  const auto by_task = [](const LoadedRun& left, const LoadedRun& right) {
    return left.task < right.task;
  };
  std::vector<LoadedRun> runs;
  for (const Worker& own : workers_) {
    const auto middle = runs.insert(runs.end(), own.runs.begin(), own.runs.end());
    std::stable_sort(middle, runs.end(), by_task);
    std::inplace_merge(runs.begin(), middle, runs.end(), by_task);
    level_.sibling_pairs += own.sibling_pairs;
  }
  Count load = 0;
  for (const LoadedRun& run : runs) {
    level_.runs.push_back(run.sets);
    load += run.load + (run.sets.end - run.sets.begin) / 4;
    if (&run == runs.data() || run.first != (&run)[-1].first) load += matrix_load(run.first);
    if (load < kTaskLoad && &run != &runs.back()) continue;
    level_.tasks.push_back(level_.runs.size());
    load = 0;
  }
}

template <typename Cell>
void LevelWriter<Cell>::fail() const {
  if (capacity_ < kMostPositions) context_.require_memory(kUnlimited, "its sets");
  throw LimitError(compose("a level holds at most {} sets; raise the threshold", kMostPositions));
}

template class LevelWriter<std::uint16_t>;
template class LevelWriter<std::uint32_t>;
template class LevelWriter<std::uint64_t>;

}  // namespace tallyset
