#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "baskets/tally.hpp"
#include "read/advice.hpp"
#include "read/cell_meaning.hpp"
#include "read/columns.hpp"
#include "read/layouts.hpp"
#include "read/merge_labels.hpp"
#include "read/read_options.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace reading {
namespace {

constexpr std::string_view kSubject = "the table";

using RowList = Buffer<std::uint32_t>;

/// The rows whose cell passes `test`, which is asked once for each value that a row holds.
template <typename Test>
RowList rows_passing(const CodedColumn& column, const Test& test) {
  const Buffer<Count> counts = count_values(column);
  std::vector<char> passes(counts.size());
  for (std::size_t code = 0; code < counts.size(); ++code) {
    passes[code] = counts[code] != 0 && test(trim(column.values[code]));
  }
  const bool blank_passes = test("");
  RowList rows;
  for (std::uint32_t row = 0; row < column.codes.size(); ++row) {
    const Code code = column.codes[row];
    if (code == kNoValue ? blank_passes : passes[code] != 0) rows.push_back(row);
  }
  return rows;
}

CodedColumn take_rows(CodedColumn column, const RowList& rows) {
  CodedColumn taken{std::move(column.values)};
  if (!column.offsets.empty()) taken.offsets.push_back(0);
  for (const std::uint32_t row : rows) {
    if (column.offsets.empty()) {
      taken.codes.push_back(column.codes[row]);
      continue;
    }
    taken.codes.insert(taken.codes.end(), column.codes.data() + column.offsets[row],
                       column.codes.data() + column.offsets[row + 1]);
    taken.offsets.push_back(taken.codes.size());
  }
  return taken;
}

/// Turns the rows of each code into the codes of each row.
ItemLists transpose(std::span<const RowList> rows_of, std::size_t row_count, Context& context) {
  ItemLists baskets;
  // The sizes are kept two places on, so that filling moves each start to its own place.
  baskets.offsets.resize(row_count + 2, 0);
  for (const RowList& rows : rows_of) {
    for (const std::uint32_t row : rows) ++baskets.offsets[row + std::size_t{2}];
  }
  std::partial_sum(baskets.offsets.begin(), baskets.offsets.end(), baskets.offsets.begin());
  context.require_memory(baskets.offsets.back() * sizeof(Item), "the baskets");
  baskets.items.resize(baskets.offsets.back());
  baskets.offsets.pop_back();
  for (Code code = 0; code < rows_of.size(); ++code) {
    context.checkpoint();
    for (const std::uint32_t row : rows_of[code])
      baskets.items[baskets.offsets[row + std::size_t{1}]++] = code;
  }
  return baskets;
}

class TableReader {
 public:
  TableReader(const InputTable& table, const ReadOptions& options, Context& context)
      : table_(table), options_(options), context_(context), row_count_(table.row_count()) {
    for (std::size_t column = 0; column < table.names().size(); ++column) {
      names_.emplace_back(table.names()[column]);
    }
  }

  ReadResult run() {
    check_basket_count(row_count_);
    const std::optional<std::size_t> list = list_column();
    const std::optional<Layout> chosen = list ? Layout::kBaskets : chosen_layout(options_);
    const Layout layout = result_.report.layout = chosen ? *chosen : infer_layout();
    const ColumnPlan plan = plan_columns(names_, layout, options_, kSubject);
    if (!list && layout != Layout::kLong && std::ranges::count(names_, "") != 0) {
      result_.report.warnings.emplace_back("columns without a name were left out");
    }
    for (const Filter& filter : plan.filters) apply(filter);
    note_filtered(table_.row_count() - row_count_, options_, result_.report);
    finish_reading(list ? read_lists(*list) : read(layout, plan.used), options_, result_, context_);
    if (options_.keep_ids) number_rows(layout);
    return std::move(result_);
  }

 private:
  /// The column that holds a whole basket in each row, if there is one.
  [[nodiscard]] std::optional<std::size_t> list_column() const {
    if (!options_.id.empty() || options_.layout.value_or(Layout::kBaskets) != Layout::kBaskets) {
      return std::nullopt;
    }
    if (options_.item) {
      const std::size_t column = require_column(names_, *options_.item, kSubject);
      return table_.is_list(column) ? std::optional(column) : std::nullopt;
    }
    std::vector<std::size_t> lists = value_columns(names_, options_, kSubject);
    if (names_.size() == 1) lists = {0};
    std::erase_if(lists, [&](std::size_t column) { return !table_.is_list(column); });
    if (lists.size() > 1) {
      throw UsageError("the table has several list columns; name the baskets, as with " +
                       option("item", names_[lists[0]]));
    }
    return lists.empty() ? std::nullopt : std::optional(lists[0]);
  }

  /// One-hot if every column is Boolean, and otherwise in doubt.
  Layout infer_layout() {
    constexpr std::size_t kEnoughEvidence = 2;
    Doubt doubt{std::string(kSubject), names_};
    for (const std::size_t column : value_columns(names_, options_, kSubject)) {
      context_.checkpoint();
      std::optional<RowList> rows = table_.true_rows(column);
      bool boolean = true;
      if (!rows) {
        rows = rows_passing(plain_column(column), [&](std::string_view cell) {
          boolean &= parse_boolean(cell).has_value();
          return parse_boolean(cell) == true;
        });
      }
      inferred_rows_.push_back(std::move(*rows));
      if (!boolean) doubt.not_boolean.push_back(names_[column]);
      if (doubt.not_boolean.size() == kEnoughEvidence) break;
    }
    if (!doubt.not_boolean.empty()) ask_for_layout(doubt, options_);
    return Layout::kOneHot;
  }

