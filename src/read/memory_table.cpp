#include <algorithm>
#include <deque>
#include <numeric>
#include <utility>

#include "base/text.hpp"
#include "baskets/tally.hpp"
#include "read/cell_meaning.hpp"
#include "read/layouts.hpp"
#include "read/lookup.hpp"
#include "read/merge_labels.hpp"
#include "read/read_options.hpp"
#include "read/readings.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace reading {
namespace {

constexpr std::string_view kSubject = "the table";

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

/// Turns the rows of each column into the codes of each row.
CodedColumn transpose(std::span<const RowList> rows_of, std::span<const Code> code_of,
                      std::size_t row_count, Context& context) {
  CodedColumn lists;
  // The sizes are kept two places on, so that filling moves each start to its own place.
  lists.offsets.resize(row_count + 2, 0);
  for (const RowList& rows : rows_of) {
    for (const std::uint32_t row : rows) ++lists.offsets[row + std::size_t{2}];
  }
  std::partial_sum(lists.offsets.begin(), lists.offsets.end(), lists.offsets.begin());
  context.require_memory(lists.offsets.back() * sizeof(Item), "the baskets");
  lists.codes.resize(lists.offsets.back());
  lists.offsets.pop_back();
  for (std::size_t column = 0; column < rows_of.size(); ++column) {
    context.checkpoint();
    for (const std::uint32_t row : rows_of[column])
      lists.codes[lists.offsets[row + std::size_t{1}]++] = code_of[column];
  }
  return lists;
}

class TableReader {
 public:
  TableReader(const InputTable& table, const ReadOptions& options, const Lookup& lookup,
              Context& context)
      : table_(table), options_(options), context_(context) {
    rows_.count = table.row_count();
    rows_.lookup = &lookup;
    for (std::size_t column = 0; column < table.names().size(); ++column) {
      names_.emplace_back(table.names()[column]);
    }
  }

  ReadResult run() {
    check_basket_count(rows_.count);
    ReadReport& report = result_.report;
    const std::optional<std::size_t> list = list_column();
    const std::optional<Layout> chosen = list ? Layout::kBaskets : chosen_layout(options_);
    const Layout layout = report.layout = chosen ? *chosen : infer_layout();
    const ColumnPlan plan = plan_columns(names_, rows_.lookup->names, layout, options_, kSubject);
    if (!list && layout != Layout::kLong && std::ranges::count(names_, "") != 0) {
      report.warnings.emplace_back("columns without a name were left out");
    }
    for (const Filter& filter : plan.filters) apply(filter);
    note_filtered(table_.row_count() - rows_.count, plan.filters, report);
    if (list) {
      rows_.items = {names_[*list], any_column(*list)};
    } else {
      read(layout, plan.used);
    }
    for (const std::size_t column : plan.extra) rows_.extra.push_back(plain_column(column));
    assemble(std::move(rows_), plan.roles, options_, result_, context_);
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
      return table_.is_list(column) && !splits_cells(options_) ? std::optional(column)
                                                               : std::nullopt;
    }
    std::vector<std::size_t> lists = item_columns(names_, options_);
    if (names_.size() == 1) lists = {0};
    if (!splits_cells(options_))
      std::erase_if(lists, [&](std::size_t column) { return !table_.is_list(column); });
    if (lists.size() > 1) {
      throw UsageError(
          "the table has several columns that may hold lists; name the baskets, as with " +
          option("item", names_[lists[0]]));
    }
    return lists.empty() ? std::nullopt : std::optional(lists[0]);
  }

  /// One-hot if every column is Boolean, and otherwise in doubt.
  Layout infer_layout() {
    for (const std::size_t column : item_columns(names_, options_)) {
      context_.checkpoint();
      std::optional<RowList> rows = table_.true_rows(column);
      bool boolean = true;
      if (!rows) {
        rows = rows_passing(plain_column(column), [&](std::string_view cell) {
          boolean &= parse_boolean(cell).has_value();
          return parse_boolean(cell) == true;
        });
      }
      if (!boolean) ask_for_layout();
      inferred_rows_.push_back(std::move(*rows));
    }
    return Layout::kOneHot;
  }

  [[noreturn]] void ask_for_layout() const {
    constexpr std::size_t kSampledCells = 100'000;
    const std::size_t size = std::clamp<std::size_t>(kSampledCells / names_.size(), 16, 1000);
    std::vector<SampleRow> sample(std::min(rows_.count, size) + 1);
    std::deque<std::string> texts;
    for (std::size_t position = 0; position < names_.size(); ++position) {
      sample[0].add(names_[position]);
      const CodedColumn column = any_column(position);
      for (std::size_t row = 1; row < sample.size(); ++row) {
        const Code code = column.offsets.empty() ? column.codes[row - 1] : kNoValue;
        sample[row].add(texts.emplace_back(code == kNoValue ? "" : column.values[code]));
      }
    }
    doubt_layout({std::string(kSubject), sample}, options_);
  }

