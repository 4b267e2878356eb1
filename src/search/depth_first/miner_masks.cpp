// Dense nodes of few columns. Bit j of a row is candidate j, and guards keep the higher bits where
// the search left them. Rows that agree on the candidates merge: their weights add, and they keep
// the guards that all of them have, which is all that a test of closedness reads.

#include <algorithm>
#include <bit>

#include "base/buffers.hpp"
#include "base/hashing.hpp"
#include "base/tuning.hpp"
#include "search/depth_first/miner.hpp"

namespace tallyset {
namespace {

using kernels::MaskRows;

/// The lowest `count` bits, for 1 to 64.
Word low_bits(std::size_t count) { return ~Word{0} >> (kWordBits - count); }

}  // namespace

MaskRows Miner::scratch_rows(std::size_t size) {
  grow(scratch_masks_, size + 1);
  grow(scratch_weights_, size + 1);
  return {scratch_masks_.data(), scratch_weights_.data(), 0};
}

void Miner::enter_masks_from_matrix(Node& node, std::size_t row_count, std::size_t depth) {
  const BitMatrix& matrix = node.matrix;
  context_.require_memory(2 * row_count * (sizeof(Word) + sizeof(std::uint32_t)), "dense rows");
  MaskRows rows = scratch_rows(row_count + kWordBits);
  for (std::size_t word = 0; word < matrix.words; ++word) {
    if (node.cover[word] == 0) continue;
    const std::size_t added =
        column_kernels_.transpose(matrix, word, node.cover[word],
                                  {node.numbers.data(), node.columns}, rows.masks + rows.size);
    std::fill_n(rows.weights + rows.size, added,
                matrix.shifts == nullptr ? 1U : 1U << matrix.shifts[word]);
    rows.size += added;
  }
  enter_masks(node, rows, depth);
}

void Miner::visit_masks(const Node& node, std::uint32_t child, std::size_t depth) {
  MaskRows rows = scratch_rows(node.row_count);
  const Word guards = guarded_ ? ~low_bits(child + 1) : 0;
  const Word common = mask_kernels_.select(node.masks.data(), node.weights.data(), node.row_count,
                                           Word{1} << child, rows);
  if ((common & guards) != 0) return;
  mask_kernels_.count(rows, child, counts_.data());
  Node& next = node_at(depth, child);
  selection_.support = node.supports[child];
  if (!select(frequent_columns(child), child, node.items.data(), next)) return;
  mask_kernels_.rearrange(rows, {selected_.data(), next.candidates}, guards);
  enter_masks(next, rows, depth);
}

void Miner::enter_masks(Node& node, MaskRows rows, std::size_t depth) {
  const std::uint32_t cube_items = cube_size(node);
  if (cube_items == node.candidates) return search_cube(node, cube_items, rows);
  node.form = Form::kMasks;
  merge_masks(rows, node);
  // The first children together are the subsets of the first candidates.
  search_cube(node, cube_items, {node.masks.data(), node.weights.data(), node.row_count});
  node.first_child = cube_items;
  expand(node, depth);
}

/// Each row looks only at the last one that hashed to its slot. That takes no branch and no
/// clearing, and a row that misses its twin is still right.
void Miner::merge_masks(MaskRows rows, Node& node) {
  const std::size_t slot_bits = std::min<std::size_t>(std::bit_width(rows.size) + 1, 18);
  if (recent_rows_.size() < std::size_t{1} << slot_bits) {
    recent_rows_.resize(std::size_t{1} << slot_bits, 0);
  }
  grow(node.masks, rows.size + 1);
  grow(node.weights, rows.size + 1);
  Word* const masks = node.masks.data();
  std::uint32_t* const weights = node.weights.data();
  std::uint32_t* const recent = recent_rows_.data();
  const Word candidates = low_bits(node.candidates);
  std::uint32_t size = 0;
  for (std::size_t row = 0; row < rows.size; ++row) {
    const Word mask = rows.masks[row];
    std::uint32_t& slot =
        recent[((mask & candidates) * kHashMultiplier) >> (kWordBits - slot_bits)];
    masks[size] = mask;
    weights[size] = 0;
    const std::uint32_t twin = std::min(slot, size);
    const std::uint32_t differs = ((masks[twin] ^ mask) & candidates) != 0 ? ~0U : 0U;
    const std::uint32_t place = twin + ((size - twin) & differs);
    masks[place] &= mask;
    weights[place] += rows.weights[row];
    slot = place;
    size += place == size ? 1 : 0;
  }
  node.row_count = size;
}

/// How many candidates to search as one table. Under a size limit most of a large one is wasted.
std::uint32_t Miner::cube_size(const Node& node) const {
  const std::size_t most = guarded_ ? tuning::kClosedCubeItems : tuning::kFrequentCubeItems;
  const std::size_t room = std::min(options_.max_size - emitter_->size(), most);
  return static_cast<std::uint32_t>(std::min<std::size_t>({node.candidates, most, 2 * room + 2}));
}

/// Searches the subsets of the first `bits` candidates. One transform of the rows' histogram gives
/// the support of each, and another its closure.
void Miner::search_cube(const Node& node, std::size_t bits, MaskRows rows) {
  const std::size_t cells = std::max<std::size_t>(16, std::size_t{1} << bits);
  std::uint32_t* const counts = cube_counts_.data();
  const Word candidates = low_bits(bits);
  std::fill_n(counts, cells, 0);
  for (std::size_t row = 0; row < rows.size; ++row) {
    counts[rows.masks[row] & candidates] += rows.weights[row];
  }
  mask_kernels_.sum_supersets(counts, bits);
  emitter_->should_fork(cells);
  std::uint32_t* const sets = positions_.data();
  if (!guarded_) {
    const std::size_t found = entry_kernels_.find_at_least(counts, cells, min_count_, sets);
    // The first is the prefix itself.
    return emitter_->emit_all_subsets({sets + 1, found - 1}, counts, {node.items.data(), bits},
                                      {optional_.data(), optional_size_});
  }

  Word* const closures = cube_closures_.data();
  std::fill_n(closures, cells, ~Word{0});
  for (const Word mask : std::span(rows.masks, rows.size)) closures[mask & candidates] &= mask;
  mask_kernels_.intersect_supersets(closures, bits);
  // The prefix itself has been reported.
  counts[0] = 0;
  std::size_t found = 0;
  for (const auto set : std::span(sets, mask_kernels_.find_fixed_points(closures, cells, sets))) {
    subsets_[found] = {static_cast<std::uint16_t>(set), 0, counts[set]};
    found += counts[set] >= min_count_ ? 1 : 0;
  }
  emitter_->emit_subsets({subsets_.data(), found}, node.items.data(), {optional_.data(), 0});
}

}  // namespace tallyset
