#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "read/decimal.hpp"
#include "read/moment.hpp"
#include "tallyset/read.hpp"

namespace tallyset::reading {

/// A test of one column, such as "Quantity>0". Order is defined for numbers and ISO dates only:
/// comparing other text would quietly keep the wrong rows.
class Condition {
 public:
  /// Throws UsageError unless `text` is a condition.
  Condition(std::string_view text, const ReadOptions& options);

  [[nodiscard]] const std::string& column() const { return column_; }

  /// A missing value is neither below nor above anything. Another cell that cannot be ordered is a
  /// DataError.
  [[nodiscard]] bool accepts(std::string_view cell) const;

 private:
  /// What cells are compared with, and what it means if it is a number or a date.
  struct Operand {
    std::string text;
    std::optional<double> number;
    std::optional<Decimal> exact;
    std::optional<Moment> moment;
  };

  [[nodiscard]] Operand read_operand(std::string_view text) const;
  [[nodiscard]] bool equals(std::string_view cell, const Operand& operand) const;
  /// Unordered unless both are numbers or both are dates.
  [[nodiscard]] std::partial_ordering compare(std::string_view cell, const Operand& operand) const;

  bool decimal_comma_;
  bool ignore_case_;
  std::string column_;
  Operand operand_;
  /// The outcomes that pass. Both `below` and `above` stand for "not equal".
  bool below_ = false;
  bool equal_ = false;
  bool above_ = false;
};

}  // namespace tallyset::reading
