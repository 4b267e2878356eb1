#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "read/condition.hpp"
#include "tallyset/read.hpp"

namespace tallyset::reading {

struct Filter {
  std::size_t column;
  Condition condition;
};

/// The part that each column plays.
struct ColumnPlan {
  /// The columns that give items. In the long layout, the ids and then the item column.
  std::vector<std::size_t> used;
  std::vector<Filter> filters;
};

/// The column called `name`, exactly or else in another letter case.
std::optional<std::size_t> find_column(std::span<const std::string> names, std::string_view name);

/// As find_column, but a missing or ambiguous one is a UsageError that lists the columns of
/// `subject`.
std::size_t require_column(std::span<const std::string> names, std::string_view name,
                           std::string_view subject);

/// The columns that have a name and are not ignored.
std::vector<std::size_t> value_columns(std::span<const std::string> names,
                                       const ReadOptions& options, std::string_view subject);

ColumnPlan plan_columns(std::span<const std::string> names, Layout layout,
                        const ReadOptions& options, std::string_view subject);

}  // namespace tallyset::reading
