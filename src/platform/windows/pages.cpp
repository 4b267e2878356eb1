#include "platform/pages.hpp"

#include <new>

#include "platform/windows/win32.hpp"

namespace tallyset {

// Huge pages need a privilege that users do not have.
void* map_pages(std::size_t length) {
  void* const memory = VirtualAlloc(nullptr, length, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void prefer_huge_pages(void* /*memory*/, std::size_t /*length*/) noexcept {}

void prefer_huge_heap() noexcept {}

void populate_pages(void* /*memory*/, std::size_t /*length*/) noexcept {}

void unmap_pages(void* memory, std::size_t /*length*/) noexcept {
  VirtualFree(memory, 0, MEM_RELEASE);
}

void discard_pages(void* memory, std::size_t length) noexcept {
  VirtualAlloc(memory, length, MEM_RESET, PAGE_READWRITE);
}

}  // namespace tallyset
