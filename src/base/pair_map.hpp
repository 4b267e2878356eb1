#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include "base/hashing.hpp"
#include "tallyset/buffer.hpp"

namespace tallyset {

/// A flat hash map from pairs of 32-bit numbers to 32-bit numbers. It allocates on first use.
class PairMap {
 public:
  static constexpr std::uint32_t kAbsent = std::numeric_limits<std::uint32_t>::max();

  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] std::uint32_t find(std::uint32_t first, std::uint32_t second) const {
    return slots_.empty() ? kAbsent : slots_[place(first, second)].value;
  }

  /// The pair's value, which becomes `value` if it had none.
  std::uint32_t insert(std::uint32_t first, std::uint32_t second, std::uint32_t value) {
    if (3 * size_ >= 2 * slots_.size()) grow();
    Slot& slot = slots_[place(first, second)];
    if (slot.value == kAbsent) {
      slot = {first, second, value};
      ++size_;
    }
    return slot.value;
  }

  void clear() {
    slots_ = Buffer<Slot>();
    size_ = 0;
  }

 private:
  struct Slot {
    std::uint32_t first;
    std::uint32_t second;
    std::uint32_t value;
  };

  [[nodiscard]] std::size_t place(std::uint32_t first, std::uint32_t second) const {
    const std::uint64_t key = std::uint64_t{second} << 32U | first;
    std::size_t at = (key ^ key >> 29U) * kHashMultiplier >> shift_;
    while (slots_[at].value != kAbsent &&
           (slots_[at].first != first || slots_[at].second != second)) {
      at = (at + 1) & (slots_.size() - 1);
    }
    return at;
  }

  void grow() {
    const std::size_t capacity = slots_.empty() ? 64 : 2 * slots_.size();
    const Buffer<Slot> old = std::exchange(slots_, Buffer<Slot>(capacity, {0, 0, kAbsent}));
    shift_ = 64 - std::countr_zero(capacity);
    for (const Slot& slot : old) {
      if (slot.value != kAbsent) slots_[place(slot.first, slot.second)] = slot;
    }
  }

  Buffer<Slot> slots_;
  std::size_t size_ = 0;
  int shift_ = 0;
};

}  // namespace tallyset
