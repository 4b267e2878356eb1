#include "read/condition.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "read/cell_meaning.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

std::string_view unquoted(std::string_view text) {
  text = trim(text);
  const bool quoted =
      text.size() > 1 && text[0] == text.back() && (text[0] == '"' || text[0] == '\'');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

Condition::Condition(std::string_view text, const ReadOptions& options)
    : decimal_comma_(options.decimal_comma), ignore_case_(options.ignore_case) {
  const std::size_t start = std::min({text.find_first_of("<>="), text.find("!="), text.size()});
  const bool two =
      start + 1 < text.size() && (text[start + 1] == '=' || text.substr(start, 2) == "<>");
  const std::string_view sign = text.substr(start, two ? 2 : 1);
  column_ = unquoted(text.substr(0, start));
  const std::string_view value = unquoted(text.substr(start + sign.size()));
  if (sign.empty() || column_.empty() || value.starts_with('<') || value.starts_with('>')) {
    throw UsageError(compose(
        "{} is not a condition; give a column, one of = != < > <= >=, and a value, in quotes: {}",
        quote(text), option("where", "Quantity>0")));
  }
  below_ = sign[0] == '<' || sign[0] == '!';
  above_ = sign[0] == '>' || sign[0] == '!' || sign == "<>";
  equal_ = sign.back() == '=' && sign[0] != '!';
  operand_ = read_operand(value);
  if (below_ != above_ && !operand_.number && !operand_.moment) {
    throw UsageError(compose("in {}, {} is neither a number nor a date such as 2024-01-31",
                             quote(text), quote(value)));
  }
}

Condition::Operand Condition::read_operand(std::string_view text) const {
  // A point is understood in a condition even when the cells have decimal commas.
  const bool comma = decimal_comma_ && !parse_number(text);
  return {std::string(text), read_number(text, comma), Decimal::parse(text, comma),
          Moment::parse(text)};
}

std::partial_ordering Condition::compare(std::string_view cell, const Operand& operand) const {
  if (operand.moment) {
    const std::optional<Moment> moment = Moment::parse(cell);
    return moment ? moment->place_in(*operand.moment) : std::partial_ordering::unordered;
  }
  const std::optional<double> number = read_number(cell, decimal_comma_);
  if (!number || !operand.number || !operand.exact) return std::partial_ordering::unordered;
  if (*number != *operand.number || cell == operand.text) return *number <=> *operand.number;
  // Numbers that round to one double are told apart by their digits. Two small fractions are not,
  // since programs write the same 2.55 as 2.5499999999999998 too.
  const Decimal exact = Decimal::parse(cell, decimal_comma_).value_or(Decimal());
  if (!exact.is_whole() && !operand.exact->is_whole() && std::abs(*number) < 1e15)
    return std::partial_ordering::equivalent;
  return exact <=> *operand.exact;
}

bool Condition::equals(std::string_view cell, const Operand& operand) const {
  if (cell == operand.text) return true;
  if (operand.number) {
    return !has_leading_zero(cell) && !has_leading_zero(operand.text) &&
           std::is_eq(compare(cell, operand));
  }
  // A code may begin as a date does, and 2024-1 is more likely a code than a month.
  if (operand.moment && operand.moment->is_whole_text() && operand.text.size() > 6) {
    const std::optional<Moment> moment = Moment::parse(cell);
    return moment && moment->is_whole_text() && std::is_eq(moment->place_in(*operand.moment));
  }
  // Data frames and files spell Booleans in different letter cases.
  const bool any_case = ignore_case_ || parse_boolean(operand.text).has_value();
  return any_case && fold_case(cell) == fold_case(operand.text);
}

bool Condition::accepts(std::string_view cell) const {
  if (below_ == above_) return equals(cell, operand_) == equal_;
  const std::partial_ordering order = compare(cell, operand_);
  if (order != std::partial_ordering::unordered)
    return std::is_lt(order) ? below_ : std::is_gt(order) ? above_ : equal_;
  if (marks_missing(cell)) return false;
  const Message advice = decimal_mark_advice(cell, decimal_comma_);
  throw DataError(compose("the column {} holds {}, which is not {} to compare with {}; {}",
                          quote(column_), quote(cell),
                          operand_.number ? "a number" : "a date such as 2024-01-31", operand_.text,
                          advice.empty() ? "correct it, or filter with = or !=" : advice));
}

}  // namespace tallyset::reading
