#include "read/file_plan.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "read/lists.hpp"
#include "read/read_options.hpp"
#include "read/readings.hpp"
#include "read/sample.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

/// What the first lines of a file hold.
struct Opening {
  /// The first line that is not blank, and the first that is no % comment either.
  std::string_view first;
  std::string_view first_statement;
  std::size_t comments = 0;
  std::size_t integers = 0;
  /// Of those, the lines that a space splits.
  std::size_t spaced_integers = 0;
  std::size_t others = 0;
  /// Of those, the lines that look like JSON.
  std::size_t json = 0;
  /// The lines of data that are SPMF's utilities or sequences, libsvm's, or lists in brackets.
  std::size_t utilities = 0;
  std::size_t sequences = 0;
  std::size_t features = 0;
  std::vector<std::string_view> bracketed;

  [[nodiscard]] bool has_data() const { return integers + others != 0; }
  [[nodiscard]] bool is_most(std::size_t lines) const { return lines * 2 > integers + others; }
};

bool holds_only_integers(std::string_view line) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (is_digit(line[at]) || line[at] == ' ' || line[at] == '\t') continue;
    const bool sign = line[at] == '-' && (at == 0 || is_space(line[at - 1])) &&
                      at + 1 < line.size() && is_digit(line[at + 1]);
    if (!sign) return false;
  }
  return true;
}

bool looks_like_json(std::string_view line) {
  if (line.starts_with('{')) return line == "{" || trim(line.substr(1)).starts_with('"');
  return line.starts_with('[') && (line.ends_with(']') || line.ends_with("],") || line == "[" ||
                                   line.starts_with("[\"") || line.starts_with("[{"));
}

/// In SPMF's sequences, -1 ends each basket and -2 the line.
bool is_sequence(std::string_view line) {
  return line.find(" -1 -2") != std::string_view::npos ||
         (line.ends_with(" -2") && line.find(" -1 ") != std::string_view::npos);
}

/// Whether it begins as `+1 3:0.5` does.
bool is_libsvm(std::string_view line) {
  const std::size_t space = line.find_first_of(" \t");
  if (space == std::string_view::npos || !parse_number(line.substr(0, space))) return false;
  std::string_view pair = trim(line.substr(space));
  pair = pair.substr(0, pair.find_first_of(" \t"));
  const std::size_t colon = pair.find(':');
  return colon != std::string_view::npos && parse_number(pair.substr(colon + 1)) &&
         (plain_integer(pair.substr(0, colon)) || pair.starts_with("qid:"));
}

Opening survey_opening(std::string_view text) {
  constexpr std::size_t kMostLines = 200;
  Opening opening;
  while (!text.empty() && opening.integers + opening.others < kMostLines) {
    const std::size_t end = text.find('\n');
    const std::string_view line = trim(text.substr(0, end));
    text.remove_prefix(end + 1);
    if (line.empty()) continue;
    if (opening.first.empty()) opening.first = line;
    if (opening.first_statement.empty() && line[0] != '%') opening.first_statement = line;
    if (is_spmf_comment(line)) {
      ++opening.comments;
      continue;
    }
    opening.sequences += line.find('-') != std::string_view::npos && is_sequence(line) ? 1 : 0;
    if (holds_only_integers(line.substr(0, kSampleBytes))) {
      ++opening.integers;
      opening.spaced_integers += line.find(' ') == std::string_view::npos ? 0 : 1;
    } else {
      ++opening.others;
      opening.json += looks_like_json(line) ? 1 : 0;
      opening.utilities += is_utility_line(line) ? 1 : 0;
      opening.features += is_libsvm(line) ? 1 : 0;
      const std::string_view list = line.substr(0, line.find_last_not_of(',') + 1);
      if (within_brackets(list)) opening.bracketed.push_back(list);
    }
  }
  return opening;
}

