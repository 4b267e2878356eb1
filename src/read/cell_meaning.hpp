#pragma once

#include <optional>
#include <string_view>

#include "base/text.hpp"
#include "tallyset/read.hpp"

/// What the trimmed text of a cell means.
namespace tallyset::reading {

/// 0 or 1 (also as 1.0 or 1e0), true or false, yes or no, in any letter case. A blank is false.
std::optional<bool> parse_boolean(std::string_view cell);

/// The same, and t, f, y and n, for a cell of the one-hot column `name`. Anything else is a
/// DataError.
bool read_flag(std::string_view cell, std::string_view name, const ReadOptions& options);

std::optional<double> read_number(std::string_view cell, bool decimal_comma);

/// Such a cell, like 007, is a code and not a quantity.
inline bool has_leading_zero(std::string_view cell) {
  return cell.size() > 1 && cell[0] == '0' && is_digit(cell[1]);
}

/// The usual ways to write that a number is missing: NA, NaN, null, ? and the like.
bool marks_missing(std::string_view cell);

/// For a cell that is not a number: the advice to switch the decimal mark, if that would make it
/// one, and else nothing.
Message decimal_mark_advice(std::string_view cell, bool decimal_comma);

}  // namespace tallyset::reading
