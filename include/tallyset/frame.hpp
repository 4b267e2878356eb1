#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tallyset/types.hpp"

namespace tallyset {

/// Stands for an unknown value in a column of signed integers.
inline constexpr std::int64_t kNoInteger = std::numeric_limits<std::int64_t>::min();

/// Our own text and never a user's: a word, a number of any size, or a JSON array or object. It is
/// written bare, except that JSON quotes a word. The empty string stands for null.
struct Words : std::vector<std::string> {
  using std::vector<std::string>::vector;
};

/// The contingency table of each record's `items`, end to end. Bit j of a cell's position within
/// its table says that item j is absent.
struct CellTables {
  Buffer<std::uint64_t> offsets{0};
  Buffer<Interval> cells;
  /// Each is empty, or has a value for every cell. An estimate is shown only for an open cell.
  Buffer<double> expected;
  Buffer<double> estimates;

  [[nodiscard]] std::size_t size() const { return offsets.size() - 1; }
  [[nodiscard]] std::span<const Interval> operator[](std::size_t table) const {
    return {cells.data() + offsets[table], cells.data() + offsets[table + 1]};
  }
};

/// Item lists are in label order. In reals, NaN stands for an undefined value. Plain strings are
/// users' text. A Buffer<Item> holds one item for each record.
struct Column {
  std::string name;
  std::variant<ItemLists, Buffer<Count>, Buffer<double>, std::vector<std::string>, Words,
               Buffer<std::int64_t>, Buffer<Item>, CellTables>
      values;
};

/// Records in columns of one length. Every tabular result takes this form, so that one writer
/// serves each output format and one converter serves Python.
struct Frame {
  std::vector<Column> columns;

  [[nodiscard]] std::size_t size() const;

  /// Null when there is no such column.
  [[nodiscard]] const Column* find(std::string_view name) const;
  [[nodiscard]] Column* find(std::string_view name);

  /// The values of a column that is known to be there, and of this type.
  template <typename Values>
  [[nodiscard]] const Values& get(std::string_view name) const {
    return std::get<Values>(find(name)->values);
  }
};

/// Receives a result in order, a frame at a time, all with the same columns. An empty result is
/// one frame without records.
using FrameSink = std::function<void(Frame&&)>;

}  // namespace tallyset