FileFormat recognise_format(const Opening& opening, const ReadOptions& options, bool needs_header) {
  if (opening.first.empty()) return FileFormat::kEmpty;
  if (starts_arff(opening.first_statement)) return FileFormat::kArff;
  if (splits_cells(options) && chosen_layout(options) != Layout::kLong) return FileFormat::kLists;
  if (opening.is_most(opening.utilities) && options.separator.value_or(' ') == ' ')
    return FileFormat::kUtility;
  if (opening.first.starts_with("@CONVERTED_FROM") || opening.first.starts_with("@ITEM=")) {
    return FileFormat::kSpmf;
  }
  if (!options.separator && !options.item &&
      (looks_like_json(opening.first) || opening.json * 2 > opening.others))
    return FileFormat::kJsonLines;
  if (chosen_layout(options).value_or(Layout::kBaskets) != Layout::kBaskets ||
      options.separator.value_or(' ') != ' ' || (options.no_header && needs_header)) {
    return FileFormat::kDelimited;
  }
  if (opening.others == 0 && opening.integers != 0) {
    return opening.comments == 0 ? FileFormat::kFimi : FileFormat::kSpmf;
  }
  // Reading a few words among integers as FIMI gets them refused, with their line.
  const bool nearly = !options.separator && opening.spaced_integers > opening.others;
  return nearly ? FileFormat::kFimi : FileFormat::kDelimited;
}

void refuse_other_data(const TextFile& file, const Opening& opening) {
  if (file.options().layout || file.options().item) return;
  if (opening.is_most(opening.sequences)) {
    throw DataError(
        compose("{} holds sequences, in which -1 ends each basket and -2 each line. tallyset finds "
                "sets and "
                "no orders, so write each basket, or each sequence, as a line without those marks",
                file.name()));
  }
  if (opening.is_most(opening.features)) {
    throw DataError(compose(
        "{} is in the libsvm format, a class and then index:value pairs. Write each line as its "
        "indexes alone, or pass the sparse matrix from Python",
        file.name()));
  }
}

bool is_json(std::string_view line) {
  const std::string text = std::string(line) + '\n';
  const auto splitter = split_json_lines();
  splitter->start(text);
  try {
    return splitter->next();
  } catch (const DataError&) {
    return false;
  }
}

/// Lines such as ['tea', 'jam'] or {tea,jam}, as Python and R print lists.
void check_for_bracketed_lines(const TextFile& file, const Opening& opening) {
  const ReadOptions& options = file.options();
  const bool has_columns = chosen_layout(options).value_or(Layout::kBaskets) != Layout::kBaskets;
  const auto nests = [](std::string_view line) {
    return line.find("\":") != std::string_view::npos || line.starts_with("[[") ||
           line.starts_with("[{");
  };
  if (options.split || options.separator || has_columns ||
      !opening.is_most(opening.bracketed.size()) || std::ranges::any_of(opening.bracketed, nests) ||
      std::ranges::all_of(opening.bracketed, is_json)) {
    return;
  }
  const std::string separator =
      separator_word(find_list_separator(opening.bracketed, true).value_or(','));
  throw Doubt(compose("the lines of {} are lists in brackets, but not JSON, whose strings have "
                      "double quotes. Say what separates the items:",
                      file.name()),
              {{"each line is a list of items", {{"split", separator}}},
               {"the brackets are part of the items", {{"separator", separator}}}});
}

/// Integers are baskets, unless they have the shape of ids and items, or begin with a size.
void check_integers(TextFile& file, const FilePlan& plan) {
  const Sample sample(file, plan.body, plan.dialect, kSmallSampleBytes);
  const SampleRows rows = sample.rows();
  if (rows.empty()) return;
  if (!std::ranges::all_of(rows[0].cells, reads_as_integer)) {
    const auto other_width = [&](const SampleRow& row) { return row.filled != rows[0].filled; };
    if (std::ranges::any_of(rows, other_width)) return;
    throw Doubt(file.name() + " has a header above its integers. Name the separator:",
                {{"spaces separate the fields", {{"separator", "space"}}}});
  }
  const TableSample table{file.name(), rows, false, rows[0].end.line - 1, {{"separator", "space"}}};
  check_for_id_columns(table);
  check_for_leading_numbers(table);
}

