#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "read/read_options.hpp"
#include "tallyset/error.hpp"
#include "tallyset/options.hpp"
#include "tallyset/threshold.hpp"

namespace tallyset {
namespace {

using Texts = std::vector<std::string>;

constexpr std::string_view kEdgesPrefix = "bins of ";

/// Adds an optional field that has a name for each of its values.
template <typename Value, typename Parse, typename Name>
Option& add_named(OptionTable& table, std::string_view id, std::string_view value_name,
                  std::optional<Value>& field, Parse parse, Name name, std::string_view help) {
  Option& row = table.add(id, value_name, field, parse, help);
  row.held = [&field, name] { return field ? Texts{std::string(name(*field))} : Texts(); };
  return row;
}

void add_column_options(OptionTable& table, ReadOptions& options) {
  add_named(table, "layout", "NAME", options.layout, parse_layout, layout_name,
            "baskets (one a line), long (a row for each basket and item), onehot (a 0/1 column for "
            "each item) or table (column=value). Default: inferred where only one fits.")
      .one_of("baskets long onehot table")
      .store();
  table.add("id", "COLUMN", options.id, "The column that says which basket a row belongs to.")
      .store();
  table.add("item", "COLUMN", options.item, "The column of items, with {@id}.").store();
  add_named(
      table, "split", "CHAR", options.split,
      [](const std::string& name) { return name == "none" ? kNoSplit : parse_separator(name); },
      reading::separator_word,
      "The {@item} cell, or without one each line, is a list with this between its items; none "
      "if it only looks like one.")
      .store();
  table.add("ignore", "COLUMN", options.ignore, "Take no items from it.").store();
  table
      .add("where", "TEST", options.where,
           "Keep the rows that pass, such as 'Quantity>0'; also = != < <= >=, and 'Country in "
           "France,Spain'.")
      .store();
  table.add("bins", "N", options.bins,
            "Quantile ranges for a table's many-valued numbers; 0 for none. Default: 4.");
  table.flag("ignore-case", options.ignore_case, "Merge labels that differ only in case.").store();
  table.flag("decimal-comma", options.decimal_comma, "Read 2,5 as a number.").store();
}

void add_describing_options(OptionTable& table, ReadOptions& options) {
  table.add("weight", "COLUMN", options.weight, "The basket counts this many times.").store();
  table.add("value", "EXPR", options.value,
            "What an item is worth: a column, or a product such as 'Quantity*UnitPrice'.");
  table
      .add("tag", "COLUMN", options.tag,
           "Add the item COLUMN=value for each row; a condition adds CONDITION=yes or "
           "CONDITION=no.")
      .store();
  table.add("name", "COLUMN", options.name, "Show each item under its most frequent name there.")
      .store();
  table
      .add("lookup", "FILE", options.lookup,
           "A table with a row for each item, whose columns {@name}, {@tag}, {@where} and {@value} "
           "may use.")
      .as(ValueType::kPath)
      .store();
  table.add("max-basket", "N", options.max_basket, "Leave out the baskets of more than N items.")
      .store();
}

void add_file_options(OptionTable& table, ReadOptions& options) {
  for (Option* const row : {
           &table.flag("keep-empty", options.keep_empty, "Count a blank line as an empty basket."),
           &add_named(table, "separator", "CHAR", options.separator, parse_separator,
                      reading::separator_word,
                      "A character, or comma, semicolon, tab, pipe or space. Default: inferred."),
           &table.add("encoding", "NAME", options.encoding,
                      "Such as windows-1252 or utf-16. Default: UTF-8."),
           &table.add("skip-lines", "N", options.skip_lines, "Pass over the first N lines."),
           &table.flag("no-header", options.no_header,
                       "The first row is data; the columns are called 1, 2, 3..."),
           &table.flag("skip-bad-rows", options.skip_bad_rows,
                       "Leave out rows that have more or fewer fields than the header."),
           &table.flag("multiline", options.multiline,
                       "Accept a quoted field whose lines look like rows of their own."),
       }) {
    row->store().for_files();
  }
}

/// A copy of some options with their table.
struct BoundOptions {
  explicit BoundOptions(ReadOptions given) : options(std::move(given)) {
    add_read_options(table, options);
  }
  BoundOptions(const BoundOptions&) = delete;
  BoundOptions& operator=(const BoundOptions&) = delete;
  ~BoundOptions() = default;

  ReadOptions options;
  OptionTable table;
};

bool names_columns(const Option& row) {
  return row.value_name == "COLUMN" || row.value_name == "TEST" || row.id == "split";
}

/// Whether the option only says how rows are written down, and picks none of them.
bool is_spelling(const Option& row) { return row.files_only || row.id == "decimal-comma"; }

bool is_reused(const Option& row, Reuse reuse) {
  if (reuse == Reuse::kNewBaskets &&
      (row.id == "weight" || row.id == "name" || row.id == "max-basket"))
    return false;
  // Without a header, the stored columns are numbers that only mean something in that way.
  return reuse == Reuse::kSameData || !is_spelling(row) || row.id == "no-header";
}

std::vector<double> parse_edges(std::string_view text) {
  std::vector<double> edges;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    const std::optional<double> edge = parse_number(word);
    if (!edge) throw DataError("the stored bin edge " + quote(word) + " is not a number");
    edges.push_back(*edge);
    text.remove_prefix(std::min(text.size(), word.size() + 1));
  }
  return edges;
}

}  // namespace

