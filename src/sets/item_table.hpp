#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "baskets/items.hpp"
#include "tallyset/dictionary.hpp"

namespace tallyset {

/// A table over the first items that is made anew, at least twice as large, when a later item
/// turns up. A result of frequent items thus never pays for a million rare ones. Safe to share
/// between threads.
template <typename Table>
class ItemTable {
 public:
  /// `make(size)` builds the table of the first `size` of `item_count` items.
  ItemTable(std::size_t item_count, std::function<Table(std::size_t)> make)
      : item_count_(item_count), make_(std::move(make)) {}

  std::shared_ptr<const Table> covering(ItemSpan items) {
    return first(item_count_ <= kSmallest ? item_count_ : item_limit(items));
  }

  std::shared_ptr<const Table> first(std::size_t limit) {
    const std::scoped_lock lock(mutex_);
    if (!table_ || limit > size_) {
      const std::size_t size =
          std::min(item_count_, std::max({kSmallest, limit + limit / 4, 2 * size_}));
      table_ = std::make_shared<const Table>(make_(size));
      size_ = size;
    }
    return table_;
  }

 private:
  static constexpr std::size_t kSmallest = 512;

  std::size_t item_count_;
  std::function<Table(std::size_t)> make_;
  std::mutex mutex_;
  std::size_t size_ = 0;
  std::shared_ptr<const Table> table_;
};

/// Each item's place in label order. Only ranks from one table compare.
using Ranks = std::vector<std::uint32_t>;

class LabelRanks : public ItemTable<Ranks> {
 public:
  explicit LabelRanks(const Dictionary& dictionary)
      : ItemTable(dictionary.size(),
                  [dictionary](std::size_t size) { return dictionary.label_ranks(size); }) {}
};

}  // namespace tallyset
