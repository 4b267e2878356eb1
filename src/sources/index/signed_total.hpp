#pragma once

#include <algorithm>
#include <cstdint>

#include "platform/compiler.hpp"
#include "tallyset/types.hpp"

namespace tallyset {

/// A sum of intervals with signed weights, wide enough not to overflow.
class SignedTotal {
 public:
  void add(std::int64_t weight, Interval term) {
    lowest_ += Wide{weight} * (weight > 0 ? term.lower : term.upper);
    highest_ += Wide{weight} * (weight > 0 ? term.upper : term.lower);
  }

  /// Given that the sum is a number of baskets.
  [[nodiscard]] Interval within(Count basket_count) const {
    return {static_cast<Count>(std::clamp<Wide>(lowest_, 0, basket_count)),
            static_cast<Count>(std::clamp<Wide>(highest_, 0, basket_count))};
  }

 private:
  using Wide = Int128;

  Wide lowest_ = 0;
  Wide highest_ = 0;
};

}  // namespace tallyset
