#include "read/columns.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "read/menu.hpp"
#include "read/read_options.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

std::vector<std::size_t> matching_columns(Names names, std::string_view name) {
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

std::vector<std::size_t> long_columns(Names names, const ReadOptions& options,
                                      std::string_view subject) {
  if (!options.item || (options.id.empty() && !splits_cells(options))) {
    throw UsageError(compose(
        "the long layout needs both {@id} (which basket a row belongs to) and {@item}, unless "
        "{@split} makes each cell a basket; the columns of {} are {}",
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

void refuse_repeated_names(Names names, std::span<const std::size_t> used,
                           std::string_view subject) {
  LabelSet seen;
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (seen.add(names[used[i]]) == i) continue;
    throw DataError(compose(
        "{} has two columns called {}; rename one, or add {@no-header} if the first row is data",
        subject, quote(names[used[i]])));
  }
}

/// Reads the options that name fields, as far as the columns' names decide how.
class RoleReader {
 public:
  RoleReader(Names names, Names lookup_names, const ReadOptions& options)
      : names_(names), lookup_names_(lookup_names), options_(options) {
    if (options.weight) roles.weight = Field{*options.weight};
    if (options.name) roles.name = Field{*options.name};
    if (options.value) read_product(*options.value);
    for (const std::string& text : options.tag) {
      if (is_column(text) || !Condition::has_operator(text)) {
        roles.tags.push_back({{text}});
      } else {
        const FieldTest test = read_test(text);
        roles.tags.push_back({test.field, test.condition});
      }
    }
    for (const std::string& text : options.check_where) roles.checks.push_back(read_test(text));
    for (const std::string& text : options.where) filters.push_back(read_test(text));
  }

  /// The fields whose columns give no items.
  std::vector<Field*> describing_fields() {
    std::vector<Field*> fields;
    if (roles.weight) fields.push_back(&*roles.weight);
    if (roles.name) fields.push_back(&*roles.name);
    for (Field& factor : roles.value_factors) fields.push_back(&factor);
    for (Tag& tag : roles.tags) fields.push_back(&tag.field);
    return fields;
  }

  /// Those and the fields of the checks.
  std::vector<Field*> fields() {
    std::vector<Field*> fields = describing_fields();
    for (FieldTest& check : roles.checks) fields.push_back(&check.field);
    return fields;
  }

  [[nodiscard]] bool only_in_lookup(const Field& field) const {
    return !find_column(names_, field.name) && find_column(lookup_names_, field.name);
  }

  /// So far their fields have only names.
  Roles roles;
  std::vector<FieldTest> filters;

 private:
  [[nodiscard]] bool is_column(std::string_view name) const {
    return find_column(names_, name) || find_column(lookup_names_, name);
  }

  [[nodiscard]] FieldTest read_test(const std::string& text) const {
    const Condition condition(text, options_,
                              [this](std::string_view name) { return is_column(name); });
    return {{condition.column()}, condition};
  }

  void read_product(std::string_view text) {
    for (std::size_t start = 0; start <= text.size();) {
      const std::size_t end =
          is_column(text) ? text.size() : std::min(text.find('*', start), text.size());
      const std::string_view factor = unquoted(text.substr(start, end - start));
      if (const auto number = is_column(factor) ? std::nullopt : parse_number(factor)) {
        roles.value_constant *= *number;
      } else {
        roles.value_factors.push_back({std::string(factor)});
      }
      start = end + 1;
    }
  }

  Names names_;
  Names lookup_names_;
  const ReadOptions& options_;
};

}  // namespace

std::optional<std::size_t> find_column(Names names, std::string_view name) {
  const std::vector<std::size_t> found = matching_columns(names, name);
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::size_t require_column(Names names, std::string_view name, std::string_view subject) {
  const std::vector<std::size_t> found = matching_columns(names, name);
  if (found.size() == 1) return found[0];
  throw UsageError(compose("{} has {} column {}; its columns are {}", subject,
                           found.empty() ? "no" : "more than one", quote(name), list_names(names)));
}

bool needs_header(const ReadOptions& options, Names lookup_names) {
  RoleReader reader({}, lookup_names, options);
  const auto looked_up = [&](const Field* field) { return reader.only_in_lookup(*field); };
  return !options.ignore.empty() || options.weight ||
         !std::ranges::all_of(reader.fields(), looked_up) ||
         !std::ranges::all_of(reader.filters,
                              [&](const FieldTest& test) { return looked_up(&test.field); });
}

std::vector<std::size_t> item_columns(Names names, const ReadOptions& options) {
  std::vector<std::string> others = options.ignore;
  RoleReader reader(names, {}, options);
  for (const Field* field : reader.describing_fields()) others.push_back(field->name);
  std::vector<bool> left_out(names.size());
  for (const std::string& name : others) {
    for (const std::size_t column : matching_columns(names, name)) left_out[column] = true;
  }
  std::vector<std::size_t> used;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (!left_out[column] && !names[column].empty()) used.push_back(column);
  }
  return used;
}

ColumnPlan plan_columns(Names names, Names lookup_names, Layout layout, const ReadOptions& options,
                        std::string_view subject) {
  for (const std::string& name : options.ignore) {
    if (!find_column(names, name)) require_column(names, name, subject);
  }
  ColumnPlan plan{layout == Layout::kLong ? long_columns(names, options, subject)
                                          : item_columns(names, options)};
  if (layout == Layout::kTable) refuse_repeated_names(names, plan.used, subject);

  RoleReader reader(names, lookup_names, options);
  const auto source_column = [&](const Field& field) {
    if (!lookup_names.empty() && !find_column(names, field.name)) {
      throw UsageError(compose("neither {} nor the lookup has a column {}; theirs are {}, and {}",
                               subject, quote(field.name), list_names(names),
                               list_names(lookup_names)));
    }
    return require_column(names, field.name, subject);
  };
  const auto locate = [&](Field& field) {
    if (reader.only_in_lookup(field)) {
      const std::size_t column = require_column(lookup_names, field.name, "the lookup");
      field = {lookup_names[column], column, true};
      return;
    }
    const std::size_t column = source_column(field);
    const auto place = std::ranges::find(plan.extra, column) - plan.extra.begin();
    if (place == std::ssize(plan.extra)) plan.extra.push_back(column);
    field = {std::string(trim(names[column])), static_cast<std::size_t>(place)};
  };
  for (Field* field : reader.fields()) locate(*field);
  for (FieldTest& filter : reader.filters) {
    if (reader.only_in_lookup(filter.field)) {
      locate(filter.field);
      reader.roles.lookup_filters.push_back(filter);
    } else {
      plan.filters.push_back({source_column(filter.field), filter.condition});
    }
  }
  plan.roles = std::move(reader.roles);
  if (plan.roles.weight && plan.roles.weight->in_lookup)
    throw UsageError(compose("{@weight} counts baskets, so it cannot come from the lookup"));
  return plan;
}

}  // namespace tallyset::reading
