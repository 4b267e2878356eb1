#pragma once

#include <string>
#include <vector>

#include "read/arff.hpp"
#include "read/columns.hpp"
#include "read/text_file.hpp"

namespace tallyset::reading {

enum class FileFormat { kEmpty, kFimi, kSpmf, kJsonLines, kArff, kDelimited };

/// How to read one file, as decided from the options and its first lines.
struct FilePlan {
  FileFormat format = FileFormat::kEmpty;
  Layout layout = Layout::kBaskets;
  char separator = ' ';
  /// False when nothing in the first lines showed the separator.
  bool separator_known = true;
  /// Where the data rows start.
  Cursor body;
  /// Empty for a file without columns.
  std::vector<std::string> names;
  ColumnPlan columns;
  std::vector<ArffAttribute> attributes;
  /// JSON says itself that its labels are strings.
  bool text_labels = false;
  std::vector<std::string> notes;
  std::vector<Message> warnings;
};

/// Throws UsageError where the file could be read in more than one way.
FilePlan plan_file(TextFile& file);

/// Completes the plan of a delimited file. `text` is the sample at `plan.body`.
void plan_delimited(TextFile& file, std::string_view text, std::optional<char> separator,
                    FilePlan& plan);

/// "FIMI", or "comma-separated".
std::string describe_format(const FilePlan& plan);

}  // namespace tallyset::reading
