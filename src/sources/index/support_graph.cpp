#include "sources/index/support_graph.hpp"

#include <bit>
#include <limits>
#include <memory>

#include "tallyset/error.hpp"

namespace tallyset {

SupportGraph::SupportGraph(Count basket_count, Context& context)
    : context_(&context),
      note_bits_(std::countl_zero(basket_count | 1U)),
      root_{std::numeric_limits<Item>::max(), 0, basket_count << note_bits_} {
  add_block(1);
  std::fill_n(head(0), 2, 0);
  next_unit_ = 1;
}

SupportGraph::ListId SupportGraph::add_list(List list, std::uint32_t note) {
  if (list.empty()) return 0;
  const std::size_t units = 1 + 2 * list.size();
  if (next_unit_ + units > chunks_.size() << kChunkBits) add_block(units);
  const auto id = static_cast<ListId>(next_unit_);
  next_unit_ += units;
  head(id)[0] = static_cast<std::uint32_t>(list.size());
  head(id)[1] = note;
  std::uninitialized_copy(list.begin(), list.end(), edges(id));
  return id;
}

void SupportGraph::add_block(std::size_t units) {
  constexpr std::size_t kChunkWords = std::size_t{2} << kChunkBits;
  // Blocks grow with the graph, so that few system calls are made.
  const std::size_t chunks =
      std::max((units >> kChunkBits) + 1, std::min<std::size_t>(chunks_.size() / 4, 16));
  if ((chunks_.size() + chunks) << kChunkBits > std::numeric_limits<ListId>::max()) {
    throw LimitError("the frequent sets take over 32 GiB to derive; raise the threshold");
  }
  context_->require_memory(chunks * kChunkWords * sizeof(std::uint32_t),
                           "deriving the frequent sets from the index");
  next_unit_ = chunks_.size() << kChunkBits;
  Buffer<std::uint32_t>& block = blocks_.emplace_back(chunks * kChunkWords);
  for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
    chunks_.push_back(block.data() + chunk * kChunkWords);
  }
}

}  // namespace tallyset
