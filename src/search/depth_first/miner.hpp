#pragma once

// The depth-first search for frequent, closed and maximal sets.
//
// A node is the data projected on the prefix, as columns. The first are *candidates*, by falling
// support; the rest are *guards*, items that the search has passed. Child i adds candidate i to
// the prefix, and inherits the columns before i as candidates and those after it as guards. A
// candidate in all the child's rows is a *perfect extension* and leaves the search. A guard in all
// of them proves that nothing below is closed, and a set is maximal when no column stays frequent
// (Uno, Kiyomi and Arimura's LCM). So a subtree needs nothing from another, and any can be a task.
//
// Each node takes the form that suits its shape. The choice fixes the order of the result, so it
// depends on nothing but counts.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "kernels/bit_rows.hpp"
#include "kernels/masks.hpp"
#include "kernels/words.hpp"
#include "search/depth_first/swept_items.hpp"
#include "search/matrix.hpp"
#include "search/projection.hpp"
#include "sets/emitter.hpp"
#include "tallyset/search.hpp"

namespace tallyset {

enum class Form {
  /// Sparse: each row lists its columns, and each candidate its rows.
  kLists,
  /// Sparse and not very wide: a bit matrix of the candidates, and a bitmap for each row.
  kBitRows,
  /// A bit for each row and column, often an ancestor's matrix under a narrower cover.
  kMatrix,
  /// Dense, with at most 64 columns: a word for each row, with equal rows merged.
  kMasks,
  /// At most 64 baskets: a word for each column.
  kWord,
};

/// Does not change while its children are searched, so tasks can share it. Buffers keep their
/// size from one use to the next, and the counts say how much of each is in use.
struct Node : std::enable_shared_from_this<Node> {
  Form form = Form::kLists;
  std::uint32_t candidates = 0;
  std::uint32_t columns = 0;
  /// What the earlier children hold is already reported.
  std::uint32_t first_child = 0;
  bool is_root = false;
  /// For each candidate. A kWord node keeps no supports.
  Buffer<Item> items;
  Buffer<std::uint32_t> supports;

  // kLists
  Rows rows;
  ItemLists occurrences;
  /// Only a root has any.
  SweptItems swept;

  // kBitRows, with `matrix`, `storage` and `numbers`
  Buffer<Word> bit_rows;
  std::size_t row_stride = 0;

  // kMatrix
  BitMatrix matrix;
  /// The node whose `storage` holds the matrix.
  const Node* owner = nullptr;
  Buffer<Word> storage;
  Buffer<Word> cover;
  /// The matrix's number for each column.
  Buffer<std::uint32_t> numbers;

  // kMasks, with `weights`, and kWord
  Buffer<Word> masks;
  Buffer<std::uint32_t> weights;

  /// The rows that the node selects, in any form but kWord.
  std::size_t row_count = 0;
};

/// One worker's share of the search.
class alignas(64) Miner {
 public:
  /// `team` has a miner, and `projections` a projection, for each worker.
  Miner(const SearchOptions& options, std::size_t item_count, std::vector<Miner>& team,
        std::span<Projection> projections, unsigned worker, Context& context);

  /// Searches `baskets`, which all hold the options' `with`. `counts` are those of its items.
  void search_root(const Baskets& baskets, std::span<const Count> counts, Emitter& emitter);

 private:
  /// The columns of a parent that a child keeps, candidates first.
  struct Selection {
    std::uint32_t support = 0;
    std::uint32_t candidates = 0;
    std::uint32_t columns = 0;
    /// The sums of the candidates' supports, and of all the columns'.
    Count candidate_entries = 0;
    Count entries = 0;
  };

  struct Forecast {
    double sets = 0;
    /// Whether those sets hold a good part of the candidates that form them.
    bool is_deep = false;
  };

  // miner.cpp: what all forms share.
  void expand(const Node& node, std::size_t depth);
  void visit(const Node& node, std::uint32_t child, std::size_t depth);
  void fork(const Node& node, std::uint32_t first_child);
  Node& node_at(std::size_t depth, std::size_t columns);
  bool select(std::span<const ItemCount> frequent, std::uint32_t child, const Item* items,
              Node& next);
  bool select_from_matrix(std::span<const ItemCount> frequent, std::uint32_t child,
                          const Node& node, Node& next);
  std::span<const ItemCount> frequent_columns(std::size_t columns);
  bool report(std::uint32_t support, std::size_t perfect, std::size_t candidates,
              std::size_t columns);
  void emit_with(const Node& node, std::size_t leading, Count support);

