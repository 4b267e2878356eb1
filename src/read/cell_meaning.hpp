#pragma once

#include <optional>
#include <string_view>

#include "base/text.hpp"
#include "tallyset/read.hpp"

/// What the trimmed text of a cell means.
namespace tallyset::reading {

/// 0 or 1 (also as 1.0 or 1e0), true or false, yes or no, in any letter case. A blank is false.
std::optional<bool> parse_boolean(std::string_view cell);

/// The same, and t, f, y, n and x. A mark such as NA or ? is false.
std::optional<bool> parse_flag(std::string_view cell);

/// Whether the cell of the one-hot column `name` says that the item is present: as parse_flag has
/// it, or a number above 0. Anything else is a DataError, and so is a number besides 0 and 1 where
/// the layout was only inferred.
bool read_flag(std::string_view cell, std::string_view name, const ReadOptions& options);

/// Whether blanks, and not zeros, mark absence in a one-hot table, so that a row of blanks is a
/// basket. Of the `absent` cells in its other rows, `blanks` are blank.
inline bool blanks_mark_absence(std::size_t blanks, std::size_t absent) {
  return blanks * 2 > absent;
}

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
