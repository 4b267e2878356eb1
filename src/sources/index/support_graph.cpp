#include "sources/index/support_graph.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "tallyset/error.hpp"

namespace tallyset {

SupportGraph::SupportGraph(const StoredSets& sets, Count min_count, Context& context)
    : context_(&context),
      root_{sets.basket_count()},
      item_count_(sets.head().dictionary.frequent_size(min_count)),
      chunks_(std::size_t{1} << (32 - kChunkBits)) {
  chunks_[0] = &empty_list_;
  if (item_count_ == 0) return;
  const unsigned count_bits = std::bit_width(sets.item_counts()[0]);
  if (count_bits + std::bit_width(item_count_) > 32) return;
  count_bits_ = count_bits;
  count_mask_ = static_cast<std::uint32_t>(low_bits(count_bits));
}

SupportGraph::ListId SupportGraph::Writer::add_list(std::span<const Extension> extensions,
                                                    std::uint32_t note,
                                                    std::span<const std::uint32_t> edge_notes) {
  const std::size_t size = extensions.size();
  if (size == 0) return 0;
  const std::size_t units = 1 + size * graph_->width() + (edge_notes.size() + 1) / 2;
  if (next_unit_ + units > end_unit_) std::tie(next_unit_, end_unit_) = graph_->add_block(units);
  const auto id = static_cast<ListId>(next_unit_);
  next_unit_ += units;

  Edge* out = graph_->unit(id);
  *out++ = {static_cast<std::uint32_t>(size), note};
  const unsigned count_bits = graph_->count_bits_;
  const std::uint32_t count_mask = graph_->count_mask_;
  for (const auto& [item, count] : extensions) {
    *out++ = {item << count_bits | (static_cast<std::uint32_t>(count) & count_mask), 0};
  }
  if (count_bits == 0) {
    for (const Extension& extension : extensions) *out++ = std::bit_cast<Edge>(extension.count);
  }
  if (!edge_notes.empty()) std::memcpy(out, edge_notes.data(), edge_notes.size_bytes());
  return id;
}

std::pair<std::size_t, std::size_t> SupportGraph::add_block(std::size_t units) {
  // With its slack, a block fills whole huge pages.
  constexpr std::size_t kSlack = kBufferSlack / sizeof(Edge);
  const std::size_t chunks = ((units + kSlack) >> kChunkBits) + 1;
  const std::size_t size = (chunks << kChunkBits) - kSlack;
  context_->require_memory(size * sizeof(Edge), "deriving the frequent sets from the index");
  Buffer<Edge> block(size);

  const std::scoped_lock lock(blocks_mutex_);
  if (chunk_count_ + chunks > chunks_.size()) {
    throw LimitError("the frequent sets take over 32 GiB to derive; raise the threshold");
  }
  const std::size_t first = chunk_count_ << kChunkBits;
  for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
    chunks_[chunk_count_++] = block.data() + (chunk << kChunkBits);
  }
  blocks_.push_back(std::move(block));
  return {first, first + size};
}

std::unique_ptr<const SupportGraph> derive_graph(const StoredSets& sets,
                                                 const GraphOptions& options, Context& context) {
  context.begin_phase("deriving the frequent sets");
  auto graph = std::make_unique<SupportGraph>(sets, options.min_count, context);
  if (options.max_size > 0) {
    (sets.is_closed() ? graph_from_closed : graph_from_rules)(sets, options, *graph, context);
  }
  return graph;
}

}  // namespace tallyset