  [[nodiscard]] CodedColumn any_column(std::size_t position) const {
    context_.checkpoint();
    CodedColumn column = checked_column(table_, position);
    return rows_.origin ? take_rows(std::move(column), *rows_.origin) : std::move(column);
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
    const CodedColumn column = plain_column(filter.column);
    RowList kept =
        rows_passing(column, [&](std::string_view cell) { return filter.condition.accepts(cell); });
    if (kept.empty() && rows_.count != 0)
      result_.report.warnings.push_back(filter.condition.no_match(held_values(column)));
    keep_rows(rows_, std::move(kept));
  }

  void read(Layout layout, std::span<const std::size_t> used) {
    if (layout == Layout::kOneHot) return read_flags(used);
    require_columns(used.size(), context_);
    if (layout == Layout::kBaskets) return read_cells(used);
    if (layout == Layout::kTable) {
      for (const std::size_t column : used)
        rows_.table.push_back({names_[column], plain_column(column)});
      return;
    }
    for (const std::size_t id : used.first(used.size() - 1))
      rows_.ids.push_back({names_[id], plain_column(id)});
    rows_.items = {names_[used.back()], any_column(used.back())};
    if (!rows_.ids.empty())
      check_for_lists(std::string(kSubject), rows_.items.name, rows_.items.cells,
                      std::ranges::any_of(rows_.ids, is_unique, &IdColumn::cells), options_);
  }

  void read_flags(std::span<const std::size_t> used) {
    const bool all_rows = !rows_.origin;
    std::vector<RowList> rows_of = all_rows ? std::move(inferred_rows_) : std::vector<RowList>();
    for (const std::size_t column : used.subspan(rows_of.size())) {
      context_.checkpoint();
      std::optional<RowList> rows = all_rows ? table_.true_rows(column) : std::nullopt;
      if (!rows) {
        const CodedColumn cells = plain_column(column);
        check_for_row_ids(std::string(kSubject), names_[column], column == 0, held_values(cells),
                          rows_.count);
        rows = rows_passing(cells, [&](std::string_view cell) {
          return read_flag(cell, names_[column], options_);
        });
      }
      rows_of.push_back(std::move(*rows));
    }
    LabelSet labels;
    std::vector<Code> code_of;
    for (const std::size_t column : used)
      code_of.push_back(labels.add(names_[column], table_.names().type(column)));
    rows_.items.cells = transpose(rows_of, code_of, rows_.count, context_);
    rows_.items.cells.values = labels.release();
    drop_blank_rows(used);
  }

  /// A row of blanks is no basket where zeros mark absence. The first column nearly always shows
  /// that there is no such row.
  void drop_blank_rows(std::span<const std::size_t> used) {
    RowList blank;
    for (std::uint32_t row = 0; row < rows_.count; ++row) {
      if (rows_.entries(row).first == rows_.entries(row).end) blank.push_back(row);
    }
    std::size_t blanks = 0;
    for (std::size_t position = 0; position < names_.size() && !blank.empty(); ++position) {
      const CodedColumn column = any_column(position);
      if (!column.offsets.empty()) continue;
      std::erase_if(blank, [&](std::uint32_t row) { return column.codes[row] != kNoValue; });
      if (std::ranges::binary_search(used, position))
        blanks += static_cast<std::size_t>(std::ranges::count(column.codes, kNoValue));
    }
    if (blank.empty()) return;
    const std::size_t absent =
        (rows_.count - blank.size()) * used.size() - rows_.items.cells.codes.size();
    if (blanks_mark_absence(blanks - blank.size() * used.size(), absent)) return;
    RowList kept;
    for (std::uint32_t row = 0; row < rows_.count; ++row) {
      if (!std::ranges::binary_search(blank, row)) kept.push_back(row);
    }
    result_.report.notes.push_back(count_of(blank.size(), "blank row") + " skipped");
    rows_.items.cells = take_rows(std::move(rows_.items.cells), kept);
    keep_rows(rows_, std::move(kept));
  }

  void read_cells(std::span<const std::size_t> used) {
    std::vector<Labels> lists;
    std::vector<Buffer<Code>> codes;
    for (const std::size_t position : used) {
      CodedColumn column = plain_column(position);
      lists.push_back(std::move(column.values));
      codes.push_back(std::move(column.codes));
    }
    MergedLabels merged = merge_labels(std::move(lists), context_);
    rows_.items.cells =
        join_cells(std::move(merged.labels), codes, merged.codes, rows_.count, context_);
  }

  const InputTable& table_;
  const ReadOptions& options_;
  Context& context_;
  std::vector<std::string> names_;
  /// The rows that meet the conditions so far.
  Rows rows_;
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
  const reading::Lookup lookup = reading::read_lookup(options, context);
  const auto read = [&](const ReadOptions& chosen) {
    return reading::TableReader(table, chosen, lookup, context).run();
  };
  try {
    return read(options);
  } catch (const reading::Doubt& doubt) {
    reading::ask_which(doubt, options, read);
  }
}

}  // namespace tallyset
