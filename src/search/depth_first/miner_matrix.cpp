// Nodes on a bit matrix, and the choice of when to leave it for a smaller form.

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "base/buffers.hpp"
#include "base/tuning.hpp"
#include "search/depth_first/miner.hpp"

namespace tallyset {

using kernels::padded_words;

/// Rough processor cycles for counting the selection's children on a matrix.
double Miner::matrix_cost(const Selection& selection, std::size_t rows) const {
  const auto candidates = static_cast<double>(selection.candidates);
  const double counted_columns = guarded_ ? selection.columns : candidates / 2;
  return candidates * counted_columns * (2 + static_cast<double>(rows) / 256);
}

void Miner::visit_matrix(const Node& node, std::uint32_t child, std::size_t depth) {
  const BitMatrix& matrix = node.matrix;
  const std::uint32_t counted = guarded_ ? node.columns : child;
  Node& next = node_at(depth, counted);
  grow(next.cover, padded_words(matrix.words));
  column_kernels_.narrow(node.cover.data(), matrix.column(node.numbers[child]), matrix.words,
                         next.cover.data());
  if (child < last_cover_ && last_cover_ < counted) {
    column_kernels_.count(matrix, next.cover.data(), {&node.numbers[last_cover_], 1},
                          counts_.data());
    if (counts_[0] == node.supports[child]) return;
  }
  column_kernels_.count(matrix, next.cover.data(), {node.numbers.data(), counted}, counts_.data());
  selection_.support = node.supports[child];
  if (!select(frequent_columns(counted), child, node.items.data(), next)) return;
  next.matrix = matrix;
  next.owner = node.owner;
  for (std::uint32_t at = 0; at < next.columns; ++at)
    next.numbers[at] = node.numbers[selected_[at]];
  std::uint32_t rows = selection_.support;
  if (matrix.shifts != nullptr) {
    const BitMatrix unweighted{matrix.bits, nullptr, matrix.words, matrix.stride};
    column_kernels_.count(unweighted, next.cover.data(), {&node.numbers[child], 1}, counts_.data());
    rows = counts_[0];
  }
  enter_matrix(next, rows, depth);
}

void Miner::enter_own_matrix(Node& node, std::size_t rows, std::size_t depth) {
  node.owner = &node;
  std::iota(node.numbers.data(), node.numbers.data() + node.columns, 0);
  cover_all(node.matrix, node.cover);
  enter_matrix(node, rows, depth);
}

void Miner::enter_matrix(Node& node, std::size_t rows, std::size_t depth) {
  node.form = Form::kMatrix;
  node.row_count = rows;
  if (options_.kind == Kind::kMaximal) pivot_matrix(node);
  const std::size_t children = node.candidates - node.first_child;
  if (children < 3) return expand(node, depth);

  const BitMatrix source = node.matrix;
  const kernels::Columns numbers(node.numbers.data(), node.columns);
  if (rows <= kWordBits && source.shifts == nullptr) {
    packing_.plan(source, node.cover.data());
    column_kernels_.pack(source, numbers, packing_.steps(), {node.masks.data(), nullptr, 1, 1});
    return enter_word(node, depth);
  }
  // Children that fit in a word are better off there.
  const bool fits_masks =
      options_.kind != Kind::kMaximal && node.columns <= kWordBits &&
      (source.shifts != nullptr || node.supports[node.candidates / 2] > kWordBits);
  const bool shrinks =
      node.owner != &node && source.words > kernels::kVectorWords &&
      static_cast<double>(rows) <
          tuning::kMostRowsKeptToPack * static_cast<double>(source.words * kWordBits);
  const auto [sets, is_deep] = fits_masks || shrinks ? forecast(node) : Forecast();
  if (fits_masks && is_deep &&
      sets * static_cast<double>(tuning::kMatrixSetCycles + source.words) >
          static_cast<double>(tuning::kMaskRowCycles * rows + 100 * source.words)) {
    return enter_masks_from_matrix(node, rows, depth);
  }
  if (shrinks && sets > tuning::kLeastSetsToPack && children >= tuning::kLeastChildrenToPack) {
    packing_.plan(source, node.cover.data());
    node.matrix = packing_.shape().lay_out(node.columns, node.storage, context_);
    column_kernels_.pack(source, numbers, packing_.steps(), node.matrix);
    node.owner = &node;
    std::iota(node.numbers.data(), node.numbers.data() + node.columns, 0);
    cover_all(node.matrix, node.cover);
  }
  expand(node, depth);
}

/// Moves to the front as many candidates as are frequent together, taken greedily. No set of them
/// alone is maximal but the whole, so their subtrees need no search (the look-ahead of Max-Miner,
/// with the pivot of Bron and Kerbosch).
void Miner::pivot_matrix(Node& node) {
  const BitMatrix& matrix = node.matrix;
  grow(scratch_masks_, padded_words(matrix.words));
  Word* const rows = scratch_masks_.data();
  column_kernels_.narrow(node.cover.data(), matrix.column(node.numbers[0]), matrix.words, rows);
  std::uint32_t support = node.supports[0];
  std::uint32_t leading = 1;
  // Counting four columns costs little more than counting one.
  const auto next_frequent = [&](std::uint32_t at, std::uint32_t end) {
    for (; at < end; at += 4) {
      const std::uint32_t group = std::min(4U, end - at);
      column_kernels_.count(matrix, rows, {&node.numbers[at], group}, counts_.data());
      for (std::uint32_t j = 0; j < group; ++j) {
        if (counts_[j] >= min_count_) return ItemCount{at + j, counts_[j]};
      }
    }
    return ItemCount{end, 0};
  };
  for (ItemCount found = next_frequent(1, node.candidates); found.count != 0;
       found = next_frequent(found.item + 1, node.candidates)) {
    support = found.count;
    column_kernels_.narrow(rows, matrix.column(node.numbers[found.item]), matrix.words, rows);
    for (std::uint32_t at = found.item; at > leading; --at) {
      std::swap(node.items[at], node.items[at - 1]);
      std::swap(node.supports[at], node.supports[at - 1]);
      std::swap(node.numbers[at], node.numbers[at - 1]);
    }
    ++leading;
  }
  node.first_child = leading;
  if (next_frequent(node.candidates, node.columns).count == 0) emit_with(node, leading, support);
}

/// Roughly how many sets below the node would be frequent if its items were independent: the most
/// that the commonest candidates form at a size where their mean share keeps them frequent.
Miner::Forecast Miner::forecast(const Node& node) const {
  const double support = selection_.support;
  const std::size_t most_items = options_.max_size - emitter_->size();
  Forecast most{.sets = static_cast<double>(node.candidates)};
  double sum = 0;
  for (std::size_t taken = 1; taken <= std::min<std::size_t>(node.candidates, kWordBits); ++taken) {
    sum += node.supports[taken - 1];
    if (taken % 4 != node.candidates % 4) continue;
    const double share = sum / (support * static_cast<double>(taken));
    double baskets = support * share;
    double of_size = 1;
    double sets = 0;
    std::size_t depth = 0;
    for (std::size_t size = 1; size <= std::min(taken, most_items) && baskets >= min_count_;
         ++size) {
      of_size *= static_cast<double>(taken + 1 - size) / static_cast<double>(size);
      sets += of_size;
      baskets *= share;
      depth = size;
    }
    if (sets >= most.sets) most = {sets, depth * tuning::kMostItemsPerDepth >= taken};
  }
  return most;
}

}  // namespace tallyset
