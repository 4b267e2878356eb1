#include "arguments.hpp"

#include <algorithm>
#include <deque>
#include <optional>
#include <vector>

#include "base/printable.hpp"
#include "base/text.hpp"
#include "commands/rule_search.hpp"
#include "commands/shared_options.hpp"
#include "labels.hpp"
#include "objects.hpp"
#include "tallyset/command.hpp"
#include "tallyset/error.hpp"

namespace tallyset::python {
namespace {

[[noreturn]] void refuse(const Option& row, std::string_view expected, nb::handle value) {
  PyErr_Clear();
  throw UsageError(compose("{} must be {}, not {}", keyword_of(row.id), expected, describe(value)));
}

std::string printed(nb::handle value) { return std::string(text_of(nb::str(value))); }

/// One value as it would be typed on the command line.
std::string value_text(const Option& row, nb::handle value) {
  const bool is_text = nb::isinstance<nb::str>(value);
  switch (row.type) {
    case ValueType::kWhole: {
      // A number past 63 bits is clipped, which leaves it above every count and size.
      const Py_ssize_t size =
          PyBool_Check(value.ptr()) ? -1 : PyNumber_AsSsize_t(value.ptr(), nullptr);
      if (size < 0) refuse(row, "a whole number that is not negative", value);
      return std::to_string(size);
    }
    case ValueType::kShare:
    case ValueType::kReal: {
      // As printed, the int 1 is in doubt as it is for the command, and a float32 keeps its digits.
      std::string text = printed(value);
      if (is_text ? row.type == ValueType::kShare : parse_number(text).has_value()) return text;
      const double real = PyFloat_AsDouble(value.ptr());
      if (PyErr_Occurred() != nullptr) refuse(row, "a number", value);
      return format_number(real);
    }
    case ValueType::kLabel:
      if (std::optional<std::string> label = label_text(value)) return std::move(*label);
      refuse(row, "text, a whole number or a list of them", value);
    case ValueType::kText:
      if (!is_text) refuse(row, "text", value);
      return std::string(text_of(value));
    case ValueType::kPath: {
      const nb::module_ os = nb::module_::import_("os");
      const nb::object path = os.attr("path").attr("expanduser")(value);
      return string_of(nb::cast<nb::bytes>(os.attr("fsencode")(path)));
    }
    default:
      return printed(value);
  }
}

/// The row of that id in any command. Options of one id that take a value have the same type.
const Option* find_row(const OptionUse& use) {
  static const auto& calls = *[] {
    auto* const all = new std::deque<Call>;  // Never destroyed: a daemon thread may outlast main.
    for (const CommandEntry& command : commands()) all->emplace_back(command.name);
    return all;
  }();
  const Option* found = nullptr;
  for (const Call& call : calls) {
    const Option* const row = call.description().options.find(use.id);
    if (row != nullptr && (found == nullptr || found->type == ValueType::kFlag)) found = row;
  }
  return found;
}

/// Empty for a placeholder, such as the K of `top=K`.
std::string python_literal(const OptionUse& use) {
  const Option* const row = find_row(use);
  const ValueType type = row != nullptr ? row->type : ValueType::kText;
  if (!use.value) return type == ValueType::kFlag ? "True" : "";
  if (row != nullptr && *use.value == row->value_name) return *use.value;
  const bool numeric = type != ValueType::kText && type != ValueType::kLabel;
  return numeric && parse_number(*use.value) ? *use.value : json_string(*use.value);
}

}  // namespace

std::string keyword_of(std::string_view id) {
  std::string keyword(id);
  std::ranges::replace(keyword, '-', '_');
  return id == "if" || id == "with" ? keyword + "_" : keyword;
}

Arguments arguments_of(const OptionTable& table, const nb::dict& keywords) {
  Arguments arguments;
  for (const auto [keyword, value] : keywords) {
    if (value.is_none()) continue;
    std::string id(text_of(keyword));
    if (id.ends_with('_')) id.pop_back();
    std::ranges::replace(id, '_', '-');
    const Option* const row = table.find(id);
    if (row == nullptr || row->type == ValueType::kData) continue;
    const bool is_text = nb::isinstance<nb::str>(value) || nb::isinstance<nb::bytes>(value);
    if (row->type == ValueType::kFlag) {
      if (is_text) refuse(*row, "True or False", value);
      if (nb::bool_(value)) arguments.push_back({id, {}});
    } else if ((row->repeatable || row->type == ValueType::kLabel) && !is_text &&
               nb::isinstance<nb::iterable>(value)) {
      for (const nb::handle element : value) arguments.push_back({id, value_text(*row, element)});
    } else {
      arguments.push_back({id, value_text(*row, value)});
    }
  }
  return arguments;
}

MineOptions mine_options(const nb::dict& keywords) {
  MineOptions options;
  OptionTable table;
  add_search_options(table, options);
  table.take(arguments_of(table, keywords));
  return options;
}

RuleOptions rule_options(const nb::dict& keywords) {
  RuleOptions options;
  OptionTable table;
  add_rule_options(table, options);
  table.take(arguments_of(table, keywords));
  return options;
}

std::string KeywordSpelling::options(std::span<const OptionUse> uses) const {
  std::string text;
  for (const OptionUse& use : uses) {
    if (&*std::ranges::find(uses, use.id, &OptionUse::id) != &use) continue;
    std::string values;
    for (const OptionUse& other : uses) {
      if (other.id == use.id)
        values.append(&other == &use ? "" : ", ").append(python_literal(other));
    }
    if (std::ranges::count(uses, use.id, &OptionUse::id) > 1) values = "[" + values + "]";
    text.append(text.empty() ? "" : ", ").append(keyword_of(use.id) + "=" + values);
  }
  return text;
}

nb::object message_object(const Message& message) {
  return text_object(message.text(KeywordSpelling()));
}

}  // namespace tallyset::python
