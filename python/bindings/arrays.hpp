#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "baskets/bit_columns.hpp"
#include "module.hpp"
#include "tallyset/context.hpp"
#include "tallyset/read.hpp"

namespace tallyset::python {

/// A view of a NumPy array of one or two dimensions, of numbers or Booleans, with any strides.
/// Making and ending it need the GIL; its other members do not.
class NumberArray {
 public:
  explicit NumberArray(nb::handle array);
  NumberArray(const NumberArray&) = delete;
  NumberArray& operator=(const NumberArray&) = delete;
  ~NumberArray() { PyBuffer_Release(&view_); }

  /// Of one dimension: its cells as codes.
  [[nodiscard]] CodedColumn code(Context& context) const;

  /// Of one dimension: as InputTable::true_rows.
  [[nodiscard]] std::optional<Buffer<std::uint32_t>> true_rows() const;

  /// Of two dimensions: the cells that are 1, or nothing when a cell is not 0, 1 or NaN.
  [[nodiscard]] std::optional<BitColumns> bit_columns(Context& context) const;

  /// Of one dimension: its integers, which must lie in [0, end).
  template <typename Number>
  [[nodiscard]] Buffer<Number> positions(std::uint64_t end) const;

 private:
  [[nodiscard]] std::size_t extent(int dimension) const {
    return static_cast<std::size_t>(view_.shape[dimension]);
  }

  Py_buffer view_{};
  /// As Arrow names the type. Booleans are bytes.
  char format_ = 0;
  bool boolean_ = false;
};

}  // namespace tallyset::python
