#pragma once

#include <cstddef>

namespace tallyset {

inline constexpr std::size_t kHugePage = std::size_t{2} << 20U;

/// Takes memory straight from the system, in huge pages where it has them. `length` is a multiple
/// of kHugePage. Throws std::bad_alloc.
void* map_pages(std::size_t length);
void unmap_pages(void* memory, std::size_t length) noexcept;

/// Asks for huge pages in mapped memory that is still untouched. Adjacent ranges may share one.
void prefer_huge_pages(void* memory, std::size_t length) noexcept;

/// Puts the next megabytes of the C library's heap in huge pages, and has it keep them once freed.
/// That changes the whole process, so it is for a program and not for a library. Only glibc does
/// it.
void prefer_huge_heap() noexcept;

/// Has the system supply some mapped pages in one step, which costs less than a fault for each.
/// What they hold stays. Only Linux does it.
void populate_pages(void* memory, std::size_t length) noexcept;

/// Lets the system take back some mapped pages. They stay usable, but what they held is lost.
void discard_pages(void* memory, std::size_t length) noexcept;

}  // namespace tallyset
