#include "read/row_parser.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "read/advice.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

std::unique_ptr<RowSplitter> make_splitter(const FilePlan& plan, Isa isa) {
  if (plan.format == FileFormat::kArff) return split_arff(plan.attributes);
  if (plan.format == FileFormat::kJsonLines) return split_json_lines();
  if (plan.format == FileFormat::kSpmf) return split_spmf(isa);
  return split_delimited(plan.separator, isa);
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

}  // namespace

RowParser::RowParser(const TextFile& file, const FilePlan& plan)
    : plan_(plan),
      options_(file.options()),
      splitter_(make_splitter(plan, file.context().isa())),
      blanks_(plan.names.size()) {
  if (plan.layout != Layout::kOneHot && plan.layout != Layout::kTable) return;
  for (std::size_t column = 1; column < plan.names.size(); ++column) {
    if (plan.names[column].empty()) unnamed_.push_back(column);
  }
}

Part RowParser::parse_rows(std::string_view text) {
  Part part;
  const bool keep_blank = options_.keep_empty && plan_.layout != Layout::kLong;
  const bool has_comments = plan_.format == FileFormat::kSpmf || plan_.format == FileFormat::kArff;
  for (splitter_->start(text); splitter_->next();) {
    Cells cells = splitter_->cells();
    if (has_comments && splitter_->comment()) {
      if (!cells.empty()) read_comment(cells[0], part);
      continue;
    }
    if ((cells.empty() || is_blank(cells[0])) && splitter_->blank()) {
      if (!keep_blank) continue;
      cells = blanks_;
    }
    if (!plan_.names.empty() && !admit(cells, part.skipped)) continue;
    add_row(cells);
    ++part.rows;
  }
  return part;
}

bool RowParser::admit(Cells cells, SkippedRows& skipped) const {
  const std::vector<std::string>& names = plan_.names;
  if (plan_.layout != Layout::kBaskets && !has_right_width(cells)) {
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
    throw DataError(fmt::format(
        "column {} holds {} but has no name in the header; name it, or give {} to reach the real "
        "header",
        column + 1, quote(cells[column]), spell(options_, {"skip-lines"})));
  }
  for (const Filter& filter : plan_.columns.filters) {
    if (filter.condition.accepts(filter.column < cells.size() ? trim(cells[filter.column]) : "")) {
      continue;
    }
    ++skipped.filtered;
    return false;
  }
  return true;
}

bool RowParser::has_right_width(Cells cells) const {
  const std::size_t width = plan_.names.size();
  return cells.size() == width ||
         (cells.size() > width && std::ranges::all_of(cells.subspan(width), is_blank));
}

void RowParser::refuse_width(Cells cells) const {
  const bool wide = cells.size() > plan_.names.size();
  throw DataError(
      fmt::format("the row has {} where the header has {}; {}, or leave such rows out with {}",
                  count_of(cells.size(), "field"), plan_.names.size(),
                  wide ? "quote a field that holds the separator, pass over title rows with " +
                             spell(options_, {"skip-lines"})
                       : "complete it",
                  spell(options_, {"skip-bad-rows"})));
}

}  // namespace tallyset::reading
