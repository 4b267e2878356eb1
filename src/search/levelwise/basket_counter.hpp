#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "base/tuning.hpp"
#include "baskets/rows.hpp"
#include "kernels/level_counts.hpp"
#include "search/levelwise/local_counter.hpp"
#include "search/matrix.hpp"
#include "search/pair_sweep.hpp"
#include "search/projection.hpp"

namespace tallyset {

/// The Counter over baskets in memory that are not heavy. Every candidate is counted among the rows
/// of its first, rarest item, on a bit matrix of just those rows and the items that pair with it.
/// basket_pairs.cpp has the members that count pairs.
class BasketCounter final : public LocalCounter {
 public:
  BasketCounter(const Baskets& baskets, Item item_count, Context& context);

  PairCounts count_pairs(std::size_t item_count, Count min_count) override;
  Buffer<Count> count_listed_pairs(const ItemLists& partners) override;
  void count(const CandidateBatch& batch, std::span<Count> supports, unsigned worker) override;
  void count_siblings(const SiblingBatch& batch, Count min_count, PairCounts& frequent,
                      unsigned worker) override;

  [[nodiscard]] bool is_cheap(Item first) const override {
    // count_siblings skips the rows that a column lacks, which in sparse data are nearly all.
    return first < row_counts_.size() &&
           row_counts_[first] <= tuning::kCheapCountRows * (dense_ ? 1 : 8);
  }

 private:
  static constexpr std::uint32_t kNoColumn = ~std::uint32_t{0};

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

  static BitMatrix tile_of(BitMatrix matrix, std::size_t first_word);
  static std::uint32_t narrowed(Count min_count);

  void prepare_rows();
  void list_rows_of_items();
  void reserve_storage();
  /// Null when the storage is full. `threads` are those that reserve at once.
  Word* reserve_kept(std::size_t words, unsigned threads);
  void load_matrix(Item first, unsigned worker);
  BitMatrix build_own_rows(Item first, unsigned worker);

  void start_sweep(PairSweep& sweep, ItemSpan swept, bool has_other_items, bool counts_pairs);
  void finish_sweep(PairSweep& sweep, ItemSpan swept, std::size_t least_partners);
  [[nodiscard]] std::vector<Item> cut_pair_tasks(Item items, Item swept) const;
  PairCounts join_parts(std::vector<PairCounts>& parts, std::span<const Item> starts,
                        std::size_t item_count);
  void count_dense_pairs(Item begin, Item end, std::uint32_t min_count, unsigned worker,
                         PairCounts& pairs);
  void count_sparse_pairs(Item first, std::uint32_t min_count, unsigned worker, PairCounts& pairs);
  void add_frequent(std::span<const std::uint32_t> supports, std::uint32_t min_count,
                    unsigned worker, PairCounts& pairs);
  ItemSpan select_partners(Item first, std::uint32_t min_count, unsigned worker,
                           Buffer<Count>* counts);

  const Baskets& baskets_;
  Item item_count_;
  Context& context_;
  const kernels::ColumnKernels& kernels_;
  const kernels::CountKernels& count_kernels_;
  std::vector<Projection> projections_;
  std::vector<Worker> workers_;

  std::once_flag prepared_;
  Rows rows_;
  std::size_t entries_ = 0;
  Buffer<Item> all_items_;
  /// 0 for an item that no candidate can start with.
  Buffer<std::uint32_t> row_counts_;
  /// Dense data has the matrix of all rows. Sparse data has each item's rows, unless a sweep has
  /// filled every matrix.
  bool dense_ = false;
  BitMatrix whole_;
  Buffer<Word> whole_storage_;
  ItemLists occurrences_;
  /// Empty until pairs are counted.
  ItemLists partners_;

  std::mutex kept_mutex_;
  std::vector<BitMatrix> kept_;
  Buffer<Word> kept_storage_;
  std::atomic<std::size_t> kept_words_{0};
};

}  // namespace tallyset
