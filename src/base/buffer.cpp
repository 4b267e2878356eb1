#include "tallyset/buffer.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <new>

#include "base/buffers.hpp"

namespace tallyset::detail {
namespace {

constexpr std::align_val_t kCacheLine{64};
constexpr std::size_t kHugePage = std::size_t{2} << 20U;

// Mapping large blocks ourselves returns them to the system when freed, and one huge-page fault
// costs a fraction of the 512 small ones it replaces. The sanitizers need to see every block.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || !defined(MADV_HUGEPAGE)
constexpr bool kMapLargeBlocks = false;
constexpr int kHugePageAdvice = 0;
#else
constexpr bool kMapLargeBlocks = true;
constexpr int kHugePageAdvice = MADV_HUGEPAGE;
#endif

bool is_mapped(std::size_t bytes) { return kMapLargeBlocks && bytes >= kHugePage / 2; }

std::size_t mapped_length(std::size_t bytes) {
  return (bytes + kBufferSlack + kHugePage - 1) / kHugePage * kHugePage;
}

}  // namespace

void* allocate_buffer(std::size_t bytes) {
  if (!is_mapped(bytes)) return ::operator new(bytes + kBufferSlack, kCacheLine);
  const std::size_t length = mapped_length(bytes);
  void* const mapping = mmap(nullptr, length + kHugePage, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapping) % kHugePage;
  char* const block = static_cast<char*>(mapping) + lead;
  if (lead != 0) munmap(mapping, lead);
  munmap(block + length, kHugePage - lead);
  madvise(block, length, kHugePageAdvice);
  return block;
}

void release_tail(void* memory, std::size_t used_bytes, std::size_t bytes) {
  constexpr std::size_t kLargestSmallPage = std::size_t{64} << 10U;
  const std::size_t begin = (used_bytes / kLargestSmallPage + 1) * kLargestSmallPage;
  const std::size_t end = (begin + kHugePage - 1) / kHugePage * kHugePage;
  if (!is_mapped(bytes) || end > mapped_length(bytes)) return;
  madvise(static_cast<char*>(memory) + begin, end - begin, MADV_DONTNEED);
}

void free_buffer(void* memory, std::size_t bytes) noexcept {
  if (is_mapped(bytes)) {
    munmap(memory, mapped_length(bytes));
  } else {
    ::operator delete(memory, kCacheLine);
  }
}

}  // namespace tallyset::detail
