#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/text.hpp"
#include "read/cell_meaning.hpp"
#include "read/column_signs.hpp"
#include "read/file_plan.hpp"
#include "read/menu.hpp"
#include "read/read_options.hpp"
#include "read/readings.hpp"
#include "read/sample.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

std::vector<std::string> names_in(const SampleRow& row) {
  return {row.cells.begin(), row.cells.begin() + static_cast<std::ptrdiff_t>(row.extent)};
}

bool is_boolean(std::string_view cell) { return parse_boolean(cell).has_value(); }

/// Takes rows[header] as the column names, or as the first data row if the file has no header.
void take_header(const TextFile& file, SampleRows rows, std::size_t header, FilePlan& plan) {
  const SampleRow& row = rows[header];
  if (header != 0) plan.notes.push_back(count_of(header, "title row") + " skipped");
  if (file.options().no_header) {
    plan.body = row.start;
    for (std::size_t column = 1; column <= row.cells.size(); ++column) {
      plan.names.push_back(std::to_string(column));
    }
    return;
  }
  plan.body = row.end;
  plan.names = names_in(row);
  plan.header_width = row.cells.size();
  if (plan.layout == Layout::kLong) return;
  if (plan.names[0].empty()) plan.notes.emplace_back("unnamed first column left out");
  const auto repeats_name = [&](const std::string& name) {
    const auto column = static_cast<std::size_t>(&name - plan.names.data());
    return std::ranges::any_of(rows.subspan(header + 1), [&](const SampleRow& below) {
      return column < below.extent && below.cells[column] == name && below.cells != row.cells;
    });
  };
  if (plan.layout == Layout::kTable &&
      static_cast<std::size_t>(std::ranges::count_if(plan.names, repeats_name)) * 2 > row.filled) {
    plan.warnings.push_back(
        compose("the header of {} looks like data; if it is, add {@no-header}", file.name()));
  }
}

/// The first row that has all these columns.
std::optional<std::size_t> find_named_header(SampleRows rows, Names wanted) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::vector<std::string> names = names_in(rows[row]);
    const auto has = [&](const std::string& name) { return find_column(names, name).has_value(); };
    if (std::ranges::all_of(wanted, has)) return row;
  }
  return std::nullopt;
}

/// Where no ids join the rows and one column gives the items, its cells may be lists.
void check_only_column(const TextFile& file, SampleRows body, const FilePlan& plan) {
  const ReadOptions& options = file.options();
  if (options.split || !options.id.empty()) return;
  std::vector<std::size_t> columns = item_columns(plan.names, options);
  if (options.item) columns = {require_column(plan.names, *options.item, file.name())};
  const auto is_wider = [&](const SampleRow& row) { return row.extent > plan.names.size(); };
  if (columns.size() == 1 && std::ranges::none_of(body, is_wider))
    check_for_list_column(file.name(), plan.names[columns[0]], distinct_values(body, columns[0]));
}

/// In a file of spaces, `#` alone is hardly an item, so such a line of baskets is a comment.
Dialect dialect_of(std::string_view text, char separator, Layout layout) {
  return {separator,
          separator == ' ' && layout == Layout::kBaskets ? Comments::kHash : Comments::kNone,
          has_single_quotes(text, separator)};
}

/// Naming the columns settles both the separator and the header's place.
bool plan_by_names(TextFile& file, std::string_view text, std::span<const char> separators,
                   FilePlan& plan) {
  std::vector<std::string> wanted = file.options().id;
  wanted.push_back(file.options().item.value_or(""));
  for (const char separator : separators) {
    const Dialect dialect = dialect_of(text, separator, plan.layout);
    const Sample sample(file, plan.body, dialect);
    if (const auto header = find_named_header(sample.rows(), wanted)) {
      // Under a header of one cell, all of each line is the list.
      plan.dialect = sample.rows()[*header].cells.size() == 1 ? Dialect{kOneColumn} : dialect;
      take_header(file, sample.rows(), *header, plan);
      check_only_column(file, sample.rows().subspan(*header + 1), plan);
      return true;
    }
  }
  return false;
}

