#include "read/condition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "read/advice.hpp"
#include "read/cell_meaning.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

/// Whether it begins as 2024-01 does, so that byte order is order in time.
bool is_iso_date(std::string_view text) {
  return text.size() >= 7 && std::ranges::all_of(text.substr(0, 4), is_digit) && text[4] == '-' &&
         is_digit(text[5]) && is_digit(text[6]);
}

/// Byte order, in which the T between a date and a time is the same as a space.
std::strong_ordering compare_dates(std::string_view left, std::string_view right) {
  const auto plain = [](char byte) { return byte == 'T' ? ' ' : byte; };
  return std::lexicographical_compare_three_way(
      left.begin(), left.end(), right.begin(), right.end(),
      [&](char one, char other) { return plain(one) <=> plain(other); });
}

/// Codes such as 007, and identifiers too long for a double, are equal only as typed.
bool is_code(std::string_view text, double number) {
  return has_leading_zero(text) || std::abs(number) >= 0x1p53;
}

std::string_view unquoted(std::string_view text) {
  text = trim(text);
  const bool quoted =
      text.size() > 1 && text[0] == text.back() && (text[0] == '"' || text[0] == '\'');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

Condition::Condition(std::string_view text, const ReadOptions& options) : options_(&options) {
  const std::size_t start = std::min({text.find_first_of("<>="), text.find("!="), text.size()});
  const bool two =
      start + 1 < text.size() && (text[start + 1] == '=' || text.substr(start, 2) == "<>");
  const std::string_view sign = text.substr(start, two ? 2 : 1);
  column_ = unquoted(text.substr(0, start));
  value_ = unquoted(text.substr(start + sign.size()));
  if (sign.empty() || column_.empty() || value_.starts_with('<') || value_.starts_with('>')) {
    throw UsageError(fmt::format(
        "{} is not a condition; give a column, one of = != < > <= >=, and a value, in quotes: {}",
        quote(text), spell(options, {"where", "Quantity>0"})));
  }
  below_ = sign[0] == '<' || sign[0] == '!';
  above_ = sign[0] == '>' || sign[0] == '!' || sign == "<>";
  equal_ = sign.back() == '=' && sign[0] != '!';
  number_ = parse_number(value_);
  if (!number_) number_ = read_number(value_, options.decimal_comma);
  if (below_ != above_ && !number_ && !is_iso_date(value_)) {
    throw UsageError(fmt::format("in {}, {} is neither a number nor a date such as 2024-01-31",
                                 quote(text), quote(value_)));
  }
}

bool Condition::equals(std::string_view cell) const {
  if (cell == value_) return true;
  if (number_) {
    return read_number(cell, options_->decimal_comma) == number_ && !is_code(cell, *number_) &&
           !is_code(value_, *number_);
  }
  // Data frames and files spell Booleans in different letter cases.
  const bool any_case = options_->ignore_case || parse_boolean(value_).has_value();
  return any_case && fold_case(cell) == fold_case(value_);
}

bool Condition::accepts(std::string_view cell) const {
  if (below_ == above_) return equals(cell) == equal_;
  const auto passes = [&](auto order) { return order < 0 ? below_ : order > 0 ? above_ : equal_; };
  if (!number_) {
    if (is_iso_date(cell)) return passes(compare_dates(cell, value_));
  } else if (const std::optional<double> number = read_number(cell, options_->decimal_comma)) {
    return passes(*number <=> *number_);
  }
  if (marks_missing(cell)) return false;
  const std::string advice = decimal_mark_advice(cell, *options_);
  throw DataError(fmt::format("the column {} holds {}, which is not {} to compare with {}; {}",
                              quote(column_), quote(cell),
                              number_ ? "a number" : "a date such as 2024-01-31", value_,
                              advice.empty() ? "correct it, or filter with = or !=" : advice));
}

}  // namespace tallyset::reading
