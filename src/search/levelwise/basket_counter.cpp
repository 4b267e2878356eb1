#include "search/levelwise/basket_counter.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>
#include <numeric>

#include "base/buffers.hpp"
#include "search/levelwise/heavy_counter.hpp"
#include "search/levelwise/populate_ahead.hpp"

namespace tallyset {

using kernels::padded_words;

BasketCounter::BasketCounter(const Baskets& baskets, Item item_count, Context& context)
    : baskets_(baskets),
      item_count_(item_count),
      context_(context),
      kernels_(kernels::column_kernels(context.isa())),
      count_kernels_(kernels::count_kernels(context.isa())),
      projections_(make_projections(context)),
      workers_(context.threads()) {}

BitMatrix BasketCounter::tile_of(BitMatrix matrix, std::size_t first_word) {
  matrix.bits += first_word;
  if (matrix.shifts != nullptr) matrix.shifts += first_word;
  matrix.words = std::min(tuning::kTileWords, matrix.words - first_word);
  return matrix;
}

std::uint32_t BasketCounter::narrowed(Count min_count) {
  return static_cast<std::uint32_t>(
      std::min<Count>(min_count, std::numeric_limits<std::uint32_t>::max()));
}

void BasketCounter::prepare_rows() {
  rows_ = tallyset::prepare_rows(baskets_, item_count_, context_);
  const ItemLists& lists = rows_.lists();
  // A sample of the entries is enough to tell dense from sparse.
  const std::size_t step = 16 + lists.items.size() / 65'536;
  for (std::size_t at = 0; at < lists.items.size(); at += step + at % 3) {
    entries_ += lists.items[at] < item_count_ ? step + 1 : 0;
  }
  dense_ = std::size_t{item_count_} * lists.size() <= tuning::kDenseCellsPerEntry * entries_;
  row_counts_.assign(item_count_, 0);
  if (!dense_) return;
  all_items_.resize(item_count_);
  std::iota(all_items_.begin(), all_items_.end(), 0);
  whole_ = build_matrix(rows_, all_items_, item_count_, projections_, whole_storage_, context_);
  BitMatrix unweighted = whole_;
  unweighted.shifts = nullptr;
  Buffer<Word> cover;
  cover_all(whole_, cover);
  kernels_.count(unweighted, cover.data(), all_items_, row_counts_.data());
}

void BasketCounter::list_rows_of_items() {
  if (dense_ || occurrences_.size() > 0) return;
  find_occurrences(rows_, item_count_, projections_, context_, occurrences_);
  for (Item item = 0; item < item_count_; ++item) {
    row_counts_[item] = static_cast<std::uint32_t>(occurrences_[item].size());
  }
}

/// Sets aside the room for the matrices that are kept from level to level.
void BasketCounter::reserve_storage() {
  // Weights pad a column, and so does each task of a sweep.
  const std::size_t padding = 40 + rows_.size() / tuning::kRowsPerTask;
  double all_matrices = 0;
  for (Item item = 0; item < item_count_; ++item) {
    all_matrices += (item + 3.0) * static_cast<double>(words_for(row_counts_[item]) + padding);
  }
  // Matrices that spare the lists of each item's rows may take those lists' room too.
  const std::size_t data_bytes = entries_ * sizeof(Item) * (occurrences_.size() > 0 ? 1 : 2);
  // A sweep numbers the words in 32 bits.
  const std::size_t budget =
      std::min<std::size_t>(std::max(tuning::kKeptMatrixBytes, data_bytes) / sizeof(Word),
                            std::numeric_limits<std::uint32_t>::max());
  auto words = static_cast<std::size_t>(std::min(all_matrices, static_cast<double>(budget)));
  // Asking for the memory that is left reads files, which a small job can do without.
  if (words * sizeof(Word) > tuning::kKeptMatrixBytes / 16) {
    words = std::min(words, context_.memory_left() / 4 / sizeof(Word));
  }
  kept_storage_.resize(words);
  kept_.resize(item_count_);
}

Word* BasketCounter::reserve_kept(std::size_t words, unsigned threads) {
  // Kernels read a vector past a short column, so a gap keeps them off another thread's writes.
  words += kernels::kVectorWords;
  const std::size_t start = kept_words_.fetch_add(words);
  populate_ahead(kept_storage_, start, start + words, threads);
  return start + words <= kept_storage_.size() ? kept_storage_.data() + start : nullptr;
}

void BasketCounter::load_matrix(Item first, unsigned worker) {
  Worker& own = workers_[worker];
  if (own.first == first) return;
  if (own.column_of.empty()) own.column_of.assign(std::size_t{item_count_} + 1, kNoColumn);
  for (const Item partner : own.partners) own.column_of[partner] = kNoColumn;
  if (partners_.size() > 0) {
    own.partners.assign(partners_[first].begin(), partners_[first].end());
  } else if (dense_) {
    own.partners.assign(all_items_.begin(), all_items_.begin() + first);
  } else {
    select_partners(first, 1, worker, nullptr);
  }
  for (std::uint32_t at = 0; at < own.partners.size(); ++at) own.column_of[own.partners[at]] = at;
  own.first = first;
  {
    const std::lock_guard lock(kept_mutex_);
    own.matrix = kept_[first];
  }
  if (own.matrix.bits == nullptr) own.matrix = build_own_rows(first, worker);
}

BitMatrix BasketCounter::build_own_rows(Item first, unsigned worker) {
  Worker& own = workers_[worker];
  Projection& projection = projections_[worker];
  if (dense_) {
    own.packing.plan(whole_, whole_.column(first));
  } else {
    projection.select(rows_, occurrences_[first], first);
  }
  const MatrixShape shape = dense_ ? own.packing.shape() : shape_of(projection);
  const std::size_t columns = own.partners.size() + 1;
  Word* const place = reserve_kept(shape.storage(columns), context_.threads());
  const BitMatrix matrix =
      place != nullptr ? shape.lay_out(place) : shape.lay_out(columns, own.own_matrix, context_);
  if (dense_) {
    kernels_.pack(whole_, own.partners, own.packing.steps(), matrix);
  } else {
    projection.fill_columns(own.partners, matrix);
  }
  std::fill_n(matrix.column(own.partners.size()), shape.words, 0);
  if (place != nullptr) {
    const std::lock_guard lock(kept_mutex_);
    kept_[first] = matrix;
  }
  return matrix;
}

void BasketCounter::count(const CandidateBatch& batch, std::span<Count> supports, unsigned worker) {
  std::call_once(prepared_, [this] {
    prepare_rows();
    list_rows_of_items();
    reserve_storage();
  });
  Worker& own = workers_[worker];
  const std::size_t size = batch.prefix_size;
  const std::size_t groups = batch.prefixes.size() / size;
  grow(own.prefixes, batch.prefixes.size());
  std::ranges::copy(batch.prefixes, own.prefixes.begin());
  grow(own.counts, supports.size());
  for (std::size_t begin = 0, end = 0; begin < groups; begin = end) {
    const Item first = batch.prefixes[begin * size];
    while (end < groups && batch.prefixes[end * size] == first) ++end;
    const std::span<Count> sums(supports.data() + batch.offsets[begin],
                                supports.data() + batch.offsets[end]);
    std::ranges::fill(sums, 0);
    if (first >= item_count_ || row_counts_[first] == 0) continue;
    load_matrix(first, worker);
    for (std::size_t word = 0; word < own.matrix.words; word += tuning::kTileWords) {
      if (word > 0 || (begin > 0 && row_counts_[first] > tuning::kCheapCountRows)) {
        context_.checkpoint();
      }
      const BitMatrix tile = tile_of(own.matrix, word);
      cover_all(tile, own.covers);
      own.covers.resize(size * padded_words(tile.words));
      count_kernels_.count_groups(
          {own.view(tile), size, own.prefixes.data() + begin * size,
           batch.offsets.subspan(begin, end - begin + 1), batch.extensions.data()},
          own.covers.data(), own.counts.data());
      std::transform(sums.begin(), sums.end(), own.counts.begin() + batch.offsets[begin],
                     sums.begin(), std::plus());
    }
  }
}

void BasketCounter::count_siblings(const SiblingBatch& batch, Count min_count, PairCounts& frequent,
                                   unsigned worker) {
  Buffer<std::uint64_t>& offsets = frequent.partners.offsets;
  offsets.resize(offsets.size() + batch.leading, frequent.counts.size());
  if (row_counts_[batch.prefix[0]] == 0) return;
  Worker& own = workers_[worker];
  load_matrix(batch.prefix[0], worker);
  const kernels::ItemMatrix matrix = own.view(own.matrix);
  cover_all(own.matrix, own.covers);
  for (const Item item : batch.prefix.subspan(1)) {
    kernels_.narrow(own.covers.data(), matrix.column(item), own.matrix.words, own.covers.data());
  }
  grow(own.columns, batch.pair_count());
  grow(own.counts, batch.pair_count());
  const std::span<std::uint64_t> ends = std::span(offsets).last(batch.leading);
  count_kernels_.count_pairs(
      {matrix, own.covers.data(), batch.items, batch.leading, narrowed(min_count)},
      own.pair_scratch, ends.data(), own.columns.data(), own.counts.data());
  const std::size_t before = frequent.counts.size();
  const std::size_t found = ends.back();
  for (std::uint64_t& end : ends) end += before;
  frequent.partners.items.resize(before + found);
  frequent.counts.resize(before + found);
  std::copy_n(own.columns.data(), found, frequent.partners.items.data() + before);
  std::copy_n(own.counts.data(), found, frequent.counts.data() + before);
}

std::unique_ptr<Counter> make_counter(const Baskets& baskets, std::size_t item_count,
                                      Context& context) {
  if (is_heavy(baskets)) return make_heavy_counter(baskets, item_count, context);
  return std::make_unique<BasketCounter>(baskets, static_cast<Item>(item_count), context);
}

}  // namespace tallyset