/// Names above Boolean cells.
bool is_one_hot(SampleRows rows, const ReadOptions& options) {
  const SampleRow& header = rows[0];
  const auto differs = [&](const SampleRow& row) { return row.cells != header.cells; };
  if (options.no_header || std::ranges::none_of(rows, differs) ||
      usual_width(rows.subspan(1)) < header.extent ||
      std::ranges::all_of(header.cells, is_boolean)) {
    return false;
  }
  const std::vector<std::size_t> columns = item_columns(names_in(header), options);
  const auto holds_flags = [&](const SampleRow& row) {
    return !differs(row) ||
           (row.extent <= header.extent && std::ranges::all_of(columns, [&](std::size_t column) {
              return is_boolean(row.cell(column));
            }));
  };
  return std::ranges::all_of(rows, holds_flags);
}

/// Whether the absent items in these columns are mostly blanks.
bool marks_absence_by_blanks(SampleRows rows, std::span<const std::size_t> columns) {
  std::size_t blanks = 0;
  std::size_t absent = 0;
  for (const SampleRow& row : rows) {
    for (const std::size_t column : columns) {
      blanks += row.cell(column).empty() ? 1 : 0;
      absent += parse_flag(row.cell(column)) == false ? 1 : 0;
    }
  }
  return blanks_mark_absence(blanks, absent);
}

/// The header that pandas gives columns without names: 0, 1, 2 and so on, over rows that are no
/// wider.
bool numbers_columns(SampleRows rows) {
  const SampleRow& header = rows[0];
  const std::size_t first = header.cells[0].empty() ? 1 : 0;
  // Baskets of integers may well begin with 1, 2, 3.
  const bool from_one = header.cell(first) == "1" && recurring_values(rows) == 0;
  for (std::size_t column = first; column < header.cells.size(); ++column) {
    if (header.cells[column] != std::to_string(column - first + (from_one ? 1 : 0))) return false;
  }
  return header.filled > 1 && header.cells.size() == usual_width(rows);
}

/// A header that begins with a blank, over rows that each begin with a name of their own, as R
/// writes them.
bool has_row_names(SampleRows rows) {
  std::unordered_set<std::string_view> names;
  for (const SampleRow& row : rows) names.insert(row.cells[0]);
  return rows.size() > 2 && rows[0].cells[0].empty() && names.size() == rows.size() &&
         recurring_values(rows) == 0;
}

/// Blank cells occur, only trail, and the first row's values recur below. A separator that ends
/// every row is no padding.
bool is_padded(SampleRows rows) {
  const auto other_extent = [&](const SampleRow& row) { return row.extent != rows[0].extent; };
  return std::ranges::all_of(rows, [](const SampleRow& row) { return row.filled == row.extent; }) &&
         std::ranges::any_of(rows, other_extent) &&
         std::ranges::any_of(rows,
                             [](const SampleRow& row) { return row.extent < row.cells.size(); }) &&
         recurring_values(rows) * 3 >= rows[0].filled;
}

/// Whether the rows have one width of two or more. Only one row in twenty may stray, since short
/// baskets are often of one size. Below what looks like a header, one in five may, or half of them
/// if there are many and the header has the usual width.
bool is_rectangular(SampleRows rows, bool under_header) {
  constexpr std::size_t kManyRows = 20;
  const std::size_t width = usual_width(rows);
  const auto strays = static_cast<std::size_t>(
      std::ranges::count_if(rows, [&](const SampleRow& row) { return row.cells.size() != width; }));
  const bool fits_header = rows.size() >= kManyRows && rows[0].cells.size() == width;
  const std::size_t one_in = !under_header ? 20 : fits_header ? 2 : 5;
  return width >= 2 && strays * one_in <= rows.size();
}