/// Passes over what the user asked to skip, and the line by which Excel learns the separator.
Cursor skip_top(TextFile& file, std::optional<char>& separator) {
  LineReader lines(file, file.start());
  std::size_t skipped = 0;
  while (skipped < file.options().skip_lines.value_or(0) && lines.next()) ++skipped;
  const Cursor start = lines.cursor();
  std::string_view line = lines.next().value_or("");
  if (line.starts_with("```")) {
    throw DataError(file.at_line(
        start.line, "this is a Markdown code fence; remove it and the one that closes it"));
  }
  if (line.size() > 2 && line[0] == '"' && line.back() == '"')
    line = line.substr(1, line.size() - 2);
  if (line.size() > 5 || !fold_case(line).starts_with("sep=")) return start;
  if (!separator && line.size() == 5) separator = line[4];
  return lines.cursor();
}

void plan_arff(TextFile& file, FilePlan& plan) {
  plan.dialect.comments = Comments::kSpmf;
  plan.attributes = read_arff_header(file, plan.body);
  plan.layout = chosen_layout(file.options()).value_or(Layout::kTable);
  for (const ArffAttribute& attribute : plan.attributes) plan.names.push_back(attribute.name);
}

void refuse_columns(const TextFile& file, const FilePlan& plan) {
  if (plan.layout == Layout::kBaskets && !plan.needs_header) return;
  throw UsageError(compose(
      "{} holds {} baskets and has no columns, so other layouts and the options that name a column "
      "do not apply; if its first row is a header, give {@layout}",
      file.name(), describe_format(plan)));
}

}  // namespace

FilePlan plan_file(TextFile& file, Names lookup_names) {
  const ReadOptions& options = file.options();
  std::optional<char> separator = options.separator;
  FilePlan plan{.layout = chosen_layout(options).value_or(Layout::kBaskets)};
  // A file that opens with a comment may have more of them, unless the user asks for every line.
  const bool commented = options.skip_lines != 0U &&
                         is_hash_comment(LineReader(file, file.start()).next().value_or(""));
  plan.body = skip_top(file, separator);
  plan.needs_header = needs_header(options, lookup_names);
  Buffer<char> buffer;
  Lines lines;
  Opening opening;
  for (std::size_t size = kSampleBytes; size <= kLargestSample && !opening.has_data(); size *= 4) {
    lines = file.read_lines(plan.body, size, buffer);
    opening = survey_opening(lines.text);
    if (file.ends_at(lines.end)) break;
  }
  plan.format = recognise_format(opening, options, plan.needs_header);
  if (plan.format != FileFormat::kArff) {
    refuse_other_data(file, opening);
    check_for_bracketed_lines(file, opening);
  }
  if (plan.format == FileFormat::kEmpty && !file.ends_at(lines.end))
    plan.format = FileFormat::kFimi;

  if (plan.format == FileFormat::kEmpty) return plan;
  if (plan.format == FileFormat::kArff) plan_arff(file, plan);
  if (plan.format == FileFormat::kSpmf || plan.format == FileFormat::kUtility)
    plan.dialect.comments = Comments::kSpmf;
  if (plan.format == FileFormat::kLists) plan.dialect.separator = options.split.value_or(',');
  if ((plan.format == FileFormat::kFimi || plan.format == FileFormat::kSpmf) && !options.layout &&
      !(options.separator && opening.others != 0)) {
    check_integers(file, plan);
  }
  if (plan.format == FileFormat::kDelimited) {
    plan_delimited(file, lines.text, separator, plan);
    if (commented && plan.layout == Layout::kBaskets) plan.dialect.comments = Comments::kHash;
  }
  plan.text_labels =
      plan.format == FileFormat::kJsonLines && lines.text.find('"') != std::string_view::npos;
  if (plan.names.empty()) refuse_columns(file, plan);
  plan.columns = plan_columns(plan.names, lookup_names, plan.layout, options, file.name());
  plan.marks_lines = !plan.columns.extra.empty();
  return plan;
}

std::string describe_format(const FilePlan& plan) {
  switch (plan.format) {
    case FileFormat::kEmpty:
      return "";
    case FileFormat::kFimi:
      return "FIMI";
    case FileFormat::kSpmf:
      return "SPMF";
    case FileFormat::kUtility:
      return "SPMF utility";
    case FileFormat::kLists:
    case FileFormat::kDelimited:
      break;
    case FileFormat::kJsonLines:
      return "JSON Lines";
    case FileFormat::kArff:
      return "ARFF";
  }
  const char separator = plan.dialect.separator;
  return separator == kOneColumn ? "one-column" : separator_name(separator) + "-separated";
}

}  // namespace tallyset::reading
