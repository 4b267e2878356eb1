#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/types.hpp"

namespace tallyset {

/// Gathers the best `top` of the values that any number of workers offer, and sorts them. Each
/// worker holds at most `top`, which may be kUnlimited. `better(a, b)` is a strict total order, so
/// the result does not depend on who offered what.
template <typename T, typename Better>
class TopK {
 public:
  TopK(std::size_t top, Better better, Context& context)
      : top_(top), better_(std::move(better)), context_(&context), shares_(context.threads()) {}

  void offer(T value, unsigned worker) {
    ++shares_[worker].offered;
    std::vector<T>& kept = shares_[worker].kept;
    if (kept.size() < top_) {
      if (kept.size() == kept.capacity()) require_room(kept.size());
      kept.push_back(std::move(value));
      if (kept.size() == top_) std::ranges::make_heap(kept, better_);
    } else if (top_ > 0 && better_(value, kept.front())) {
      std::ranges::pop_heap(kept, better_);
      kept.back() = std::move(value);
      std::ranges::push_heap(kept, better_);
    }
  }

  /// The value that `worker` must now beat, or null while it has room.
  [[nodiscard]] const T* worst(unsigned worker) const {
    const std::vector<T>& kept = shares_[worker].kept;
    return kept.empty() || kept.size() < top_ ? nullptr : kept.data();
  }

  /// How many values were offered.
  [[nodiscard]] Count offered() const {
    Count sum = 0;
    for (const Share& share : shares_) sum += share.offered;
    return sum;
  }

  /// Gives up the values, best first.
  std::vector<T> take() {
    context_->parallel_for(shares_.size(), [&](std::size_t part, unsigned /*worker*/) {
      std::uint16_t comparisons = 0;
      std::ranges::sort(shares_[part].kept, [&](const T& a, const T& b) {
        if (++comparisons == 0) context_->checkpoint();
        return better_(a, b);
      });
    });
    for (std::size_t gap = 1; gap < shares_.size(); gap *= 2) {
      for (std::size_t part = 0; part + gap < shares_.size(); part += 2 * gap) {
        shares_[part].kept =
            merge(std::move(shares_[part].kept), std::move(shares_[part + gap].kept));
      }
    }
    return std::move(shares_[0].kept);
  }

 private:
  /// On its own cache line. Once full, `kept` is a heap with the worst first.
  struct alignas(64) Share {
    std::vector<T> kept;
    Count offered = 0;
  };

  void require_room(std::size_t values) {
    context_->require_memory(values * sizeof(T), "sorting the results");
  }

  std::vector<T> merge(std::vector<T> first, std::vector<T> second) {
    require_room(first.size() + second.size());
    std::vector<T> merged;
    merged.reserve(first.size() + second.size());
    std::merge(std::move_iterator(first.begin()), std::move_iterator(first.end()),
               std::move_iterator(second.begin()), std::move_iterator(second.end()),
               std::back_inserter(merged), better_);
    while (merged.size() > top_) merged.pop_back();
    return merged;
  }

  std::size_t top_;
  Better better_;
  Context* context_;
  std::vector<Share> shares_;
};

}  // namespace tallyset