/// "items", "Product" or "Item 1": how people head a column of baskets.
bool is_column_name(std::string_view cell) {
  std::string word = fold_case(cell);
  word.erase(word.find_last_not_of("0123456789 _#(s)") + 1);
  return word.empty()
             ? cell.empty()
             : word == "item" || word == "product" || word == "basket" || word == "transaction";
}

/// The rows above ragged baskets that are plainly no baskets: a header, comments, or titles set
/// off by the only blank line. None of their values occurs again.
std::size_t rows_above_baskets(SampleRows rows, bool spaces) {
  constexpr std::size_t kFewestBelowTitles = 8;
  constexpr std::ptrdiff_t kMostTitles = 6;
  if (rows.size() < 3) return 0;
  if (std::ranges::all_of(rows[0].cells, is_column_name) && recurring_values(rows) == 0) return 1;
  const auto is_comment = [](const SampleRow& row) { return row.cells[0].starts_with('#'); };
  const auto comments = std::ranges::count_if(rows, is_comment);
  const auto first_basket = std::ranges::find_if_not(rows, is_comment);
  const auto leading = first_basket - rows.begin();
  if (leading != 0 && (leading == comments || is_hash_comment(rows[0].cells[0])) &&
      first_basket != rows.end() &&
      (spaces || rows[0].cells[0].find(' ') != std::string_view::npos) &&
      (spaces ? comments * 2 < std::ssize(rows) : recurring_values(rows) == 0)) {
    return static_cast<std::size_t>(leading);
  }
  const SampleRows rest = rows.subspan(1);
  const auto gap = std::ranges::find_if(rest, &SampleRow::after_blank);
  if (gap - rest.begin() >= kMostTitles ||
      std::ranges::count_if(rest, &SampleRow::after_blank) != 1 ||
      std::cmp_less(rest.end() - gap, kFewestBelowTitles)) {
    return 0;
  }
  const auto titles = static_cast<std::size_t>(gap - rest.begin()) + 1;
  for (std::size_t row = 0; row < titles; ++row) {
    if (recurring_values(rows.subspan(row)) != 0) return 0;
  }
  return titles;
}

void refuse_rows_above_baskets(const TextFile& file, SampleRows rows, const FilePlan& plan) {
  const ReadOptions& options = file.options();
  if (options.skip_lines || options.keep_empty) return;
  // Where no separator shows, that is the first thing to ask.
  if (!plan.separator_known && is_hash_comment(rows[0].cells[0])) return;
  const std::size_t above = rows_above_baskets(rows, plan.dialect.separator == ' ');
  if (above == 0) return;
  throw Doubt(
      file.at_line(rows[0].start.line,
                   quote(rows[0].cells[0]) + " looks like a title or a header above the baskets."),
      {{"to leave it out", {{"skip-lines", std::to_string(rows[above].start.line - 1)}}},
       {"to read it as a basket", {{"skip-lines", "0"}}}});
}

/// For rows that are not one-hot: throws a Doubt unless they are plainly baskets.
void check_for_baskets(const TextFile& file, SampleRows rows, FilePlan& plan) {
  const ReadOptions& options = file.options();
  std::size_t top = options.skip_lines ? 0 : first_table_row(rows);
  // A short row whose values come again is a basket, and not a title.
  if (top != 0 && recurring_values(rows) != 0 && recurring_values(rows.subspan(top)) != 0) top = 0;
  const SampleRows table = rows.subspan(top);
  const bool numbered = !options.no_header && numbers_columns(table);
  const bool has_header =
      numbered || (!options.no_header && recurring_values(table) * 3 < table[0].filled &&
                   !reads_as_integer(table[0].cells[0]));
  const bool titled = top != 0 && has_header && table.size() > 2;
  if (is_rectangular(titled ? table : rows, has_header) && (numbered || !is_padded(rows)))
    doubt_layout({file.name(), table, has_header, table[0].end.line - 1}, options);
  if (!options.no_header && has_row_names(rows)) return take_header(file, rows, 0, plan);
  const bool headed = !options.no_header && recurring_values(rows) == 0 &&
                      std::ranges::none_of(rows[0].cells[0], is_digit);
  check_for_leading_numbers({file.name(), rows, headed, rows[0].end.line - 1});
  refuse_rows_above_baskets(file, rows, plan);
}

