#include "read/row_parser.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "read/menu.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

std::unique_ptr<RowSplitter> make_splitter(const FilePlan& plan, Isa isa) {
  if (plan.format == FileFormat::kArff) return split_arff(plan.attributes);
  if (plan.format == FileFormat::kJsonLines) return split_json_lines();
  if (plan.format == FileFormat::kUtility) return split_utility_lines();
  if (plan.format == FileFormat::kLists) return split_list_lines(plan.dialect.separator);
  return split_delimited(plan.dialect, isa);
}

/// Of SPMF's lines for metadata, only "@ITEM=label=name" matters here.
void read_comment(std::string_view line, Part& part) {
  constexpr std::string_view kItem = "@ITEM=";
  if (!line.starts_with('@')) ++part.skipped.comments;
  if (!line.starts_with(kItem)) return;
  line.remove_prefix(kItem.size());
  const std::size_t sign = line.find('=');
  if (sign == std::string_view::npos || trim(line.substr(sign + 1)).empty()) {
    throw DataError("an @ITEM line needs a number and a name, as in @ITEM=1=apple");
  }
  part.item_names.emplace_back(trim(line.substr(0, sign)), trim(line.substr(sign + 1)));
}

bool is_blank(std::string_view cell) { return trim(cell).empty(); }

/// Whether the lines of cells[column] would be rows if its quotes were plain text, as after
/// `1,"big pan` and up to `4,nail 5"`. Each must then have a row's number of fields, and a first
/// one that has digits just when this row's has, which tells ids from prose.
bool hides_rows(Cells cells, std::size_t column, const FilePlan& plan) {
  const auto has_digit = [&](std::string_view line) {
    return std::ranges::any_of(line.substr(0, line.find(plan.dialect.separator)), is_digit);
  };
  const std::string_view text = cells[column];
  const bool numbered = has_digit(cells[0].substr(0, cells[0].find('\n')));
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    const std::string_view line = text.substr(start, end - start);
    const std::size_t before = start == 0 ? column : 0;
    const std::size_t after = end == text.size() ? cells.size() - column - 1 : 0;
    const std::size_t fields =
        before + static_cast<std::size_t>(std::ranges::count(line, plan.dialect.separator)) + 1 +
        after;
    const bool fits = (fields == plan.names.size() || fields == cells.size()) &&
                      (start == 0 || has_digit(line) == numbered);
    if (!fits && (!is_blank(line) || start == 0 || end == text.size())) return false;
    start = end + 1;
  }
  return true;
}

/// Baskets have no width to go by, so two signs of three decide: a whole line within the item, a
/// separator within it, and a closing quote that could be an inch mark.
bool hides_baskets(std::string_view item, char separator) {
  const std::array signs{std::ranges::count(item, '\n') > 1,
                         item.find(separator) != std::string_view::npos, is_digit(item.back())};
  return std::ranges::count(signs, true) > 1;
}

}  // namespace

RowParser::RowParser(const TextFile& file, const FilePlan& plan, std::vector<std::size_t> columns)
    : plan_(plan),
      options_(file.options()),
      splitter_(make_splitter(plan, file.context().isa())),
      coder_(std::move(columns), file.context()),
      blanks_(plan.names.size()) {
  const std::size_t used = plan.columns.used.size();
  if (const auto& name = plan.columns.roles.name;
      name && !name->in_lookup && plan.layout == Layout::kLong)
    coder_.expect_to_follow(used - 1, used + name->position);
  if (plan.layout != Layout::kOneHot && plan.layout != Layout::kTable) return;
  for (std::size_t column = 1; column < plan.names.size(); ++column) {
    if (plan.names[column].empty()) unnamed_.push_back(column);
  }
}

Part RowParser::parse_rows(std::string_view text) {
  Part part;
  coder_.start_block(text.size());
  const bool keep_blank =
      options_.keep_empty && (plan_.layout != Layout::kLong || options_.id.empty());
  const bool has_comments = plan_.dialect.comments != Comments::kNone;
  std::uint64_t next_line = 0;
  for (splitter_->start(text); splitter_->next();) {
    Cells cells = splitter_->cells();
    const std::uint64_t line = next_line++;
    if (has_comments && splitter_->comment()) {
      if (!cells.empty()) read_comment(cells[0], part);
      continue;
    }
    if ((cells.empty() || is_blank(cells[0])) && splitter_->blank()) {
      if (!keep_blank && !(plan_.blanks_mark_absence && cells.size() >= blanks_.size())) continue;
      cells = blanks_;
    }
    if (splitter_->spans_lines()) {
      if (!options_.multiline) check_line_breaks(cells);
      next_line =
          line + static_cast<std::uint64_t>(std::count(position(), splitter_->row_end(), '\n'));
    }
    if (!plan_.names.empty() && !admit(cells, part.skipped)) continue;
    if (plan_.marks_lines && (part.lines.empty() ||
                              line - part.lines.back().line != part.rows - part.lines.back().row)) {
      part.lines.push_back({part.rows, line});
    }
    coder_.add_row(cells);
    add_row(cells);
    ++part.rows;
  }
  part.cells = coder_.finish_block();
  return part;
}

