#include "read/columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "read/advice.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

std::vector<std::size_t> matching_columns(std::span<const std::string> names,
                                          std::string_view name) {
  name = trim(name);
  const std::string folded = fold_case(name);
  std::vector<std::size_t> found;
  for (const bool exact : {true, false}) {
    for (std::size_t column = 0; column < names.size(); ++column) {
      const std::string_view other = trim(names[column]);
      if (exact ? other == name : fold_case(other) == folded) found.push_back(column);
    }
    if (!found.empty()) break;
  }
  return found;
}

std::vector<std::size_t> long_columns(std::span<const std::string> names,
                                      const ReadOptions& options, std::string_view subject) {
  if (options.id.empty() || !options.item) {
    throw UsageError(
        compose("the long layout needs both {@id} (which basket a row belongs to) and {@item}; the "
                "columns of {} are {}",
                subject, list_names(names)));
  }
  std::vector<std::size_t> used;
  for (const std::string& name : options.id) used.push_back(require_column(names, name, subject));
  const std::size_t item = require_column(names, *options.item, subject);
  if (std::ranges::count(used, item) != 0) {
    throw UsageError("the column " + quote(names[item]) + " cannot be both the id and the item");
  }
  used.push_back(item);
  return used;
}

void refuse_repeated_names(std::span<const std::string> names, std::span<const std::size_t> used,
                           std::string_view subject) {
  LabelSet seen;
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (seen.add(names[used[i]]) == i) continue;
    throw DataError(compose(
        "{} has two columns called {}; rename one, or add {@no-header} if the first row is data",
        subject, quote(names[used[i]])));
  }
}

}  // namespace

std::optional<std::size_t> find_column(std::span<const std::string> names, std::string_view name) {
  const std::vector<std::size_t> found = matching_columns(names, name);
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::size_t require_column(std::span<const std::string> names, std::string_view name,
                           std::string_view subject) {
  const std::vector<std::size_t> found = matching_columns(names, name);
  if (found.size() == 1) return found[0];
  throw UsageError(fmt::format("{} has {} column {}; its columns are {}", subject,
                               found.empty() ? "no" : "more than one", quote(name),
                               list_names(names)));
}

std::vector<std::size_t> value_columns(std::span<const std::string> names,
                                       const ReadOptions& options, std::string_view subject) {
  std::vector<bool> ignored(names.size());
  for (const std::string& name : options.ignore)
    ignored[require_column(names, name, subject)] = true;
  std::vector<std::size_t> used;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (!ignored[column] && !names[column].empty()) used.push_back(column);
  }
  return used;
}

ColumnPlan plan_columns(std::span<const std::string> names, Layout layout,
                        const ReadOptions& options, std::string_view subject) {
  ColumnPlan plan{value_columns(names, options, subject)};
  if (layout == Layout::kLong) {
    plan.used = long_columns(names, options, subject);
  } else if (layout != Layout::kBaskets) {
    refuse_repeated_names(names, plan.used, subject);
  }
  for (const std::string& text : options.where) {
    const Condition condition(text, options);
    plan.filters.push_back({require_column(names, condition.column(), subject), condition});
  }
  return plan;
}

}  // namespace tallyset::reading
