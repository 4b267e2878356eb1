#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tallyset/read.hpp"

namespace tallyset::reading {

/// A test of one column, such as "Quantity>0". Order is defined for numbers and ISO dates only:
/// comparing other text would quietly keep the wrong rows.
class Condition {
 public:
  /// Throws UsageError unless `text` is a condition. The options must outlive it.
  Condition(std::string_view text, const ReadOptions& options);

  [[nodiscard]] const std::string& column() const { return column_; }

  /// A missing value is neither below nor above anything. Another cell that cannot be ordered is a
  /// DataError.
  [[nodiscard]] bool accepts(std::string_view cell) const;

 private:
  [[nodiscard]] bool equals(std::string_view cell) const;

  const ReadOptions* options_;
  std::string column_;
  std::string value_;
  std::optional<double> number_;
  /// The outcomes that pass. Both `below` and `above` stand for "not equal".
  bool below_ = false;
  bool equal_ = false;
  bool above_ = false;
};

}  // namespace tallyset::reading