[[noreturn]] void ask_for_separator(const TextFile& file, std::span<const char> candidates) {
  std::vector<Reading> readings;
  for (const char separator : candidates.first(2))
    readings.push_back(
        {separator_name(separator) + "-separated", {{"separator", separator_word(separator)}}});
  throw Doubt(file.name() + " could have either of two separators. Choose one:", readings);
}

/// Settles the dialect, and gives true if that found the header too.
bool plan_dialect(TextFile& file, std::string_view text, std::optional<char> separator,
                  FilePlan& plan) {
  const ReadOptions& options = file.options();
  SeparatorGuess guess = separator ? SeparatorGuess{{*separator}} : guess_separator(text);
  if (guess.candidates.size() > 1 && options.split && guess.candidates[0] == options.split) {
    std::swap(guess.candidates[0], guess.candidates[1]);
    guess.in_doubt = false;
  }
  plan.separator_known = !guess.candidates.empty();
  plan.dialect = dialect_of(text, plan.separator_known ? guess.candidates[0] : ',', plan.layout);
  if (options.item && !options.no_header) {
    if (!separator) guess.candidates.insert(guess.candidates.end(), {' ', kOneColumn});
    if (plan_by_names(file, text, guess.candidates, plan)) return true;
  }
  if (guess.in_doubt) ask_for_separator(file, guess.candidates);
  return false;
}

}  // namespace

void plan_delimited(TextFile& file, std::string_view text, std::optional<char> separator,
                    FilePlan& plan) {
  const ReadOptions& options = file.options();
  if (plan_dialect(file, text, separator, plan)) return;
  const std::optional<Layout> layout = chosen_layout(options);
  const bool plain_baskets = layout == Layout::kBaskets && !plan.needs_header;
  Sample sample(file, plan.body, plan.dialect, plain_baskets ? kSmallSampleBytes : kSampleBytes);
  if (!plain_baskets) sample.check();
  if (sample.rows().empty()) return;
  std::size_t top =
      options.skip_lines || layout == Layout::kBaskets ? 0 : first_table_row(sample.rows());
  if (!layout && is_one_hot(sample.rows().subspan(top), options)) plan.layout = Layout::kOneHot;
  if (plan.layout == Layout::kBaskets) {
    plan.padding = sample.drop_padding();
    if (!plan.padding.empty()) plan.notes.push_back(quote(plan.padding) + " read as padding");
    if (sample.rows().empty()) return;
    if (!layout) check_for_baskets(file, sample.rows(), plan);
    if (!layout || plain_baskets) return;
    if (!options.skip_lines && !options.no_header)
      top = find_named_header(sample.rows(), options.ignore).value_or(0);
  }

  const SampleRows rows = sample.rows();
  const auto spaced = [](const SampleRow& row) {
    return row.cells[0].find(' ') != std::string::npos;
  };
  if (layout && !plan.separator_known && std::ranges::all_of(rows, spaced)) {
    throw UsageError(compose(
        "{} has one column, unless spaces separate its fields; add {} or {@separator=comma}",
        file.name(), option("separator", " ")));
  }
  take_header(file, rows, top, plan);
  const TableSample table{file.name(), rows.subspan(top), !options.no_header};
  if (plan.layout == Layout::kBaskets) check_only_column(file, table.body(), plan);
  if (plan.layout != Layout::kOneHot) return;
  const std::vector<std::size_t> columns = item_columns(plan.names, options);
  check_for_row_ids(table, columns, plan.names);
  plan.blanks_mark_absence =
      plan.names.size() > 1 && marks_absence_by_blanks(table.body(), columns);
}

}  // namespace tallyset::reading
