#pragma once

#include <cstddef>

namespace tallyset {

inline constexpr std::size_t kHugePage = std::size_t{2} << 20U;

/// Takes memory straight from the system, in huge pages where it has them. `length` is a multiple
/// of kHugePage. Throws std::bad_alloc.
void* map_pages(std::size_t length);
void unmap_pages(void* memory, std::size_t length) noexcept;

/// Lets the system take back some mapped pages. They stay usable, but what they held is lost.
void discard_pages(void* memory, std::size_t length) noexcept;

}  // namespace tallyset
