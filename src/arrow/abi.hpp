#pragma once

#include <cstdint>

// The layouts that Arrow's C data and stream interfaces fix, so that Arrow itself is never linked:
// https://arrow.apache.org/docs/format/CDataInterface.html
namespace tallyset::arrow {

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

inline constexpr std::int64_t kArrowNullable = 2;

/// An element of a string view array. Text of up to kInlineBytes follows `size` in place; longer
/// text lies at `offset` in data buffer number `buffer`, and `prefix` repeats its start.
struct ArrowStringView {
  static constexpr std::int32_t kInlineBytes = 12;

  std::int32_t size;
  std::uint32_t prefix;
  std::int32_t buffer;
  std::int32_t offset;
};

/// Owns one of the three structures. Arrow lets them be moved as plain bytes.
template <typename Struct>
class ArrowOwner {
 public:
  ArrowOwner() = default;
  explicit ArrowOwner(Struct value) : value_(value) {}
  ArrowOwner(ArrowOwner&& other) noexcept : value_(other.take()) {}
  ArrowOwner& operator=(ArrowOwner&&) = delete;
  ~ArrowOwner() {
    if (value_.release != nullptr) value_.release(&value_);
  }

  Struct* get() { return &value_; }
  [[nodiscard]] const Struct* get() const { return &value_; }

  /// Passes on the duty to release it.
  Struct take() {
    const Struct value = value_;
    value_.release = nullptr;
    return value;
  }

 private:
  Struct value_{};
};

}  // namespace tallyset::arrow
