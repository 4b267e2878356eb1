#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "tallyset/labels.hpp"

namespace tallyset::reading {

/// Codes in the fewest bytes that hold the largest of them, which keeps a parsed file small until
/// its items can be numbered.
class PackedCodes {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Calls `visit` with a span of unsigned integers.
  template <typename Visit>
  void visit(const Visit& visitor) const {
    if (width_ == 1) return visitor(as<std::uint8_t>());
    if (width_ == 2) return visitor(as<std::uint16_t>());
    return visitor(as<std::uint32_t>());
  }

 private:
  friend class CodePacker;

  template <typename T>
  [[nodiscard]] std::span<const T> as() const {
    return {static_cast<const T*>(start_.get()), size_};
  }

  std::shared_ptr<void> start_;
  std::size_t size_ = 0;
  std::size_t width_ = 1;
};

/// Packs into shared slabs of a huge page, each of which is freed with the last codes in it.
class CodePacker {
 public:
  PackedCodes pack(std::span<const Code> codes, Code largest);

 private:
  std::shared_ptr<Buffer<std::byte>> slab_;
  std::size_t used_ = 0;
  std::size_t total_ = 0;
};

}  // namespace tallyset::reading