void add_read_options(OptionTable& table, ReadOptions& options) {
  table.group("Reading data");
  add_column_options(table, options);
  add_describing_options(table, options);
  add_file_options(table, options);
}

void add_check_options(OptionTable& table, ReadOptions& options) {
  table.add("check-where", "TEST", options.check_where,
            "Keep back the baskets in which a row passes, such as 'Date>=2024-09-01', and check on "
            "them.");
  table
      .add("check-share", "SHARE", options.check_share, parse_share,
           "Keep back a random share of the baskets, such as 20%, and check on them.")
      .as(ValueType::kShare);
}

ReadOptions with_settings(ReadOptions options, const ReadSettings& settings, Reuse reuse) {
  std::optional<Layout> stored_layout;
  std::vector<ColumnBins> stored_edges;
  for (const auto& [name, value] : settings) {
    if (name == "layout") stored_layout = parse_layout(value);
    if (name.starts_with(kEdgesPrefix))
      stored_edges.push_back({name.substr(kEdgesPrefix.size()), parse_edges(value)});
  }
  // The stored columns mean nothing to a file that the user says has another shape.
  const std::optional<Layout> layout = reading::chosen_layout(options);
  const bool same_shape = !layout || !stored_layout || layout == stored_layout;
  // Other rows have other quantiles, so the same number of bins would give them other items.
  const bool own_bins = (options.bins && reuse == Reuse::kSameData) || !options.bin_edges.empty();
  if (same_shape && stored_layout == Layout::kTable && !own_bins) {
    options.bins = 0;
    options.bin_edges = std::move(stored_edges);
  }
  if (reuse != Reuse::kSameData) {
    options.check_where.clear();
    options.check_share.reset();
    options.value.reset();
  }
  if (reuse == Reuse::kNewBaskets) options.weight = options.name = std::nullopt;
  if (reuse == Reuse::kNewBaskets) options.max_basket.reset();
  BoundOptions bound(std::move(options));
  for (const Option& row : bound.table.rows()) {
    const bool of_shape = names_columns(row) || row.id == "layout" || row.id == "no-header";
    if (!row.stored || !row.held().empty() || !is_reused(row, reuse) || (of_shape && !same_shape))
      continue;
    for (const auto& [name, value] : settings) {
      if (name == row.id) row.take(value);
    }
  }
  // Whether cells are lists was settled when the source was read.
  if (same_shape && stored_layout == Layout::kLong && !bound.options.split)
    bound.options.split = kNoSplit;
  return std::move(bound.options);
}

void require_settings(const ReadOptions& options, const ReadSettings& settings) {
  if (options.value) {
    throw UsageError(
        compose("an index holds no values; {@value} needs the data, which {@data} names"));
  }
  if (options.check_share || !options.check_where.empty()) {
    throw UsageError(
        compose("an index holds no baskets to keep back; use the data, or give other baskets with "
                "{@check}"));
  }
  BoundOptions bound(options);
  if (!reading::splits_cells(options)) bound.options.split.reset();
  for (const Option& row : bound.table.rows()) {
    if (!row.stored || is_spelling(row) || row.id == "layout") continue;
    // Column names match in any letter case, and the values of a condition do not.
    const auto key = [&](const std::string& text) {
      return row.value_name == "COLUMN" ? fold_case(text) : text;
    };
    const bool flag = row.type == ValueType::kFlag;
    for (const std::string& value : row.held()) {
      const auto same = [&](const auto& stored) {
        return stored.first == row.id && (flag || key(stored.second) == key(value));
      };
      if (std::ranges::any_of(settings, same)) continue;
      throw UsageError(
          compose("the index was not built with {}, and cannot apply it; use the data, or build "
                  "another index",
                  flag ? option(row.id) : option(row.id, value)));
    }
  }
}

namespace reading {

ReadSettings settings_of(const ReadOptions& options, const ReadReport& report) {
  BoundOptions bound(options);
  // Baskets and a one-hot table may stand in for each other, unless the layout had to be named.
  const bool layout_matters = report.layout == Layout::kLong || report.layout == Layout::kTable ||
                              !options.ignore.empty() || options.layout;
  if (!splits_cells(options)) bound.options.split.reset();
  bound.options.layout = layout_matters ? std::optional(report.layout) : std::nullopt;
  if (report.layout != Layout::kLong) bound.options.item.reset();
  ReadSettings settings;
  for (const Option& row : bound.table.rows()) {
    if (!row.stored || (row.files_only && report.format.empty())) continue;
    for (const std::string& value : row.held())
      settings.emplace_back(row.id, row.type == ValueType::kFlag ? "true" : value);
  }
  for (const ColumnBins& bins : report.bins) {
    std::string edges;
    for (const double edge : bins.edges) {
      edges.append(edges.empty() ? "" : " ").append(format_number(edge));
    }
    settings.emplace_back(std::string(kEdgesPrefix) + bins.column, edges);
  }
  return settings;
}

}  // namespace reading
}  // namespace tallyset
