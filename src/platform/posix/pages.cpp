#include "platform/pages.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <new>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace tallyset {

void* map_pages(std::size_t length) {
  // Only an aligned range gets huge pages, so this maps more and gives back both ends.
  void* const mapping = mmap(nullptr, length + kHugePage, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapping) % kHugePage;
  char* const block = static_cast<char*>(mapping) + lead;
  if (lead != 0) munmap(mapping, lead);
  munmap(block + length, kHugePage - lead);
  prefer_huge_pages(block, length);
  return block;
}

void prefer_huge_pages([[maybe_unused]] void* memory,
                       [[maybe_unused]] std::size_t length) noexcept {
#ifdef MADV_HUGEPAGE
  madvise(memory, length, MADV_HUGEPAGE);
#endif
}

void prefer_huge_heap() noexcept {
#ifdef __GLIBC__
  // glibc moves its thresholds this far by itself once it has freed a block of this size.
  constexpr int kBytes = 16 << 20;
  mallopt(M_MMAP_THRESHOLD, kBytes);
  mallopt(M_TRIM_THRESHOLD, 2 * kBytes);
  constexpr std::size_t kLength = kBytes - kHugePage;
  char* const block = static_cast<char*>(::operator new(kLength, std::nothrow));
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(block) % kHugePage;
  if (block != nullptr) prefer_huge_pages(block + lead, kLength - kHugePage);
  ::operator delete(block);
#endif
}

void populate_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t length) noexcept {
#ifdef __linux__
  constexpr int kPopulateWrite = 23;  // Older headers lack it, and kernels before 5.14 refuse it.
  madvise(memory, length, kPopulateWrite);
#endif
}

void unmap_pages(void* memory, std::size_t length) noexcept { munmap(memory, length); }

void discard_pages(void* memory, std::size_t length) noexcept {
  madvise(memory, length, MADV_DONTNEED);
}

}  // namespace tallyset
