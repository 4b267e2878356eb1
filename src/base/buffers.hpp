#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tallyset/buffer.hpp"

namespace tallyset {

/// Makes scratch space at least `size` long. What it held is lost when it grows.
template <typename T>
void grow(Buffer<T>& buffer, std::size_t size) {
  if (buffer.size() >= size) return;
  buffer.clear();
  buffer.resize(size + size / 2);
}

inline constexpr std::size_t kFewItems = 8;

/// Copies between Buffers in one fixed move when that is enough, which may write past the end.
inline void copy_few(const std::uint32_t* from, std::size_t size, std::uint32_t* to) {
  std::memcpy(to, from, kFewItems * sizeof(*from));
  if (size > kFewItems) std::copy_n(from, size, to);
}

namespace detail {
void release_tail(void* memory, std::size_t used_bytes, std::size_t bytes);
}

/// Gives back what a large buffer has touched past its first `used` values, which is up to a huge
/// page. What lay there is lost.
template <typename T>
void trim(Buffer<T>& buffer, std::size_t used) {
  detail::release_tail(buffer.data(), used * sizeof(T), buffer.capacity() * sizeof(T));
}

/// Frees a buffer's memory, which clear() keeps.
template <typename T>
void release(Buffer<T>& buffer) {
  Buffer<T>().swap(buffer);
}

}  // namespace tallyset
