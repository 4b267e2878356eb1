#include "read/lookup.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "read/files.hpp"
#include "read/menu.hpp"
#include "read/row_parser.hpp"

namespace tallyset::reading {
namespace {

Lookup read_lookup_file(const std::string& path, const ReadOptions& given, Context& context) {
  const ReadOptions options{
      .layout = Layout::kTable, .encoding = given.encoding, .multiline = given.multiline};
  TextFile file(open_data(path, context), options, context);
  FilePlan plan = plan_file(file, {});
  if (plan.names.empty()) throw DataError("the lookup " + file.name() + " has no header");
  // The key may well be the unnamed first column that pandas writes for its index.
  if (plan.names[0].empty() && !given.item) plan.columns.used.insert(plan.columns.used.begin(), 0);
  plan.marks_lines = true;
  ParsedColumns parsed = parse_columns(file, plan);
  Lookup lookup{file.name(), {}, std::move(parsed.columns)};
  for (const std::size_t column : plan.columns.used) lookup.names.push_back(plan.names[column]);
  lookup.places.add_file(file.name(), 0, std::move(parsed.lines));
  return lookup;
}

Lookup read_lookup_table(const InputTable& table) {
  Lookup lookup{"the lookup"};
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    if (table.is_list(column)) continue;
    lookup.names.emplace_back(trim(table.names()[column]));
    lookup.columns.push_back(checked_column(table, column));
  }
  if (lookup.names.empty()) throw DataError("the lookup has no columns");
  return lookup;
}

/// Gives the number of items that it dropped.
std::size_t apply_filter(Rows& rows, const FieldTest& filter) {
  FieldReader<bool> passes(rows, filter.field,
                           [&](std::string_view cell) { return filter.condition.accepts(cell); });
  CodedColumn& items = rows.items.cells;
  RowList kept;
  ItemLists lists;
  Buffer<double> values;
  for (std::uint32_t row = 0; row < rows.count; ++row) {
    const Run entries = rows.entries(row);
    for (std::size_t at = entries.first; at < entries.end; ++at) {
      if (!passes(row, items.codes[at])) continue;
      lists.items.push_back(items.codes[at]);
      if (!rows.values.empty()) values.push_back(rows.values[at]);
    }
    const bool was_empty = entries.first == entries.end;
    if (was_empty ? !passes(row, kNoValue) : lists.items.size() == lists.offsets.back()) continue;
    kept.push_back(row);
    lists.offsets.push_back(lists.items.size());
  }
  const std::size_t dropped = items.codes.size() - lists.items.size();
  items.codes = std::move(lists.items);
  if (!items.offsets.empty()) items.offsets = std::move(lists.offsets);
  rows.values = std::move(values);
  keep_rows(rows, std::move(kept));
  return dropped;
}

}  // namespace

Lookup read_lookup(const ReadOptions& options, Context& context) {
  if (options.lookup_table) return read_lookup_table(*options.lookup_table);
  return options.lookup ? read_lookup_file(*options.lookup, options, context) : Lookup();
}

void match_lookup(Rows& rows, const ReadOptions& options, ReadReport& report) {
  const Lookup& lookup = *rows.lookup;
  const CodedColumn& keys =
      lookup.columns[options.item ? require_column(lookup.names, *options.item, lookup.subject)
                                  : find_column(lookup.names, rows.items.name).value_or(0)];
  const auto spelling = [&](std::string_view key) {
    return options.ignore_case ? fold_case(trim(key)) : std::string(trim(key));
  };
  LabelSet known;
  std::vector<Code> row_of;
  for (Code row = 0; row < keys.codes.size(); ++row) {
    if (keys.codes[row] == kNoValue) continue;
    const std::string_view key = keys.values[keys.codes[row]];
    if (const Code code = known.add(spelling(key)); code != row_of.size()) {
      throw DataError(
          compose("{}: the key {} appears twice, first in {}; keep one row for each item",
                  lookup.places.describe(row, lookup.subject), quote(key),
                  lookup.places.describe(row_of[code], lookup.subject)));
    }
    row_of.push_back(row);
  }

  const Labels& items = rows.items.cells.values;
  const Buffer<Count> counts = count_values(rows.items.cells);
  std::vector<std::string> missing;
  rows.lookup_rows.resize(items.size());
  for (std::size_t item = 0; item < items.size(); ++item) {
    const std::optional<Code> code = known.find(spelling(items[item]));
    rows.lookup_rows[item] = code ? row_of[*code] : kNoValue;
    if (!code && counts[item] != 0) missing.push_back(quote(items[item]));
  }
  if (missing.empty()) return;
  std::ranges::sort(missing);
  report.warnings.push_back(compose("{} lacks {}: {}", lookup.subject,
                                    count_of(missing.size(), "item"), list_words(missing, 3)));
}

void filter_by_lookup(Rows& rows, std::span<const FieldTest> filters, ReadReport& report) {
  for (const FieldTest& filter : filters) {
    const char* const unit = rows.items.cells.offsets.empty() ? "row" : "listed item";
    const std::size_t dropped = apply_filter(rows, filter);
    report.notes.push_back(count_of(dropped, unit) + " left out by " +
                           quote(filter.condition.text()));
    if (rows.count == 0 && dropped != 0)
      report.warnings.push_back(filter.condition.no_match(held_values(rows.column(filter.field))));
  }
}

}  // namespace tallyset::reading
