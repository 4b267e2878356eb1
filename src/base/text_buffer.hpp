#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string_view>

#include "platform/compiler.hpp"
#include "tallyset/buffer.hpp"
#include "tallyset/context.hpp"

namespace tallyset {

/// The width of one move. A fixed-size memmove compiles to vector loads and stores.
inline constexpr std::size_t kMoveBytes = 32;
static_assert(kMoveBytes <= kBufferSlack);

/// Copies `size` bytes in whole moves, and returns the end of the copy. It reads and overwrites up
/// to kMoveBytes more, which a Buffer allows. `from` is in another buffer, or ends by `to`.
inline char* copy_wide(char* to, const char* from, std::size_t size) {
  constexpr std::size_t kHalf = kMoveBytes / 2;
  std::size_t done = 0;
  do {
    std::memmove(to + done, from + done, kHalf);
    std::memmove(to + done + kHalf, from + done + kHalf, kHalf);
    done += kMoveBytes;
  } while (done < size);
  return to + size;
}

inline char* copy_wide(char* to, std::string_view from) {
  return copy_wide(to, from.data(), from.size());
}

/// Text that is written through a bare pointer, after one check for room.
class TextBuffer {
 public:
  TextBuffer() = default;
  /// Asks the context before it grows.
  explicit TextBuffer(Context& context) : context_(&context) {}

  /// The end of the text, with room for `bytes` and kBufferSlack more. Earlier pointers are stale.
  char* room(std::size_t bytes) {
    if (size_ + bytes >= bytes_.size()) grow(size_ + bytes + 1);
    return bytes_.data() + size_;
  }
  /// Takes in what was written up to `end`.
  void extend_to(const char* end) { size_ = static_cast<std::size_t>(end - bytes_.data()); }
  void append(std::string_view text) { extend_to(std::ranges::copy(text, room(text.size())).out); }
  void clear() { size_ = 0; }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return bytes_.size(); }
  [[nodiscard]] std::string_view view() const { return {bytes_.data(), size_}; }

 private:
  TALLYSET_NEVER_INLINE void grow(std::size_t capacity) {
    capacity = std::max(capacity, 2 * bytes_.size());
    if (context_ != nullptr) context_->require_memory(capacity, "the text of the result");
    Buffer<char> larger(capacity);
    std::copy_n(bytes_.data(), size_, larger.data());
    bytes_.swap(larger);
  }

  Context* context_ = nullptr;
  Buffer<char> bytes_;
  std::size_t size_ = 0;
};

}  // namespace tallyset
