#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tallyset/context.hpp"
#include "tallyset/dataset.hpp"

namespace tallyset {

/// One-hot data as a bitmap for each column: bit r % 64 of word r / 64 says that row r holds it.
class BitColumns {
 public:
  /// Every word is then to be written, with the bits past the last row clear.
  BitColumns(std::size_t rows, std::size_t columns, Context& context);

  /// The length of a column.
  [[nodiscard]] std::size_t words() const { return words_; }
  [[nodiscard]] std::uint64_t* column(std::size_t position) {
    return bits_.data() + position * words_;
  }

  /// The rows as baskets. `labels` are the columns', and their counts are ignored.
  [[nodiscard]] Dataset to_dataset(std::span<const DictionaryEntry> labels, Context& context) const;

 private:
  std::size_t rows_;
  std::size_t words_;
  Buffer<std::uint64_t> bits_;
};

using BitTile = std::array<std::uint64_t, 64>;

/// Exchanges bit j of word i with bit i of word j.
void transpose(BitTile& tile);

}  // namespace tallyset
