#include "theory/shallow_table.hpp"

#include <algorithm>

#include "tallyset/deduce.hpp"

namespace tallyset {
namespace {

/// Transforms the positions that share their high bits with the first one and vary in the low
/// `items` bits. Returns their number.
std::size_t transform(std::span<Count> values, std::span<const std::uint8_t> depths,
                      std::size_t items, std::size_t depth, Isa isa) {
  const std::size_t spare = depth - depths[0];
  if (spare == 1) {
    for (std::size_t j = 1; j <= items; ++j) values[j] -= values[0];
    return items + 1;
  }
  // The table of the first items is whole; each further item appends the cells that lack it.
  const std::size_t whole = std::min(items, spare);
  std::size_t size = std::size_t{1} << whole;
  quick_inclusion_exclusion(values.first(size), isa);
  for (std::size_t item = whole; item < items; ++item) {
    transform(values.subspan(size), depths.subspan(size), item, depth, isa);
    const std::size_t with_item = size;
    for (std::size_t cell = 0; cell < with_item; ++cell) {
      if (depths[cell] < depth) values[size++] -= values[cell];
    }
  }
  return size;
}

}  // namespace

void shallow_inclusion_exclusion(std::span<Count> values, std::span<const std::uint8_t> depths,
                                 std::size_t items, std::size_t depth, Isa isa) {
  transform(values, depths, items, depth, isa);
}

}  // namespace tallyset
