#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "arrow/abi.hpp"
#include "arrow/slice.hpp"
#include "arrow/times.hpp"
#include "tallyset/context.hpp"
#include "tallyset/read.hpp"

namespace tallyset::arrow {

/// A column of Arrow data in any number of chunks, which it keeps alive and does not copy. A table
/// is a column of structs.
class ArrowColumn {
 public:
  /// Reads the whole stream. `checkpoint` is called before each batch, and may throw to stop.
  static ArrowColumn read(ArrowArrayStream& stream, const std::function<void()>& checkpoint);

  /// The parts end to end, of which there is at least one. Each keeps its own type, so that no
  /// value is cast: 7 as an integer, a real and a decimal is one label.
  static ArrowColumn join(std::span<const ArrowColumn> parts);

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_table() const;

  /// A table's columns. A row that is null as a whole is no row, whatever its fields hold.
  [[nodiscard]] std::vector<ArrowColumn> fields() const;
  /// The positions of those rows.
  [[nodiscard]] std::vector<std::size_t> null_rows() const;

  /// A null is no value, and a null list is an empty one. Throws DataError for a type that holds no
  /// labels.
  [[nodiscard]] CodedColumn code(const Calendar& calendar, Context& context) const;

  /// As InputTable::true_rows.
  [[nodiscard]] std::optional<Buffer<std::uint32_t>> true_rows() const;

 private:
  std::shared_ptr<const void> owner_;
  const ArrowSchema* type_ = nullptr;
  std::vector<Slice> chunks_;
};

}  // namespace tallyset::arrow
