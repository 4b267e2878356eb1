#include "read/row_parser.hpp"

namespace tallyset::reading {
namespace {

std::vector<std::size_t> coded_columns(const FilePlan& plan) {
  std::vector<std::size_t> columns = plan.columns.used;
  columns.insert(columns.end(), plan.columns.extra.begin(), plan.columns.extra.end());
  return columns;
}

class ColumnParser final : public RowParser {
 public:
  ColumnParser(const TextFile& file, const FilePlan& plan)
      : RowParser(file, plan, coded_columns(plan)) {}

  Part parse(std::string_view text) override { return parse_rows(text); }

 private:
  void add_row(Cells /*cells*/) override {}
};

}  // namespace

ParsedColumns parse_columns(TextFile& file, const FilePlan& plan) {
  Parsers<ColumnParser> parsers;
  ParsedColumns result;
  parse_body(file, plan, parsers, coded_columns(plan).size(), result);
  return result;
}

}  // namespace tallyset::reading
