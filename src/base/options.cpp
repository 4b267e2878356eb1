#include "tallyset/options.hpp"

#include <algorithm>
#include <charconv>

#include "base/text.hpp"
#include "tallyset/error.hpp"

namespace tallyset {

std::uint64_t parse_whole_number(std::string_view text) {
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (stop != text.data() + text.size() || text.empty()) {
    throw UsageError("expected a whole number, not " + quote(text));
  }
  if (error != std::errc()) throw UsageError(quote(text) + " is too large");
  return value;
}

double parse_real(std::string_view text) {
  const std::optional<double> value = parse_number(text);
  if (!value) throw UsageError("expected a number, not " + quote(text));
  return *value;
}

Option& OptionTable::add_row(std::string_view id, std::string_view value_name,
                             std::string_view help) {
  Option& row = rows_.emplace_back();
  row.id = id;
  row.value_name = value_name;
  row.help = help;
  row.group = group_;
  return row.as(value_name == "ITEM" || value_name == "COLUMN" ? ValueType::kLabel
                                                               : ValueType::kText);
}

Option& OptionTable::flag(std::string_view id, bool& field, std::string_view help) {
  Option& row = add_row(id, "", help);
  row.take = [&field](const std::string& /*text*/) { field = true; };
  row.held = [&field] { return std::vector<std::string>(field ? 1 : 0); };
  return row.as(ValueType::kFlag);
}

void OptionTable::take(const Arguments& arguments) {
  for (const auto& [id, value] : arguments) {
    const auto row = std::ranges::find(rows_, id, &Option::id);
    if (row == rows_.end()) throw UsageError("unknown option " + option(id));
    if (std::exchange(row->given, true) && !row->repeatable && row->type != ValueType::kFlag) {
      throw UsageError(option(id) + " is given more than once; keep one");
    }
    try {
      row->take(value.value_or(""));
    } catch (const UsageError& error) {
      if (error.message().names(id)) throw;
      throw UsageError(option(id) + ": " + error.message());
    }
  }
}

const Option* OptionTable::find(std::string_view id) const {
  const auto row = std::ranges::find(rows_, id, &Option::id);
  return row == rows_.end() ? nullptr : &*row;
}

bool OptionTable::given(std::string_view id) const {
  const Option* const row = find(id);
  return row != nullptr && row->given;
}

void OptionTable::assign(const std::string& text, std::vector<std::string>& field) {
  field.push_back(text);
}

std::vector<std::string> OptionTable::texts(const std::string& field) {
  return std::vector(field.empty() ? 0 : 1, field);
}

std::vector<std::string> OptionTable::texts(double field) { return {format_number(field)}; }

}  // namespace tallyset
