#include "read/condition.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/edit_distance.hpp"
#include "base/text.hpp"
#include "read/cell_meaning.hpp"
#include "read/lists.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

std::size_t find_sign(std::string_view text) {
  return std::min(text.find_first_of("<>="), text.find("!="));
}

/// The position of the next " in " from `start` on, in either letter case.
std::size_t find_in(std::string_view text, std::size_t start) {
  return std::min(text.find(" in ", start), text.find(" IN ", start));
}

}  // namespace

std::string_view unquoted(std::string_view text) {
  text = trim(text);
  const bool quoted =
      text.size() > 1 && text[0] == text.back() && (text[0] == '"' || text[0] == '\'');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

Condition::Condition(std::string_view text, const ReadOptions& options,
                     const std::function<bool(std::string_view)>& is_column)
    : decimal_comma_(options.decimal_comma), ignore_case_(options.ignore_case), text_(trim(text)) {
  if (!read_membership(is_column)) read_comparison();
}

bool Condition::has_operator(std::string_view text) {
  return find_sign(text) != kNowhere || find_in(text, 0) != kNowhere;
}

bool Condition::read_membership(const std::function<bool(std::string_view)>& is_column) {
  const std::string_view text = text_;
  const std::size_t sign = find_sign(text);
  // "Built in year>5" is a comparison.
  if (sign != kNowhere && is_column && is_column(unquoted(text.substr(0, sign)))) return false;
  std::string_view list;
  for (std::size_t at = find_in(text, 0); at < sign; at = find_in(text, at + 1)) {
    std::string_view column = text.substr(0, at);
    const bool negated = column.ends_with(" not") || column.ends_with(" NOT");
    column = unquoted(column.substr(0, negated ? at - 4 : at));
    const bool known = is_column && is_column(column);
    if (!known && (!list.empty() || (sign != kNowhere && is_column))) continue;
    column_ = column;
    list = text.substr(at + 4);
    below_ = above_ = negated;
    equal_ = !negated;
    if (known) break;
  }
  if (list.empty()) return false;
  ListSplitter splitter(',');
  for (const std::string_view member : splitter.split(list))
    operands_.push_back(read_operand(member));
  return true;
}

void Condition::read_comparison() {
  const std::string_view text = text_;
  const std::size_t start = std::min(find_sign(text), text.size());
  const bool two =
      start + 1 < text.size() && (text[start + 1] == '=' || text.substr(start, 2) == "<>");
  const std::string_view sign = text.substr(start, two ? 2 : 1);
  column_ = unquoted(text.substr(0, start));
  const std::string_view value = unquoted(text.substr(start + sign.size()));
  if (sign.empty() || column_.empty() || value.starts_with('<') || value.starts_with('>')) {
    throw UsageError(
        compose("{} is not a condition; give a column, one of = != < > <= >= in, and a value, in "
                "quotes: {}",
                quote(text), option("where", "Quantity>0")));
  }
  below_ = sign[0] == '<' || sign[0] == '!';
  above_ = sign[0] == '>' || sign[0] == '!' || sign == "<>";
  equal_ = sign.back() == '=' && sign[0] != '!';
  const Operand& operand = operands_.emplace_back(read_operand(value));
  if (below_ != above_ && !operand.number && !operand.moment) {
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
  if (below_ == above_) {
    const auto matches = [&](const Operand& operand) { return equals(cell, operand); };
    return std::ranges::any_of(operands_, matches) == equal_;
  }
  const Operand& operand = operands_[0];
  const std::partial_ordering order = compare(cell, operand);
  if (order != std::partial_ordering::unordered)
    return std::is_lt(order) ? below_ : std::is_gt(order) ? above_ : equal_;
  if (marks_missing(cell)) return false;
  const Message advice = decimal_mark_advice(cell, decimal_comma_);
  throw DataError(compose("the column {} holds {}, which is not {} to compare with {}; {}",
                          quote(column_), quote(cell),
                          operand.number ? "a number" : "a date such as 2024-01-31", operand.text,
                          advice.empty() ? "correct it, or filter with = or !=" : advice));
}

Message Condition::no_match(std::vector<std::string_view> values) const {
  constexpr std::size_t kShown = 3;
  constexpr std::size_t kComparedBytes = 60;
  std::erase(values, "");
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  const Operand& wanted = operands_[0];
  const std::string folded = fold_case(wanted.text.substr(0, kComparedBytes));
  // Numbers and dates are near by value, and come before text, which is near by its spelling.
  std::vector<std::pair<std::pair<bool, double>, std::string_view>> ranked;
  for (const std::string_view value : values) {
    const auto number = wanted.number ? read_number(value, decimal_comma_) : std::nullopt;
    const auto moment = wanted.moment ? Moment::parse(value) : std::nullopt;
    if (number && wanted.number) {
      ranked.push_back({{false, std::abs(*number - *wanted.number)}, value});
    } else if (moment && wanted.moment) {
      ranked.push_back({{false, std::abs(moment->seconds() - wanted.moment->seconds())}, value});
    } else {
      const std::string text = fold_case(value.substr(0, kComparedBytes));
      const std::size_t edits = text.find(folded) != kNowhere ? 1 : edit_distance(text, folded);
      ranked.push_back({{true, text == folded ? 0 : static_cast<double>(edits)}, value});
    }
  }
  std::ranges::sort(ranked);
  std::vector<std::string> nearest;
  for (std::size_t i = 0; i < std::min(kShown, ranked.size()); ++i)
    nearest.push_back(quote(ranked[i].second));
  return compose("no row passes {}; {}", quote(text_),
                 nearest.empty()       ? "the column is blank"
                 : nearest.size() == 1 ? "its only value is " + nearest[0]
                                       : "the nearest values are " + list_words(nearest));
}

}  // namespace tallyset::reading