  // miner_word.cpp
  void visit_word(const Node& node, std::uint32_t child, std::size_t depth);
  void enter_word(Node& node, std::size_t depth);
  void search_word(Node& node, std::uint32_t bits);

  // miner_lists.cpp
  void visit_lists(const Node& node, std::uint32_t child, std::size_t depth);
  void enter_lists(Node& node, std::span<Projection> projections, std::size_t depth);
  void sweep_root(Node& root);
  void visit_swept(const Node& root, std::uint32_t child, std::size_t depth);
  [[nodiscard]] bool prefers_lists(const Selection& selection, std::size_t rows) const;

  // miner_bit_rows.cpp
  void visit_bit_rows(const Node& node, std::uint32_t child, std::size_t depth);
  void enter_bit_rows_from_lists(Node& node, std::size_t depth);
  void enter_bit_rows_from_matrix(Node& node, std::size_t rows, std::size_t depth);
  void enter_bit_rows(Node& node, std::size_t depth);
  kernels::BitRows bit_rows_in(const Node& node, const Word* cover);
  std::optional<kernels::Columns> frequent_in(const kernels::BitRows& rows, std::uint32_t limit,
                                              std::uint32_t first_guard);
  void lay_out_bit_rows(Node& node, std::size_t rows);
  [[nodiscard]] bool prefers_bit_rows(std::size_t rows) const;

  // miner_matrix.cpp
  [[nodiscard]] double matrix_cost(const Selection& selection, std::size_t rows) const;
  void visit_matrix(const Node& node, std::uint32_t child, std::size_t depth);
  void enter_own_matrix(Node& node, std::size_t rows, std::size_t depth);
  void enter_matrix(Node& node, std::size_t rows, std::size_t depth);
  void pivot_matrix(Node& node);
  [[nodiscard]] Forecast forecast(const Node& node) const;

  // miner_masks.cpp
  void visit_masks(const Node& node, std::uint32_t child, std::size_t depth);
  void enter_masks_from_matrix(Node& node, std::size_t row_count, std::size_t depth);
  void enter_masks(Node& node, kernels::MaskRows rows, std::size_t depth);
  void merge_masks(kernels::MaskRows rows, Node& node);
  [[nodiscard]] std::uint32_t cube_size(const Node& node) const;
  void search_cube(const Node& node, std::size_t bits, kernels::MaskRows rows);
  kernels::MaskRows scratch_rows(std::size_t size);

  const SearchOptions& options_;
  std::uint32_t min_count_;
  /// Whether nodes keep guards, which closed and maximal sets need.
  bool guarded_;
  std::vector<Miner>& team_;
  std::span<Projection> projections_;
  Projection& projection_;
  Context& context_;
  const kernels::EntryKernels& entry_kernels_;
  const kernels::ColumnKernels& column_kernels_;
  const kernels::BitRowKernels& bit_row_kernels_;
  const kernels::MaskKernels& mask_kernels_;
  const kernels::WordKernels& word_kernels_;

  Emitter* emitter_ = nullptr;
  /// The perfect extensions along the path of a search for frequent sets, with room for all items.
  /// A node's own are written just past them.
  Buffer<Item> optional_;
  std::size_t optional_size_ = 0;
  /// The nodes of the path, kept for reuse until a fork shares one.
  std::vector<std::shared_ptr<Node>> path_;
  bool has_forked_ = false;
  /// The guard that last covered a child of very many columns, or 0. The items of a few huge
  /// baskets share one guard, so trying it first spares each of them a pass over all the others.
  std::uint32_t last_cover_ = 0;

  Selection selection_;
  Buffer<std::uint32_t> selected_;
  Buffer<std::uint64_t> sort_keys_;
  Buffer<std::uint64_t> sorted_keys_;
  Buffer<ItemCount> frequent_;
  Buffer<std::uint32_t> counts_;
  Buffer<std::uint32_t> positions_;
  Buffer<std::uint32_t> row_numbers_;
  Buffer<Word> frequent_bits_;
  Packing packing_;
  Buffer<Word> scratch_masks_;
  Buffer<std::uint32_t> scratch_weights_;
  Buffer<std::uint32_t> recent_rows_;
  Buffer<std::uint32_t> cube_counts_;
  Buffer<Word> cube_closures_;
  Buffer<kernels::Subset> subsets_;
};

}  // namespace tallyset
