#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/text.hpp"
#include "read/advice.hpp"
#include "read/cell_meaning.hpp"
#include "read/file_plan.hpp"
#include "read/read_options.hpp"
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

/// The first row that has the columns which the options name.
std::optional<std::size_t> find_named_header(SampleRows rows, const ReadOptions& options) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::vector<std::string> names = names_in(rows[row]);
    const auto has = [&](const std::string& name) { return find_column(names, name).has_value(); };
    if (has(*options.item) && std::ranges::all_of(options.id, has)) return row;
  }
  return std::nullopt;
}

/// Naming the columns settles both the separator and the header's place.
bool plan_by_names(TextFile& file, std::span<const char> separators, FilePlan& plan) {
  for (const char separator : separators) {
    const Sample sample(file, plan.body, separator);
    if (const auto header = find_named_header(sample.rows(), file.options())) {
      plan.separator = separator;
      take_header(file, sample.rows(), *header, plan);
      return true;
    }
  }
  return false;
}

/// The named columns of rows[0] that are not ignored and hold more than `tolerated` cells that are
/// not Boolean.
std::vector<std::string> non_boolean_columns(SampleRows rows, std::size_t tolerated,
                                             const ReadOptions& options) {
  const std::vector<std::string> names = names_in(rows[0]);
  std::vector<std::size_t> other(names.size());
  for (const SampleRow& row : rows.subspan(1)) {
    if (row.cells == rows[0].cells) continue;
    for (std::size_t column = 0; column < std::min(names.size(), row.extent); ++column) {
      if (!is_boolean(row.cells[column])) ++other[column];
    }
  }
  for (const std::string& name : options.ignore) {
    if (const auto column = find_column(names, name)) other[*column] = 0;
  }
  std::vector<std::string> found;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (other[column] > tolerated && !names[column].empty()) found.push_back(names[column]);
  }
  return found;
}

