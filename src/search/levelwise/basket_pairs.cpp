// How BasketCounter counts pairs. Dense data counts them on the matrix of all rows. Sparse data
// fetches the rows of each item in turn, unless it is worth a sweep for the commonest items.

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

#include "base/buffers.hpp"
#include "baskets/items.hpp"
#include "search/levelwise/basket_counter.hpp"

namespace tallyset {

using kernels::padded_words;

PairCounts BasketCounter::count_pairs(std::size_t item_count, Count min_count) {
  std::call_once(prepared_, [this] { prepare_rows(); });
  const std::uint32_t least = narrowed(min_count);
  const auto items = static_cast<Item>(std::min<std::size_t>(item_count, item_count_));
  const bool sweeps = !dense_ && PairSweep::pays_for_all_pairs(rows_.size(), entries_);
  Buffer<Item> swept(!sweeps ? 0 : std::min<std::size_t>(items, PairSweep::most_items(rows_)));
  std::iota(swept.begin(), swept.end(), 0);
  PairSweep sweep(rows_, swept, projections_, context_);
  start_sweep(sweep, swept, swept.size() < items, true);

  const std::vector<Item> starts = cut_pair_tasks(items, static_cast<Item>(swept.size()));
  std::vector<PairCounts> parts(starts.size() - 1);
  context_.parallel_for(parts.size(), [&](std::size_t part, unsigned worker) {
    context_.set_fraction(static_cast<double>(part) / static_cast<double>(parts.size()));
    if (dense_) {
      return count_dense_pairs(starts[part], starts[part + 1], least, worker, parts[part]);
    }
    for (Item item = starts[part]; item < starts[part + 1]; ++item) {
      if (item < swept.size()) {
        sweep.add_up_pairs(item, workers_[worker].counts);
        add_frequent(workers_[worker].counts, least, worker, parts[part]);
      } else {
        count_sparse_pairs(item, least, worker, parts[part]);
      }
    }
  });
  PairCounts pairs = join_parts(parts, starts, item_count);
  finish_sweep(sweep, swept, 2);
  return pairs;
}

Buffer<Count> BasketCounter::count_listed_pairs(const ItemLists& partners) {
  Buffer<Count> supports(partners.items.size(), 0);
  std::call_once(prepared_, [this] { prepare_rows(); });
  partners_ = partners;
  partners_.offsets.resize(std::size_t{item_count_} + 1, partners.items.size());
  const std::vector<bool> is_listed = item_flags(partners.items, item_count_);
  Buffer<Item> listed;
  for (Item item = 0; item < item_count_; ++item) {
    if (is_listed[item] || !partners_[item].empty()) listed.push_back(item);
  }
  const ItemSpan swept =
      ItemSpan(listed).first(dense_ ? 0 : std::min(listed.size(), PairSweep::most_items(rows_)));
  PairSweep sweep(rows_, swept, projections_, context_);
  start_sweep(sweep, swept, swept.size() < listed.size(), false);
  finish_sweep(sweep, swept, 1);

  context_.parallel_for(listed.size(), [&](std::size_t task, unsigned worker) {
    const Item first = listed[task];
    if (row_counts_[first] == 0) return;
    Worker& own = workers_[worker];
    load_matrix(first, worker);
    own.columns.resize(own.partners.size());
    std::iota(own.columns.begin(), own.columns.end(), 0);
    grow(own.counts, own.columns.size());
    cover_all(own.matrix, own.covers);
    kernels_.count(own.matrix, own.covers.data(), own.columns, own.counts.data());
    std::copy_n(own.counts.data(), own.columns.size(), supports.data() + partners_.offsets[first]);
  });
  return supports;
}

void BasketCounter::start_sweep(PairSweep& sweep, ItemSpan swept, bool has_other_items,
                                bool counts_pairs) {
  if (has_other_items) list_rows_of_items();
  sweep.count(counts_pairs);
  for (const Item item : swept) row_counts_[item] = sweep.row_count(item);
  reserve_storage();
}

/// Fills the matrices of the swept items, and rules out the items with too few partners.
void BasketCounter::finish_sweep(PairSweep& sweep, ItemSpan swept, std::size_t least_partners) {
  bool all_fit = true;
  for (const Item item : swept) {
    if (partners_[item].size() < least_partners) continue;
    const MatrixShape shape = sweep.shape(item);
    Word* const place = reserve_kept(shape.storage(partners_[item].size() + 1), 1);
    if (place != nullptr) kept_[item] = shape.lay_out(place);
    all_fit = all_fit && place != nullptr;
  }
  sweep.fill(partners_, kept_);
  if (!all_fit) list_rows_of_items();
  for (Item item = 0; item < item_count_; ++item) {
    if (partners_[item].size() < least_partners) row_counts_[item] = 0;
  }
}

/// Where each task's items start, and where the last ends.
std::vector<Item> BasketCounter::cut_pair_tasks(Item items, Item swept) const {
  std::vector<Item> starts{0};
  std::size_t work = 0;
  for (Item item = 0; item < items; ++item) {
    // Several dense items in a task share each tile while it is in the cache.
    work += dense_         ? std::min(item * whole_.words / 16, tuning::kRowsPerTask / 4)
            : item < swept ? item / 4
                           : row_counts_[item] + 16;
    if (work >= tuning::kRowsPerTask || item + 1 == items) {
      starts.push_back(item + 1);
      work = 0;
    }
  }
  return starts;
}

/// Puts the tasks' lists end to end, and a copy in partners_.
PairCounts BasketCounter::join_parts(std::vector<PairCounts>& parts, std::span<const Item> starts,
                                     std::size_t item_count) {
  std::vector<std::size_t> places{0};
  for (const PairCounts& part : parts) places.push_back(places.back() + part.counts.size());
  const std::size_t total = places.back();
  context_.require_memory(total * (2 * sizeof(Item) + sizeof(Count)), "the frequent pairs");
  PairCounts pairs;
  pairs.partners.offsets.resize(item_count + 1, total);
  pairs.partners.items.resize(total);
  pairs.counts.resize(total);
  partners_.items.resize(total);
  const auto copy_part = [&](std::size_t number, unsigned /*worker*/) {
    const PairCounts part = std::move(parts[number]);
    const std::size_t place = places[number];
    std::ranges::copy(part.partners.items, pairs.partners.items.data() + place);
    std::ranges::copy(part.partners.items, partners_.items.data() + place);
    std::ranges::copy(part.counts, pairs.counts.data() + place);
    for (std::size_t list = 0; list < part.partners.size(); ++list) {
      pairs.partners.offsets[starts[number] + list] = place + part.partners.offsets[list];
    }
  };
  if (total > 8 * tuning::kRowsPerTask) {
    context_.parallel_for(parts.size(), copy_part);
  } else {
    for (std::size_t number = 0; number < parts.size(); ++number) copy_part(number, 0);
  }
  partners_.offsets = pairs.partners.offsets;
  partners_.offsets.resize(std::size_t{item_count_} + 1, total);
  return pairs;
}

void BasketCounter::count_dense_pairs(Item begin, Item end, std::uint32_t min_count,
                                      unsigned worker, PairCounts& pairs) {
  Worker& own = workers_[worker];
  Buffer<std::uint32_t> totals(std::size_t{end - begin} * end, 0);
  own.counts.resize(end);
  for (std::size_t word = 0; word < whole_.words; word += tuning::kTileWords) {
    const BitMatrix tile = tile_of(whole_, word);
    for (Item first = begin; first < end; ++first) {
      own.covers.assign(tile.column(first), tile.column(first) + tile.words);
      own.covers.resize(padded_words(tile.words), 0);
      kernels_.count(tile, own.covers.data(), ItemSpan(all_items_).first(first), own.counts.data());
      std::uint32_t* const sums = totals.data() + std::size_t{first - begin} * end;
      std::transform(sums, sums + first, own.counts.data(), sums, std::plus());
    }
    context_.checkpoint();
  }
  for (Item first = begin; first < end; ++first) {
    add_frequent({totals.data() + std::size_t{first - begin} * end, first}, min_count, worker,
                 pairs);
  }
}

/// Adds an item's list from its supports with each smaller item, which are in a Buffer.
void BasketCounter::add_frequent(std::span<const std::uint32_t> supports, std::uint32_t min_count,
                                 unsigned worker, PairCounts& pairs) {
  Buffer<std::uint32_t>& frequent = workers_[worker].columns;
  grow(frequent, supports.size() + 1);
  const std::size_t found =
      kernels::entry_kernels(context_.isa())
          .find_at_least(supports.data(), supports.size(), min_count, frequent.data());
  const std::size_t end = pairs.counts.size() + found;
  pairs.partners.items.resize(end);
  pairs.counts.resize(end);
  for (std::size_t at = 0; at < found; ++at) {
    pairs.partners.items[end - 1 - at] = frequent[at];
    pairs.counts[end - 1 - at] = supports[frequent[at]];
  }
  pairs.partners.offsets.push_back(end);
}

void BasketCounter::count_sparse_pairs(Item first, std::uint32_t min_count, unsigned worker,
                                       PairCounts& pairs) {
  const ItemSpan partners = select_partners(first, min_count, worker, &pairs.counts);
  pairs.partners.push_back(partners);
  // The rows are in the cache now, so the matrix is cheaper to build than it will be later.
  if (partners.size() < 2) return;
  Projection& projection = projections_[worker];
  const MatrixShape shape = shape_of(projection);
  if (Word* const place = reserve_kept(shape.storage(partners.size() + 1), context_.threads())) {
    kept_[first] = shape.lay_out(place);
    projection.fill_columns(partners, kept_[first]);
    std::fill_n(kept_[first].column(partners.size()), shape.words, 0);
  }
}

ItemSpan BasketCounter::select_partners(Item first, std::uint32_t min_count, unsigned worker,
                                        Buffer<Count>* counts) {
  projections_[worker].select(rows_, occurrences_[first], first);
  const std::span<ItemCount> frequent = projections_[worker].frequent_items(min_count);
  std::ranges::reverse(frequent);
  if (!std::ranges::is_sorted(frequent, std::greater(), &ItemCount::item)) {
    std::ranges::sort(frequent, std::greater(), &ItemCount::item);
  }
  Buffer<Item>& partners = workers_[worker].partners;
  partners.clear();
  for (const ItemCount& partner : frequent) {
    partners.push_back(partner.item);
    if (counts != nullptr) counts->push_back(partner.count);
  }
  return partners;
}

}  // namespace tallyset
