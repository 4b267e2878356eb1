// Nodes of at most 64 baskets.

#include <algorithm>

#include "search/depth_first/miner.hpp"

namespace tallyset {
namespace {

/// Up to this many candidates, going through every closed set costs less than pivots save.
constexpr std::uint32_t kMostUnpivoted = 10;

}  // namespace

void Miner::visit_word(const Node& node, std::uint32_t child, std::size_t depth) {
  Node& next = node_at(depth, node.columns);
  const kernels::WordSplit split = word_kernels_.split(
      {node.masks.data(), node.items.data(), node.columns}, child, min_count_, guarded_,
      next.masks.data(), next.items.data(), optional_.data() + optional_size_);
  if (split.covered || !report(split.support, split.perfect, split.candidates, split.size)) return;
  next.candidates = split.candidates;
  next.columns = split.size;
  enter_word(next, depth);
}

void Miner::enter_word(Node& node, std::size_t depth) {
  node.form = Form::kWord;
  // A node that comes from a matrix may have had its pivot.
  const bool is_pivoted = node.first_child != 0;
  if (options_.kind != Kind::kMaximal || (!is_pivoted && node.candidates <= kMostUnpivoted)) {
    search_word(node, std::min(node.candidates, kernels::kMostSubsetBits));
  } else if (!is_pivoted) {
    const kernels::WordPivot pivot = word_kernels_.pivot(node.masks.data(), node.items.data(),
                                                         node.candidates, node.columns, min_count_);
    node.first_child = pivot.leading;
    if (!pivot.extensible) emit_with(node, pivot.leading, pivot.support);
  }
  expand(node, depth);
}

/// Searches the first `bits` children at once, which are the subsets of as many candidates.
void Miner::search_word(Node& node, std::uint32_t bits) {
  const std::size_t size = emitter_->size();
  const auto beyond = [bits](std::size_t limit, std::size_t held) {
    return static_cast<std::uint32_t>(
        std::min<std::size_t>(limit - std::min(limit, held), bits + 1));
  };
  const kernels::WordKernels::Search find = !guarded_ ? word_kernels_.find_frequent
                                            : options_.kind == Kind::kClosed
                                                ? word_kernels_.find_closed
                                                : word_kernels_.find_maximal;
  const std::size_t found =
      find({node.masks.data(), bits, node.columns, min_count_,
            beyond(options_.min_size, size + optional_size_), beyond(options_.max_size, size)},
           subsets_.data());
  emitter_->emit_subsets({subsets_.data(), found}, node.items.data(),
                         {optional_.data(), optional_size_});
  emitter_->should_fork(30 * (bits + found));
  node.first_child = bits;
}

}  // namespace tallyset
