#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "read/condition.hpp"
#include "tallyset/read.hpp"

namespace tallyset::reading {

using Names = std::span<const std::string>;

struct Filter {
  std::size_t column;
  Condition condition;
};

/// A column that describes rows or their items, and gives no items of its own.
struct Field {
  std::string name;
  /// Among the lookup's columns, or else in ColumnPlan::extra.
  std::size_t position = 0;
  bool in_lookup = false;

  friend bool operator==(const Field&, const Field&) = default;
};

struct FieldTest {
  Field field;
  Condition condition;
};

/// Gives `column=value`, or with a condition `condition=yes` or `condition=no`.
struct Tag {
  Field field;
  std::optional<Condition> condition;
};

/// The fields that the options name.
struct Roles {
  std::optional<Field> weight;
  std::optional<Field> name;
  /// A value is the product of these and `value_constant`.
  std::vector<Field> value_factors;
  double value_constant = 1;
  std::vector<Tag> tags;
  std::vector<FieldTest> checks;
  /// The conditions that only the lookup can decide.
  std::vector<FieldTest> lookup_filters;
};

/// The part that each column plays.
struct ColumnPlan {
  /// The columns that give items. In the long layout, the ids and then the item column.
  std::vector<std::size_t> used;
  std::vector<Filter> filters;
  /// The columns that `roles` refer to.
  std::vector<std::size_t> extra;
  Roles roles;
};

/// The column called `name`, exactly or else in another letter case.
std::optional<std::size_t> find_column(Names names, std::string_view name);

/// As find_column, but a missing or ambiguous one is a UsageError that lists the columns of
/// `subject`.
std::size_t require_column(Names names, std::string_view name, std::string_view subject);

/// Whether the options name a column that the lookup, whose columns these are, does not have.
bool needs_header(const ReadOptions& options, Names lookup_names);

/// The columns that have a name, and are neither ignored nor a weight, a value, a tag or a name.
std::vector<std::size_t> item_columns(Names names, const ReadOptions& options);

/// A column of the source hides one of the same name in the lookup.
ColumnPlan plan_columns(Names names, Names lookup_names, Layout layout, const ReadOptions& options,
                        std::string_view subject);

}  // namespace tallyset::reading