ParsedColumns RowParser::gather(std::span<Part> parts, std::span<RowParser* const> parsers,
                                std::size_t width, Context& context) {
  ParsedColumns result;
  for (const Part& part : parts) {
    for (const LineMark& mark : part.lines)
      result.lines.push_back({result.rows + mark.row, part.first_line + mark.line});
    result.rows += part.rows;
    result.skipped += part.skipped;
  }
  std::vector<CellCoder*> coders;
  const RowParser* furthest = nullptr;
  for (RowParser* parser : parsers) {
    coders.push_back(parser != nullptr ? &parser->coder_ : nullptr);
    if (parser != nullptr && (furthest == nullptr || parser->most_met_ > furthest->most_met_))
      furthest = parser;
  }
  result.columns = gather_columns(parts, coders, width, context);
  if (result.rows != 0 || result.skipped.filtered == 0 || furthest == nullptr) return result;
  std::vector<std::string_view> misses;
  for (const RowParser* parser : parsers) {
    if (parser == nullptr || parser->most_met_ != furthest->most_met_) continue;
    for (std::size_t code = 0; code < parser->misses_.size(); ++code)
      misses.push_back(parser->misses_.labels()[code]);
  }
  const std::vector<Filter>& filters = furthest->plan_.columns.filters;
  result.no_match =
      filters[std::min(furthest->most_met_, filters.size() - 1)].condition.no_match(misses);
  return result;
}

bool RowParser::admit(Cells cells, SkippedRows& skipped) {
  const std::vector<std::string>& names = plan_.names;
  if (plan_.layout != Layout::kBaskets && !has_right_width(cells, skipped)) {
    if (!options_.skip_bad_rows) refuse_width(cells);
    ++skipped.bad;
    return false;
  }
  // With one column, a value may well equal the name.
  if (!options_.no_header && plan_.format == FileFormat::kDelimited && names.size() > 1 &&
      cells.size() >= names.size() && trim(cells[0]) == names[0] &&
      std::ranges::equal(cells.first(names.size()), names, {}, trim)) {
    ++skipped.headers;
    return false;
  }
  for (const std::size_t column : unnamed_) {
    if (is_blank(cells[column])) continue;
    throw DataError(
        compose("column {} holds {} but has no name in the header; name it, or give {@skip-lines} "
                "to reach the real header",
                column + 1, quote(cells[column])));
  }
  if (plan_.columns.filters.empty() || meets_conditions(cells)) return true;
  ++skipped.filtered;
  return false;
}

bool RowParser::meets_conditions(Cells cells) {
  constexpr std::size_t kMostMisses = std::size_t{1} << 16U;
  const std::vector<Filter>& filters = plan_.columns.filters;
  for (std::size_t met = 0; met < filters.size(); ++met) {
    const std::size_t column = filters[met].column;
    const std::string_view cell = column < cells.size() ? trim(cells[column]) : "";
    if (!filters[met].condition.accepts(cell)) {
      if (met == most_met_ && misses_.size() < kMostMisses && cell.size() <= kMaxLabelBytes)
        misses_.add(cell);
      return false;
    }
    if (met == most_met_) {
      ++most_met_;
      misses_ = {};
    }
  }
  return true;
}

void RowParser::check_line_breaks(Cells cells) const {
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const std::string_view cell = cells[column];
    if (cell.find('\n') == std::string_view::npos ||
        !(plan_.layout == Layout::kBaskets ? hides_baskets(cell, plan_.dialect.separator)
                                           : hides_rows(cells, column, plan_))) {
      continue;
    }
    throw DataError(compose(
        "the quote before {} is closed only {} further down, and the lines up to there look like "
        "rows; close it in this line, or add {@multiline} if the field really holds them",
        quote(cell.substr(0, cell.find('\n'))),
        count_of(static_cast<std::size_t>(std::ranges::count(cell, '\n')), "line")));
  }
}

bool RowParser::has_right_width(Cells cells, SkippedRows& skipped) const {
  const std::size_t width = plan_.names.size();
  if (cells.size() <= width) return cells.size() == width;
  if (std::ranges::all_of(cells.subspan(width), is_blank)) return true;
  // A spreadsheet pads its header as far as a note beside the table reaches.
  if (cells.size() > plan_.header_width) return false;
  ++skipped.side_notes;
  return true;
}

void RowParser::refuse_width(Cells cells) const {
  const bool wide = cells.size() > plan_.names.size();
  throw BadRow(compose(
      "the row has {} where the header has {}; {}, or leave such rows out with {@skip-bad-rows}",
      count_of(cells.size(), "field"), plan_.names.size(),
      wide ? "quote a field that holds the separator, pass over title rows with " +
                 option("skip-lines")
           : "complete it"));
}

}  // namespace tallyset::reading
