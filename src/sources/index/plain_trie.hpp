#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/types.hpp"

// The trie of an index while it is made.
namespace tallyset {

/// Numbers of 1, 2, 4 or 8 bytes each. They start uninitialised.
class NodeField {
 public:
  /// The fewest of those bytes that hold `most`.
  static unsigned width_for(std::uint64_t most) {
    return most >> 8U == 0 ? 1 : most >> 16U == 0 ? 2 : most >> 32U == 0 ? 4 : 8;
  }

  /// Calls `work` with `bytes` as a pointer to numbers of that width.
  template <typename Work>
  static decltype(auto) with_width(unsigned width, void* bytes, Work&& work) {
    if (width == 1) return work(static_cast<std::uint8_t*>(bytes));
    if (width == 2) return work(static_cast<std::uint16_t*>(bytes));
    if (width == 4) return work(static_cast<std::uint32_t*>(bytes));
    return work(static_cast<std::uint64_t*>(bytes));
  }

  NodeField() = default;
  NodeField(void* bytes, unsigned width) : bytes_(bytes), width_(width) {}

  [[nodiscard]] unsigned width() const { return width_; }
  [[nodiscard]] char* bytes(std::size_t at) const {
    return static_cast<char*>(bytes_) + at * width_;
  }

  template <typename Work>
  decltype(auto) visit(Work&& work) const {
    return with_width(width_, bytes_, work);
  }
  [[nodiscard]] std::uint64_t operator[](std::size_t at) const {
    return visit([at](const auto* numbers) -> std::uint64_t { return numbers[at]; });
  }
  void set(std::size_t at, std::uint64_t value) const {
    visit([=]<typename Number>(Number* numbers) { numbers[at] = static_cast<Number>(value); });
  }

 private:
  void* bytes_ = nullptr;
  unsigned width_ = 1;
};

/// Has the system provide the pages of new memory, each to one thread. Threads that write side by
/// side would all clear the same huge page. What the memory held is lost.
void touch_pages(std::span<char> memory, Context& context);

/// Hands out memory that lasts as long as it does, to any thread.
class Arena {
 public:
  explicit Arena(Context& context) : context_(&context) {}

  /// Aligned for any number, and followed by at least 8 bytes that nobody writes.
  char* allocate(std::size_t bytes);
  NodeField field(std::size_t size, unsigned width) { return {allocate(size * width), width}; }
  void clear();

 private:
  Context* context_;
  std::mutex mutex_;
  std::vector<Buffer<char>> blocks_;
  std::span<char> rest_;
  std::size_t total_ = 0;
};

/// A level of the trie before packing, with the fields of docs/file-format.md.
struct PlainLevel {
  std::size_t size = 0;
  NodeField items;
  /// One more number than the others.
  std::span<std::uint32_t> first_children;
  NodeField counts;
  NodeField hints;
};

}  // namespace tallyset
