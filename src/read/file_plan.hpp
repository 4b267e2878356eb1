#pragma once

#include <string>
#include <vector>

#include "read/arff.hpp"
#include "read/columns.hpp"
#include "read/text_file.hpp"

namespace tallyset::reading {

enum class FileFormat { kEmpty, kFimi, kSpmf, kUtility, kJsonLines, kLists, kArff, kDelimited };

/// How to read one file, as decided from the options and its first lines.
struct FilePlan {
  FileFormat format = FileFormat::kEmpty;
  Layout layout = Layout::kBaskets;
  Dialect dialect;
  /// False when nothing in the first lines showed the separator.
  bool separator_known = true;
  /// Where the data rows start.
  Cursor body;
  /// Empty for a file without columns.
  std::vector<std::string> names;
  /// The header's cells, with the blank ones at its end.
  std::size_t header_width = 0;
  /// The options name a column, so even baskets have a header.
  bool needs_header = false;
  /// A word such as NA that fills up rows of baskets.
  std::string padding;
  /// In a one-hot table, so that a row of blanks is a basket.
  bool blanks_mark_absence = false;
  /// The parsers record the line of each row, since its cells are checked only later.
  bool marks_lines = false;
  ColumnPlan columns;
  std::vector<ArffAttribute> attributes;
  /// JSON says itself that its labels are strings.
  bool text_labels = false;
  std::vector<std::string> notes;
  std::vector<Message> warnings;
};

/// Throws a Doubt where the file could be read in more than one way.
FilePlan plan_file(TextFile& file, Names lookup_names);

/// Completes the plan of a delimited file. `text` is the sample at `plan.body`.
void plan_delimited(TextFile& file, std::string_view text, std::optional<char> separator,
                    FilePlan& plan);

/// "FIMI", or "comma-separated".
std::string describe_format(const FilePlan& plan);

}  // namespace tallyset::reading
