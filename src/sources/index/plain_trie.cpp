#include "sources/index/plain_trie.hpp"

#include <algorithm>
#include <bit>

#include "base/runs.hpp"
#include "platform/pages.hpp"

namespace tallyset {

void touch_pages(std::span<char> memory, Context& context) {
  if (context.threads() == 1) return;
  for_each_run(memory.size(), kHugePage, context,
               [&](Run run, unsigned /*worker*/) { memory[run.first] = 0; });
}

char* Arena::allocate(std::size_t bytes) {
  constexpr std::size_t kFirstBlock = std::size_t{1} << 14U;
  constexpr std::size_t kLargestBlock = std::size_t{1} << 23U;
  bytes = (bytes + 15) / 8 * 8;
  const std::scoped_lock lock(mutex_);
  if (bytes > rest_.size()) {
    // With its slack, a large block fills whole huge pages.
    const std::size_t usual =
        std::clamp(std::bit_ceil(4 * total_), kFirstBlock, kLargestBlock) - kBufferSlack;
    const std::size_t size = std::max(bytes, usual);
    context_->require_memory(size, "the sets of the index");
    Buffer<char>& block = blocks_.emplace_back(size);
    total_ += size;
    if (size - bytes < rest_.size()) return block.data();
    rest_ = block;
  }
  char* const start = rest_.data();
  rest_ = rest_.subspan(bytes);
  return start;
}

void Arena::clear() {
  blocks_.clear();
  rest_ = {};
}

}  // namespace tallyset
