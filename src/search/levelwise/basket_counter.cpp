// The Counter over baskets in memory. Every candidate is counted among the rows of its first,
// rarest item, on a bit matrix of just those rows and the items that pair with it.

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <numeric>
#include <vector>

#include "base/buffers.hpp"
#include "base/tuning.hpp"
#include "baskets/rows.hpp"
#include "kernels/level_counts.hpp"
#include "search/levelwise/heavy_counter.hpp"
#include "search/levelwise/sibling_counter.hpp"
#include "search/matrix.hpp"
#include "search/projection.hpp"
#include "tallyset/counter.hpp"

namespace tallyset {
namespace {

using kernels::padded_words;

constexpr std::uint32_t kNoColumn = ~std::uint32_t{0};

BitMatrix tile_of(BitMatrix matrix, std::size_t first_word) {
  matrix.bits += first_word;
  if (matrix.shifts != nullptr) matrix.shifts += first_word;
  matrix.words = std::min(tuning::kTileWords, matrix.words - first_word);
  return matrix;
}

class BasketCounter final : public SiblingCounter {
 public:
  BasketCounter(const Baskets& baskets, Item item_count, Context& context)
      : baskets_(baskets),
        item_count_(item_count),
        context_(context),
        kernels_(kernels::column_kernels(context.isa())),
        count_kernels_(kernels::count_kernels(context.isa())),
        projections_(make_projections(context)),
        workers_(context.threads()) {}

  PairCounts count_pairs(std::size_t item_count, Count min_count) override;
  void count(const CandidateBatch& batch, std::span<Count> supports, unsigned worker) override;
  void count_siblings(const SiblingBatch& batch, Count min_count, PairCounts& frequent,
                      unsigned worker) override;

  [[nodiscard]] bool is_cheap(Item first) const override {
    return first < row_counts_.size() && row_counts_[first] <= tuning::kCheapCountRows;
  }

 private:
  struct alignas(64) Worker {
    /// The first item whose matrix is in hand, and that matrix. A column of zeros follows those
    /// of `partners` and stands for every other item.
    Item first = kNoColumn;
    BitMatrix matrix;
    Buffer<Word> own_matrix;
    Buffer<Item> partners;
    Buffer<std::uint32_t> column_of;
    Packing packing;
    /// The cover of each leading part of a prefix.
    Buffer<Word> covers;
    Buffer<std::uint32_t> columns;
    Buffer<std::uint32_t> counts;
    Buffer<Item> prefixes;
    kernels::PairScratch pair_scratch;

    [[nodiscard]] kernels::ItemMatrix view(BitMatrix bits) const {
      return {bits, column_of.data(), static_cast<std::uint32_t>(partners.size())};
    }
  };

  void prepare();
  void count_dense_pairs(Item begin, Item end, std::uint32_t min_count, unsigned worker,
                         PairCounts& pairs);
  void count_sparse_pairs(Item first, std::uint32_t min_count, unsigned worker, PairCounts& pairs);
  ItemSpan select_partners(Item first, std::uint32_t min_count, unsigned worker,
                           Buffer<Count>* counts);
  Word* reserve_kept(std::size_t words);
  void load_matrix(Item first, unsigned worker);
  BitMatrix build_own_rows(Item first, unsigned worker);

  const Baskets& baskets_;
  Item item_count_;
  Context& context_;
  const kernels::ColumnKernels& kernels_;
  const kernels::CountKernels& count_kernels_;
  std::vector<Projection> projections_;
  std::vector<Worker> workers_;

  std::once_flag prepared_;
  Rows rows_;
  Buffer<Item> all_items_;
  Buffer<std::uint32_t> row_counts_;
  /// Dense data has the matrix of all rows; sparse data has each item's rows.
  bool dense_ = false;
  BitMatrix whole_;
  Buffer<Word> whole_storage_;
  ItemLists occurrences_;
  /// Empty until count_pairs.
  ItemLists partners_;