/// Distinct names above Boolean cells.
bool is_one_hot(SampleRows rows, const ReadOptions& options) {
  const SampleRow& header = rows[0];
  const auto differs = [&](const SampleRow& row) { return row.cells != header.cells; };
  if (options.no_header || std::ranges::none_of(rows, differs) ||
      usual_width(rows.subspan(1)) < header.extent ||
      std::ranges::all_of(header.cells, is_boolean) ||
      !non_boolean_columns(rows, 0, options).empty()) {
    return false;
  }
  std::unordered_set<std::string_view> names(header.cells.begin(), header.cells.end());
  names.erase("");
  return names.size() == header.filled && std::ranges::all_of(rows, [&](const SampleRow& row) {
           return row.extent <= header.extent;
         });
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
std::size_t rows_above_baskets(SampleRows rows) {
  constexpr std::size_t kFewestBaskets = 8;
  constexpr std::ptrdiff_t kMostTitles = 6;
  if (rows.size() < 3) return 0;
  if (std::ranges::all_of(rows[0].cells, is_column_name) && recurring_values(rows) == 0) return 1;
  const auto is_comment = [](const SampleRow& row) { return row.cells[0].starts_with('#'); };
  const auto comments = std::ranges::count_if(rows, is_comment);
  const auto first_basket = std::ranges::find_if_not(rows, is_comment);
  if (comments != 0 && first_basket - rows.begin() == comments && first_basket != rows.end() &&
      rows[0].cells[0].find(' ') != std::string_view::npos && recurring_values(rows) == 0) {
    return static_cast<std::size_t>(comments);
  }
  const SampleRows rest = rows.subspan(1);
  const auto gap = std::ranges::find_if(rest, &SampleRow::after_blank);
  if (gap - rest.begin() >= kMostTitles ||
      std::ranges::count_if(rest, &SampleRow::after_blank) != 1 ||
      std::cmp_less(rest.end() - gap, kFewestBaskets)) {
    return 0;
  }
  const auto titles = static_cast<std::size_t>(gap - rest.begin()) + 1;
  for (std::size_t row = 0; row < titles; ++row) {
    if (recurring_values(rows.subspan(row)) != 0) return 0;
  }
  return titles;
}

void refuse_rows_above_baskets(const TextFile& file, SampleRows rows) {
  const ReadOptions& options = file.options();
  const std::size_t above = options.skip_lines || options.keep_empty ? 0 : rows_above_baskets(rows);
  if (above == 0) return;
  throw UsageError(compose(
      "{}\n  to leave it out:\n    {}\n  to read it as a basket:\n    {}",
      file.at_line(rows[0].start.line,
                   quote(rows[0].cells[0]) + " looks like a title or a header above the baskets."),
      rerun_with({{"skip-lines", std::to_string(rows[above].start.line - 1)}}),
      rerun_with({{"skip-lines", "0"}})));
}

/// Rules 3 to 5 of docs/input.md.
void infer_layout(const TextFile& file, SampleRows rows, std::size_t top, FilePlan& plan) {
  const ReadOptions& options = file.options();
  if (is_one_hot(rows.subspan(top), options)) {
    plan.layout = Layout::kOneHot;
    take_header(file, rows, top, plan);
    return;
  }
  // A short row whose values come again is a basket, and not a title.
  if (top != 0 && recurring_values(rows) != 0 && recurring_values(rows.subspan(top)) != 0) top = 0;
  const SampleRows table = rows.subspan(top);
  const std::size_t recurring = recurring_values(table);
  const bool has_header = !options.no_header && recurring * 3 < table[0].filled &&
                          !std::ranges::all_of(table[0].cells, reads_as_integer);
  const bool titled = top != 0 && has_header && table.size() > 2;
  if (is_rectangular(titled ? table : rows, has_header) && !is_padded(rows)) {
    ask_for_layout({file.name(), names_in(table[0]), has_header, table[0].end.line - 1,
                    non_boolean_columns(table, table.size() / 5, options)},
                   options);
  }
  refuse_rows_above_baskets(file, rows);
}

[[noreturn]] void ask_for_separator(const TextFile& file, std::span<const char> candidates) {
  Message message = file.name() + " could have either of two separators. Choose one:";
  for (const char separator : candidates.first(2)) {
    message += "\n    " + rerun_with({{"separator", separator_word(separator)}});
  }
  throw UsageError(message);
}

}  // namespace

void plan_delimited(TextFile& file, std::string_view text, std::optional<char> separator,
                    FilePlan& plan) {
  const ReadOptions& options = file.options();
  SeparatorGuess guess = separator ? SeparatorGuess{{*separator}} : guess_separator(text);
  plan.separator_known = !guess.candidates.empty();
  plan.separator = plan.separator_known ? guess.candidates[0] : ',';
  if (options.item && !options.no_header) {
    if (!separator) guess.candidates.push_back(' ');
    if (plan_by_names(file, guess.candidates, plan)) return;
  }
  if (guess.in_doubt) ask_for_separator(file, guess.candidates);
  const std::optional<Layout> layout = chosen_layout(options);
  if (layout == Layout::kBaskets && options.where.empty() && options.ignore.empty()) return;

  const Sample sample(file, plan.body, plan.separator);
  sample.check();
  const SampleRows rows = sample.rows();
  if (rows.empty()) return;
  const std::size_t top =
      options.skip_lines || layout == Layout::kBaskets ? 0 : first_table_row(rows);
  if (!layout) {
    infer_layout(file, rows, top, plan);
    return;
  }
  const auto spaced = [](const SampleRow& row) {
    return row.cells[0].find(' ') != std::string::npos;
  };
  if (!plan.separator_known && std::ranges::all_of(rows, spaced)) {
    throw UsageError(compose(
        "{} has one column, unless spaces separate its fields; add {} or {@separator=comma}",
        file.name(), option("separator", " ")));
  }
  take_header(file, rows, top, plan);
}

}  // namespace tallyset::reading
