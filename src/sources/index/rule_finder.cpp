#include "sources/index/rule_finder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>

namespace tallyset {
namespace {

/// The absent items of the cell at `position` among those of at most `depth`.
RuleMask absent_items(std::size_t position, std::size_t items, std::size_t depth) {
  if (depth >= items) return position;
  RuleMask absent = 0;
  // Adding the lowest bit skips the numbers that have too many.
  for (; position > 0; --position) {
    absent += static_cast<std::size_t>(std::popcount(absent)) < depth ? 1 : absent & -absent;
  }
  return absent;
}

RuleMask first_shallowest_zero(std::span<const Count> cells, std::span<const std::uint8_t> depths,
                               std::size_t items, std::size_t depth) {
  std::size_t best = 0;
  for (std::size_t cell = 1; cell < cells.size(); ++cell) {
    if (cells[cell] == 0 && (best == 0 || depths[cell] < depths[best])) best = cell;
  }
  return absent_items(best, items, depth);
}

}  // namespace

RuleFinder::Cells& RuleFinder::table(ItemSpan items) {
  if (tables_.empty()) tables_.emplace_back().reset(SetTrie::root(), depth_);
  if (tables_.size() <= items.size()) tables_.resize(items.size() + 1);
  const auto shared =
      static_cast<std::size_t>(std::ranges::mismatch(items, items_).in1 - items.begin());
  for (std::size_t size = shared; size < items.size(); ++size) {
    tables_[size + 1].reset(tables_[size]);
    tables_[size + 1].add_item(trie_, items[size]);
  }
  items_.assign(items.begin(), items.end());
  return tables_[items.size()];
}

// With the set's own support taken as 0, the smallest even cell is minus the lower bound and the
// smallest odd cell is the upper bound.
std::optional<Derived> RuleFinder::derive(ItemSpan items) {
  Cells& subsets = table(items);
  const std::span<Count> cells = subsets.cells(trie_, isa_);
  const std::span<const std::uint8_t> depths = subsets.depths();
  std::array<std::int64_t, 2> least{0, std::numeric_limits<std::int64_t>::max()};
  for (std::size_t cell = 1; cell < cells.size(); ++cell) {
    std::int64_t& side = least[depths[cell] % 2];
    side = std::min(side, static_cast<std::int64_t>(cells[cell]));
  }
  if (least[1] <= 0 || least[0] != -least[1]) return std::nullopt;
  const auto count = static_cast<Count>(least[1]);
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    cells[cell] += depths[cell] % 2 == 0 ? count : -count;
  }
  return Derived{count, first_shallowest_zero(cells, depths, items.size(), depth_)};
}

}  // namespace tallyset
