#include "tallyset/buffer.hpp"

#include <new>

#include "base/buffers.hpp"
#include "platform/compiler.hpp"
#include "platform/pages.hpp"

namespace tallyset::detail {
namespace {

constexpr std::align_val_t kCacheLine{64};

// Mapping large blocks ourselves returns them to the system when freed, and one huge-page fault
// costs a fraction of the 512 small ones it replaces. The sanitizers need to see every block.
constexpr bool kMapLargeBlocks = !kSanitized;

bool is_mapped(std::size_t bytes) { return kMapLargeBlocks && bytes >= kHugePage / 2; }

std::size_t mapped_length(std::size_t bytes) {
  return (bytes + kBufferSlack + kHugePage - 1) / kHugePage * kHugePage;
}

}  // namespace

void* allocate_buffer(std::size_t bytes) {
  if (!is_mapped(bytes)) return ::operator new(bytes + kBufferSlack, kCacheLine);
  return map_pages(mapped_length(bytes));
}

void release_tail(void* memory, std::size_t used_bytes, std::size_t bytes) {
  constexpr std::size_t kLargestSmallPage = std::size_t{64} << 10U;
  const std::size_t begin = (used_bytes / kLargestSmallPage + 1) * kLargestSmallPage;
  const std::size_t end = (begin + kHugePage - 1) / kHugePage * kHugePage;
  if (!is_mapped(bytes) || end > mapped_length(bytes)) return;
  discard_pages(static_cast<char*>(memory) + begin, end - begin);
}

void free_buffer(void* memory, std::size_t bytes) noexcept {
  if (is_mapped(bytes)) {
    unmap_pages(memory, mapped_length(bytes));
  } else {
    ::operator delete(memory, kCacheLine);
  }
}

}  // namespace tallyset::detail
