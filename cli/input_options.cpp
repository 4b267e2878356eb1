#include "input_options.hpp"

namespace tallyset::cli {

void add_input_options(Parser& parser, ReadOptions& options) {
  parser.group("Reading data");
  parser.option(
      "--layout", "NAME",
      [&options](const std::string& name) { options.layout = parse_layout(name); },
      "baskets (one a line), long (a row for each basket and item), onehot (a 0/1 column for each "
      "item) or table (column=value). Default: inferred where only one fits.");
  parser.option("--id", "COLUMN", options.id,
                "The column that says which basket a row belongs to. Repeatable.");
  parser.option("--item", "COLUMN", options.item, "The column of items, with --id.");
  parser.option("--where", "TEST", options.where,
                "Keep the rows that pass, such as 'Quantity>0'; also = != < <= >=. Repeatable.");
  parser.option("--ignore", "COLUMN", options.ignore, "Take no items from it. Repeatable.");
  parser.option("--bins", "N", options.bins,
                "Quantile ranges for a table's many-valued numbers; 0 for none. Default: 4.");
  parser.flag("--ignore-case", options.ignore_case, "Merge labels that differ only in case.");
  parser.flag("--keep-empty", options.keep_empty, "Count a blank line as an empty basket.");
  parser.option(
      "--separator", "CHAR",
      [&options](const std::string& name) { options.separator = parse_separator(name); },
      "A character, or comma, semicolon, tab, pipe or space. Default: inferred.");
  parser.option("--encoding", "NAME", options.encoding,
                "Such as windows-1252 or utf-16. Default: UTF-8.");
  parser.option("--skip-lines", "N", options.skip_lines, "Pass over the first N lines.");
  parser.flag("--no-header", options.no_header,
              "The first row is data; the columns are called 1, 2, 3...");
  parser.flag("--skip-bad-rows", options.skip_bad_rows,
              "Leave out rows that have more or fewer fields than the header.");
  parser.flag("--multiline", options.multiline,
              "Accept a quoted field whose lines look like rows of their own.");
  parser.flag("--decimal-comma", options.decimal_comma, "Read 2,5 as a number.");
}

}  // namespace tallyset::cli
