#include "analyses/value/amounts.hpp"

#include <algorithm>
#include <cmath>

#include "platform/compiler.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

/// A product or a short sum of decimal numbers is right to this many digits in a double.
constexpr int kValueDigits = 14;
/// Any sum of this many digits fits in an Amount.
constexpr int kSumDigits = 18;
constexpr int kMostDecimals = 300;

/// The most decimals with which `magnitude` has at most `digits` digits.
int decimals_for(double magnitude, int digits) {
  if (magnitude == 0) return 0;
  return std::min(kMostDecimals, digits - 1 - static_cast<int>(std::floor(std::log10(magnitude))));
}

}  // namespace

AmountScale::AmountScale(const Baskets& baskets) : baskets_(&baskets) {
  double largest = 0;
  double total = 0;
  for (std::size_t row = 0; row < baskets.size(); ++row) {
    double sum = 0;
    for (auto entry = baskets.offsets[row]; entry < baskets.offsets[row + 1]; ++entry) {
      largest = std::max(largest, std::abs(baskets.values[entry]));
      sum += std::abs(baskets.values[entry]);
    }
    total += sum * static_cast<double>(baskets.weight(row));
  }
  if (!std::isfinite(total)) throw DataError("the values do not add up to a finite number");
  const int of_sums = decimals_for(total, kSumDigits);
  const int of_values = std::min(decimals_for(largest, kValueDigits), of_sums + kSumDigits);
  decimals_ = std::min(of_values, of_sums);
  factor_ = std::pow(10.0, of_values);
  for (int digit = decimals_; digit < of_values; ++digit) divisor_ *= 10;
}

Amount AmountScale::amount(std::size_t row, std::size_t entry) const {
  const double scaled = baskets_->values[entry] * factor_;
  const auto units = static_cast<Amount>(scaled + std::copysign(0.5, scaled));
  const Amount half = units < 0 ? -(divisor_ / 2) : divisor_ / 2;
  if (baskets_->weights.empty()) return divisor_ == 1 ? units : (units + half) / divisor_;
  return static_cast<Amount>((Int128{units} * baskets_->weights[row] + half) / divisor_);
}

double AmountScale::value(Amount amount) const {
  // Without its trailing zeros an amount of money is an exact double, so only the division rounds.
  int decimals = decimals_;
  for (; amount != 0 && amount % 10 == 0; amount /= 10) --decimals;
  const double power = std::pow(10.0, std::abs(decimals));
  return decimals > 0 ? static_cast<double>(amount) / power : static_cast<double>(amount) * power;
}

}  // namespace tallyset
