#pragma once

#include <cstddef>
#include <cstdint>

#include "tallyset/dataset.hpp"

namespace tallyset {

/// A value as a whole number of units.
using Amount = std::int64_t;

/// Turns the values of baskets into amounts. The unit is the smallest power of ten that rounds away
/// the noise of a double, and in which no sum of entries can overflow.
class AmountScale {
 public:
  /// The baskets must outlive it. Throws DataError for a value or a total that is not finite.
  explicit AmountScale(const Baskets& baskets);

  /// What an entry is worth in all the baskets that its row stands for.
  [[nodiscard]] Amount amount(std::size_t row, std::size_t entry) const;
  [[nodiscard]] double value(Amount amount) const;

 private:
  const Baskets* baskets_;
  /// The unit is 10^-decimals_.
  int decimals_;
  /// A value is rounded to 1 / `factor_`, multiplied by its weight, and divided by `divisor_`.
  double factor_;
  std::int64_t divisor_ = 1;
};

}  // namespace tallyset