  [[nodiscard]] CodedColumn any_column(std::size_t position) const {
    context_.checkpoint();
    CodedColumn column = table_.column(position);
    const bool list = !column.offsets.empty();
    const auto known = [&](Code code) { return code < column.values.size() || code == kNoValue; };
    if ((list ? column.offsets.size() - 1 : column.codes.size()) != table_.row_count() ||
        (list && (column.offsets[0] != 0 || column.offsets.back() != column.codes.size() ||
                  !std::ranges::is_sorted(column.offsets))) ||
        !std::ranges::all_of(column.codes, known)) {
      throw DataError("the column " + quote(names_[position]) +
                      " has the wrong length or a code without a value");
    }
    return kept_ ? take_rows(std::move(column), *kept_) : std::move(column);
  }

  [[nodiscard]] CodedColumn plain_column(std::size_t position) const {
    CodedColumn column = any_column(position);
    if (!column.offsets.empty()) {
      throw UsageError(compose("the column {} holds lists; use it with {}, or leave it out with {}",
                               quote(names_[position]), option("item", names_[position]),
                               option("ignore", names_[position])));
    }
    return column;
  }

  void apply(const Filter& filter) {
    RowList rows = rows_passing(plain_column(filter.column), [&](std::string_view cell) {
      return filter.condition.accepts(cell);
    });
    for (std::uint32_t& row : rows) row = kept_ ? (*kept_)[row] : row;
    row_count_ = rows.size();
    kept_ = std::move(rows);
  }

  CodedBaskets read(Layout layout, std::span<const std::size_t> used) {
    if (layout == Layout::kOneHot) return read_flags(used);
    require_columns(used.size(), context_);
    if (layout == Layout::kBaskets) return read_cells(used);
    if (layout == Layout::kTable) {
      std::vector<TableColumn> columns;
      for (const std::size_t column : used)
        columns.push_back({names_[column], plain_column(column)});
      return cross_columns(std::move(columns), row_count_, options_, result_.report, context_);
    }
    std::vector<IdColumn> ids;
    for (const std::size_t id : used.first(used.size() - 1))
      ids.push_back({names_[id], plain_column(id)});
    return group_rows(std::move(ids), {names_[used.back()], any_column(used.back())}, options_,
                      result_, context_);
  }

  [[nodiscard]] CodedBaskets read_lists(std::size_t position) const {
    CodedColumn column = any_column(position);
    CodedBaskets coded{std::move(column.values)};
    if (!column.offsets.empty())
      coded.baskets = {std::move(column.offsets), std::move(column.codes)};
    return coded;
  }

  CodedBaskets read_flags(std::span<const std::size_t> used) {
    std::vector<RowList> rows_of = kept_ ? std::vector<RowList>() : std::move(inferred_rows_);
    for (const std::size_t column : used.subspan(rows_of.size())) {
      context_.checkpoint();
      std::optional<RowList> rows = kept_ ? std::nullopt : table_.true_rows(column);
      const auto is_true = [&](std::string_view cell) {
        return read_flag(cell, names_[column], options_);
      };
      rows_of.push_back(rows ? std::move(*rows) : rows_passing(plain_column(column), is_true));
    }
    CodedBaskets coded{{}, transpose(rows_of, row_count_, context_)};
    for (const std::size_t column : used)
      coded.labels.push_back(names_[column], table_.names().type(column));
    return coded;
  }

  [[nodiscard]] CodedBaskets read_cells(std::span<const std::size_t> used) const {
    std::vector<Labels> lists;
    std::vector<Buffer<Code>> codes;
    for (const std::size_t position : used) {
      CodedColumn column = plain_column(position);
      lists.push_back(std::move(column.values));
      codes.push_back(std::move(column.codes));
    }
    MergedLabels merged = merge_labels(std::move(lists), context_);
    return {std::move(merged.labels), join_cells(codes, merged.codes, row_count_, context_)};
  }

  void number_rows(Layout layout) {
    if (layout != Layout::kLong) {
      result_.rows.resize(row_count_);
      std::iota(result_.rows.begin(), result_.rows.end(), 0);
    }
    for (std::uint64_t& row : result_.rows) row = kept_ ? (*kept_)[row] : row;
  }

  const InputTable& table_;
  const ReadOptions& options_;
  Context& context_;
  std::vector<std::string> names_;
  /// The rows that meet the conditions so far, if there are any conditions, and their number.
  std::optional<RowList> kept_;
  std::size_t row_count_;
  /// What inference saw of each one-hot column, so that it is read only once.
  std::vector<RowList> inferred_rows_;
  ReadResult result_;
};

}  // namespace
}  // namespace reading

ReadResult read_table(const InputTable& table, const ReadOptions& options, Context& context) {
  ReadOptions checked = options;
  // A list column may be named as the item in the baskets layout too.
  if (options.layout == Layout::kBaskets && options.id.empty()) checked.item.reset();
  reading::check_options(checked);
  context.begin_phase("reading");
  return reading::TableReader(table, options, context).run();
}

}  // namespace tallyset
