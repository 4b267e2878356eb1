#pragma once

#include <compare>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "read/decimal.hpp"
#include "read/moment.hpp"
#include "tallyset/read.hpp"

namespace tallyset::reading {

/// Trimmed, and without quotes around it.
std::string_view unquoted(std::string_view text);

/// A test of one column, such as "Quantity>0" or "Country in France,Spain". Order is defined for
/// numbers and ISO dates only: comparing other text would quietly keep the wrong rows.
class Condition {
 public:
  /// Throws UsageError unless `text` is a condition. Where it has the word "in" more than once,
  /// `is_column` settles at which one the column's name ends.
  Condition(std::string_view text, const ReadOptions& options,
            const std::function<bool(std::string_view)>& is_column = {});

  static bool has_operator(std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::string& column() const { return column_; }

  /// A missing value is neither below nor above anything. Another cell that cannot be ordered is a
  /// DataError.
  [[nodiscard]] bool accepts(std::string_view cell) const;

  /// Says that no row passes, and names those of the column's `values` that come nearest.
  [[nodiscard]] Message no_match(std::vector<std::string_view> values) const;

 private:
  /// What cells are compared with, and what it means if it is a number or a date.
  struct Operand {
    std::string text;
    std::optional<double> number;
    std::optional<Decimal> exact;
    std::optional<Moment> moment;
  };

  bool read_membership(const std::function<bool(std::string_view)>& is_column);
  void read_comparison();
  [[nodiscard]] Operand read_operand(std::string_view text) const;
  [[nodiscard]] bool equals(std::string_view cell, const Operand& operand) const;
  /// Unordered unless both are numbers or both are dates.
  [[nodiscard]] std::partial_ordering compare(std::string_view cell, const Operand& operand) const;

  bool decimal_comma_;
  bool ignore_case_;
  std::string text_;
  std::string column_;
  /// Only `in` has more than one.
  std::vector<Operand> operands_;
  /// The outcomes that pass. Both `below` and `above` stand for "not equal".
  bool below_ = false;
  bool equal_ = false;
  bool above_ = false;
};

}  // namespace tallyset::reading