  std::mutex kept_mutex_;
  std::vector<BitMatrix> kept_;
  Buffer<Word> kept_storage_;
  std::atomic<std::size_t> kept_words_{0};
};

void BasketCounter::prepare() {
  rows_ = prepare_rows(baskets_, item_count_, context_);
  const ItemLists& lists = rows_.lists();
  // Every 16th entry is enough to tell dense from sparse.
  std::size_t entries = 0;
  for (std::size_t at = 0; at < lists.items.size(); at += 16 + at % 3) {
    entries += lists.items[at] < item_count_ ? 17 : 0;
  }
  dense_ = std::size_t{item_count_} * lists.size() <= tuning::kDenseCellsPerEntry * entries;
  row_counts_.resize(item_count_);
  if (dense_) {
    all_items_.resize(item_count_);
    std::iota(all_items_.begin(), all_items_.end(), 0);
    whole_ = build_matrix(rows_, all_items_, item_count_, projections_, whole_storage_, context_);
    BitMatrix unweighted = whole_;
    unweighted.shifts = nullptr;
    Buffer<Word> cover;
    cover_all(whole_, cover);
    kernels_.count(unweighted, cover.data(), all_items_, row_counts_.data());
  } else {
    find_occurrences(rows_, item_count_, projections_, context_, occurrences_);
    for (Item item = 0; item < item_count_; ++item) {
      row_counts_[item] = static_cast<std::uint32_t>(occurrences_[item].size());
    }
  }
  double all_matrices = 0;
  for (Item item = 0; item < item_count_; ++item) {
    all_matrices += (item + 3.0) * static_cast<double>(words_for(row_counts_[item]) + 40);
  }
  const std::size_t budget =
      std::max(tuning::kKeptMatrixBytes, entries * sizeof(Item)) / sizeof(Word);
  auto words = static_cast<std::size_t>(std::min(all_matrices, static_cast<double>(budget)));
  // Asking for the memory that is left reads files, which a small job can do without.
  if (words * sizeof(Word) > tuning::kKeptMatrixBytes / 16) {
    words = std::min(words, context_.memory_left() / 4 / sizeof(Word));
  }
  kept_storage_.resize(words);
  kept_.resize(item_count_);
}

Word* BasketCounter::reserve_kept(std::size_t words) {
  // Kernels read a vector past a short column, so a gap keeps them off another thread's writes.
  words += kernels::kVectorWords;
  const std::size_t start = kept_words_.fetch_add(words);
  return start + words <= kept_storage_.size() ? kept_storage_.data() + start : nullptr;
}

PairCounts BasketCounter::count_pairs(std::size_t item_count, Count min_count) {
  std::call_once(prepared_, [this] { prepare(); });
  const auto least = static_cast<std::uint32_t>(std::min<Count>(min_count, kNoColumn));
  const auto items = static_cast<Item>(std::min<std::size_t>(item_count, item_count_));
  std::vector<Item> starts{0};
  std::size_t work = 0;
  for (Item item = 0; item < items; ++item) {
    work +=
        dense_ ? item * std::min(whole_.words, tuning::kTileWords) / 32 : row_counts_[item] + 16;
    if (work >= tuning::kRowsPerTask || item + 1 == items) {
      starts.push_back(item + 1);
      work = 0;
    }
  }
  std::vector<PairCounts> parts(starts.size() - 1);
  context_.parallel_for(parts.size(), [&](std::size_t part, unsigned worker) {
    context_.set_fraction(static_cast<double>(part) / static_cast<double>(parts.size()));
    if (dense_)
      return count_dense_pairs(starts[part], starts[part + 1], least, worker, parts[part]);
    for (Item item = starts[part]; item < starts[part + 1]; ++item) {
      count_sparse_pairs(item, least, worker, parts[part]);
    }
  });

  std::size_t total = 0;
  for (const PairCounts& part : parts) total += part.counts.size();
  context_.require_memory(total * (2 * sizeof(Item) + sizeof(Count)), "the frequent pairs");
  PairCounts pairs;
  pairs.partners.items.reserve(total);
  pairs.counts.reserve(total);
  for (PairCounts& part : parts) {
    for (std::size_t list = 0; list < part.partners.size(); ++list) {
      pairs.partners.push_back(part.partners[list]);
    }
    pairs.counts.insert(pairs.counts.end(), part.counts.begin(), part.counts.end());
    part = {};
  }
  pairs.partners.offsets.resize(std::max<std::size_t>(item_count, item_count_) + 1, total);
  partners_ = pairs.partners;
  pairs.partners.offsets.resize(item_count + 1);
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
  own.columns.resize(end);
  for (Item first = begin; first < end; ++first) {
    const std::uint32_t* const sums = totals.data() + std::size_t{first - begin} * end;
    std::size_t found = kernels::entry_kernels(context_.isa())
                            .find_at_least(sums, first, min_count, own.columns.data());
    while (found-- > 0) {
      pairs.partners.items.push_back(own.columns[found]);
      pairs.counts.push_back(sums[own.columns[found]]);
    }
    pairs.partners.offsets.push_back(pairs.counts.size());
  }
}

void BasketCounter::count_sparse_pairs(Item first, std::uint32_t min_count, unsigned worker,
                                       PairCounts& pairs) {
  const ItemSpan partners = select_partners(first, min_count, worker, &pairs.counts);
  pairs.partners.push_back(partners);
  // The rows are in the cache now, so the matrix is cheaper to build than it will be later.
  if (partners.size() < 2) return;
  Projection& projection = projections_[worker];
  const MatrixShape shape = shape_of(projection);
  if (Word* const place = reserve_kept(shape.storage(partners.size() + 1))) {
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
  Word* const place = reserve_kept(shape.storage(columns));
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
  std::call_once(prepared_, [this] { prepare(); });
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
  Worker& own = workers_[worker];
  load_matrix(batch.prefix[0], worker);
  const kernels::ItemMatrix matrix = own.view(own.matrix);
  cover_all(own.matrix, own.covers);
  for (const Item item : batch.prefix.subspan(1)) {
    kernels_.narrow(own.covers.data(), matrix.column(item), own.matrix.words, own.covers.data());
  }
  grow(own.columns, batch.pair_count());
  grow(own.counts, batch.pair_count());
  Buffer<std::uint64_t>& offsets = frequent.partners.offsets;
  offsets.resize(offsets.size() + batch.leading);
  const std::span<std::uint64_t> ends = std::span(offsets).last(batch.leading);
  const auto least = static_cast<std::uint32_t>(std::min<Count>(min_count, kNoColumn));
  count_kernels_.count_pairs({matrix, own.covers.data(), batch.items, batch.leading, least},
                             own.pair_scratch, ends.data(), own.columns.data(), own.counts.data());
  const std::size_t before = frequent.counts.size();
  const std::size_t found = ends.back();
  for (std::uint64_t& end : ends) end += before;
  frequent.partners.items.resize(before + found);
  frequent.counts.resize(before + found);
  std::copy_n(own.columns.data(), found, frequent.partners.items.data() + before);
  std::copy_n(own.counts.data(), found, frequent.counts.data() + before);
}

}  // namespace

std::unique_ptr<Counter> make_counter(const Baskets& baskets, std::size_t item_count,
                                      Context& context) {
  if (is_heavy(baskets)) return make_heavy_counter(baskets, item_count, context);
  return std::make_unique<BasketCounter>(baskets, static_cast<Item>(item_count), context);
}

}  // namespace tallyset
