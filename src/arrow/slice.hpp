#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "arrow/abi.hpp"

namespace tallyset::arrow {

inline bool bit_at(const std::uint8_t* bits, std::size_t at) {
  return ((bits[at / 8] >> (at % 8)) & 1U) != 0;
}

/// Some elements of an array. Positions are those in its buffers, so they include its own offset.
struct Slice {
  const ArrowSchema* type;
  const ArrowArray* array;
  std::size_t start;
  std::size_t size;

  static Slice whole(const ArrowSchema* type, const ArrowArray* array) {
    return {type, array, static_cast<std::size_t>(array->offset),
            static_cast<std::size_t>(array->length)};
  }

  [[nodiscard]] std::size_t end() const { return start + size; }
  [[nodiscard]] std::string_view format() const { return type->format; }

  template <typename Value>
  [[nodiscard]] const Value* buffer(std::size_t position) const {
    return static_cast<const Value*>(array->buffers[position]);
  }

  /// Null when every element is valid.
  [[nodiscard]] const std::uint8_t* validity() const {
    return array->null_count == 0 || array->n_buffers == 0 ? nullptr : buffer<std::uint8_t>(0);
  }

  [[nodiscard]] Slice child(std::size_t position) const {
    return whole(type->children[position], array->children[position]);
  }

  /// `count` of its elements, after the first `skipped`.
  [[nodiscard]] Slice part(std::size_t skipped, std::size_t count) const {
    return {type, array, start + skipped, count};
  }
};

/// A parameter of a format, such as the 16 of "w:16".
inline int number_after(std::string_view format, std::size_t mark) {
  int number = 0;
  std::from_chars(format.data() + mark + 1, format.data() + format.size(), number);
  return number;
}

}  // namespace tallyset::arrow
