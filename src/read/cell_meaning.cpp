#include "read/cell_meaning.hpp"

#include <algorithm>
#include <string>

#include "base/text.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

/// Whether the cell is one of `words`, which are in lower case.
bool is_one_of(std::string_view cell, std::initializer_list<std::string_view> words) {
  const auto lower = [](char byte) { return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte; };
  return std::ranges::any_of(
      words, [&](std::string_view word) { return std::ranges::equal(cell, word, {}, lower); });
}

}  // namespace

std::optional<bool> parse_boolean(std::string_view cell) {
  if (cell.empty()) return false;
  if (cell[0] == '0' || cell[0] == '1') {
    if (cell.size() == 1 || cell.substr(1) == ".0") return cell[0] == '1';
    const std::optional<double> number = is_digit(cell[1]) ? std::nullopt : parse_number(cell);
    return number == 0 || number == 1 ? std::optional(number == 1) : std::nullopt;
  }
  if (is_one_of(cell, {"false", "no"})) return false;
  if (is_one_of(cell, {"true", "yes"})) return true;
  return std::nullopt;
}

std::optional<bool> parse_flag(std::string_view cell) {
  if (const std::optional<bool> flag = parse_boolean(cell)) return flag;
  if (is_one_of(cell, {"f", "n"}) || marks_missing(cell)) return false;
  if (is_one_of(cell, {"t", "y", "x", "\u2713", "\u2714"})) return true;
  return std::nullopt;
}

bool read_flag(std::string_view cell, std::string_view name, const ReadOptions& options) {
  if (const std::optional<bool> flag = parse_flag(cell)) return *flag;
  const double number = read_number(cell, options.decimal_comma).value_or(-1);
  if (number == 0 || number == 1 || (number > 0 && options.layout)) return number > 0;
  Message advice = number > 0 ? compose("if it is a quantity, add {@layout=onehot}")
                              : decimal_mark_advice(cell, options.decimal_comma);
  if (advice.empty()) {
    advice = compose("correct it, add {}, or read the values as categories with {@layout=table}",
                     option("ignore", std::string(name)));
  }
  throw DataError(
      compose("the one-hot column {} holds {}, which is not {}, true/false or yes/no; {}",
              quote(name), quote(cell), options.layout ? "a number from 0 up" : "0/1", advice));
}

std::optional<double> read_number(std::string_view cell, bool decimal_comma) {
  if (!decimal_comma) return parse_number(cell);
  if (cell.find('.') != std::string_view::npos) return std::nullopt;
  std::string text(cell);
  std::ranges::replace(text, ',', '.');
  return parse_number(text);
}

bool marks_missing(std::string_view cell) {
  return is_one_of(cell, {"", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "?", "-", "\\n"});
}

Message decimal_mark_advice(std::string_view cell, bool decimal_comma) {
  if (read_number(cell, decimal_comma) || !read_number(cell, !decimal_comma)) return {};
  return compose(decimal_comma ? "if its point is a decimal mark, drop {@decimal-comma}"
                               : "if its comma is a decimal mark, add {@decimal-comma}");
}

}  // namespace tallyset::reading
