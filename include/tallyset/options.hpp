#pragma once

#include <concepts>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tallyset/message.hpp"

namespace tallyset {

/// What an option's text stands for. A typed front end takes its static types from this.
enum class ValueType {
  kFlag,
  kWhole,
  kReal,
  /// A fraction, or a percentage such as "1%".
  kShare,
  kText,
  /// An item or a column, which may be a number in a typed front end.
  kLabel,
  /// A whole number or "all".
  kDepth,
  /// A number of bytes, or a size such as "4G".
  kBytes,
  kPath,
  /// A path, or data that the front end has read.
  kData,
};

/// Options and their values as text, in the order given. A flag has no value.
using Arguments = std::vector<OptionUse>;

/// One row of an OptionTable. Its texts are literals.
struct Option {
  std::string_view id;
  /// What stands for the value in help, such as "N".
  std::string_view value_name;
  /// A pattern for `compose`, so it can name other options.
  std::string_view help;
  std::string_view group;
  ValueType type = ValueType::kText;
  bool repeatable = false;
  /// Stores a value in the field, and gives what the field holds as values that `take` reads back.
  /// A flag that is set has one empty value. `held` is null for a parsed field without a name.
  std::function<void(const std::string&)> take;
  std::function<std::vector<std::string>()> held;

  /// The command's short name, as `c` in `-c`.
  char letter = 0;
  /// The only values, joined by spaces.
  std::string_view choices;
  /// It decides which baskets and items there are, so an index stores it.
  bool stored = false;
  /// It applies to files of text, and not to tables in memory.
  bool files_only = false;
  /// Only the command has it.
  bool command_only = false;
  bool given = false;

  /// These set the member of the same meaning, and chain after OptionTable::add.
  Option& as(ValueType value_type) { return set(type, value_type); }
  Option& short_name(char name) { return set(letter, name); }
  Option& one_of(std::string_view names) { return set(choices, names); }
  Option& store() { return set(stored, true); }
  Option& for_files() { return set(files_only, true); }
  Option& for_command() { return set(command_only, true); }
  Option& repeat() { return set(repeatable, true); }

 private:
  template <typename Value>
  Option& set(Value& member, Value value) {
    member = value;
    return *this;
  }
};

/// These throw a UsageError that says what was expected.
std::uint64_t parse_whole_number(std::string_view text);
double parse_real(std::string_view text);

/// The options of one command, each bound to the field that it sets. It drives the command's
/// parsing and help, Python's keywords, and the settings that an index stores. The fields must
/// outlive the table.
///
///     table.add("min-lift", "RATIO", options.min_lift, "The least lift.");
///     table.add("prune", "MODE", options.prune, parse_prune, "What to drop.").one_of("none ...");
class OptionTable {
 public:
  /// The heading of the options added from here on.
  void group(std::string_view title) { group_ = title; }

  Option& flag(std::string_view id, bool& field, std::string_view help);

  /// The field is a string, a 64-bit unsigned number, a double or a std::optional of one. A vector
  /// of strings makes the option repeatable. Strings are kText, or kLabel when `value_name` is
  /// "ITEM" or "COLUMN".
  template <typename Field>
  Option& add(std::string_view id, std::string_view value_name, Field& field,
              std::string_view help) {
    Option& row = add_row(id, value_name, help);
    row.repeatable = std::same_as<Field, std::vector<std::string>>;
    row.type = type_of(&field, row.type);
    row.take = [&field](const std::string& text) { assign(text, field); };
    row.held = [&field] { return texts(field); };
    return row;
  }

  /// The same for any field that `parse(text)` can be assigned to.
  template <typename Field, typename Parse>
  Option& add(std::string_view id, std::string_view value_name, Field& field, Parse parse,
              std::string_view help) {
    Option& row = add_row(id, value_name, help);
    row.take = [&field, parse](const std::string& text) { field = parse(text); };
    return row;
  }

  /// A row without `take` and `held`, for the caller to complete.
  Option& add_row(std::string_view id, std::string_view value_name, std::string_view help);

  /// Sets the fields. Throws UsageError, naming the option, for an unknown one, a bad value, or a
  /// second value of one that does not repeat.
  void take(const Arguments& arguments);

  [[nodiscard]] const std::deque<Option>& rows() const { return rows_; }
  /// Null for an unknown id.
  [[nodiscard]] const Option* find(std::string_view id) const;
  [[nodiscard]] bool given(std::string_view id) const;

 private:
  template <typename Field>
  static ValueType type_of(const Field* /*field*/, ValueType of_text) {
    if (std::floating_point<Field>) return ValueType::kReal;
    return std::integral<Field> ? ValueType::kWhole : of_text;
  }
  template <typename Field>
  static ValueType type_of(const std::optional<Field>* /*field*/, ValueType of_text) {
    return type_of(static_cast<const Field*>(nullptr), of_text);
  }

  static void assign(const std::string& text, std::string& field) { field = text; }
  static void assign(const std::string& text, std::vector<std::string>& field);
  static void assign(const std::string& text, double& field) { field = parse_real(text); }
  static void assign(const std::string& text, std::unsigned_integral auto& field) {
    static_assert(sizeof(field) == sizeof(std::uint64_t));
    field = parse_whole_number(text);
  }
  template <typename Field>
  static void assign(const std::string& text, std::optional<Field>& field) {
    assign(text, field.emplace());
  }

  /// An empty string and the largest number hold nothing.
  static std::vector<std::string> texts(const std::string& field);
  static std::vector<std::string> texts(const std::vector<std::string>& field) { return field; }
  static std::vector<std::string> texts(double field);
  static std::vector<std::string> texts(std::unsigned_integral auto field) {
    return texts(field + 1 == 0 ? std::string() : std::to_string(field));
  }
  template <typename Field>
  static std::vector<std::string> texts(const std::optional<Field>& field) {
    return field ? texts(*field) : std::vector<std::string>();
  }

  std::string_view group_ = "Options";
  std::deque<Option> rows_;
};

}  // namespace tallyset
