#include "read/file_plan.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "read/read_options.hpp"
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

  [[nodiscard]] bool has_data() const { return integers + others != 0; }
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
    } else if (holds_only_integers(line.substr(0, kSampleBytes))) {
      ++opening.integers;
      opening.spaced_integers += line.find(' ') == std::string_view::npos ? 0 : 1;
    } else {
      ++opening.others;
      opening.json += looks_like_json(line) ? 1 : 0;
    }
  }
  return opening;
}

FileFormat recognise_format(const Opening& opening, const ReadOptions& options) {
  if (opening.first.empty()) return FileFormat::kEmpty;
  if (starts_arff(opening.first_statement)) return FileFormat::kArff;
  if (opening.first.starts_with("@CONVERTED_FROM") || opening.first.starts_with("@ITEM=")) {
    return FileFormat::kSpmf;
  }
  if (!options.separator && (looks_like_json(opening.first) || opening.json * 2 > opening.others))
    return FileFormat::kJsonLines;
  if (chosen_layout(options).value_or(Layout::kBaskets) != Layout::kBaskets ||
      options.separator.value_or(' ') != ' ') {
    return FileFormat::kDelimited;
  }
  if (opening.others == 0 && opening.integers != 0) {
    return opening.comments == 0 ? FileFormat::kFimi : FileFormat::kSpmf;
  }
  // Reading a few words among integers as FIMI gets them refused, with their line.
  const bool nearly = !options.separator && opening.spaced_integers > opening.others;
  return nearly ? FileFormat::kFimi : FileFormat::kDelimited;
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
  plan.attributes = read_arff_header(file, plan.body);
  plan.layout = chosen_layout(file.options()).value_or(Layout::kTable);
  for (const ArffAttribute& attribute : plan.attributes) plan.names.push_back(attribute.name);
}

void refuse_columns(const TextFile& file, const FilePlan& plan) {
  const ReadOptions& options = file.options();
  if (chosen_layout(options).value_or(Layout::kBaskets) == Layout::kBaskets &&
      options.where.empty() && options.ignore.empty()) {
    return;
  }
  throw UsageError(
      compose("{} holds {} baskets and has no columns, so {@id}, {@where}, {@ignore} and other "
              "layouts do not apply; if its first row is a header, give {@layout}",
              file.name(), describe_format(plan)));
}

}  // namespace

FilePlan plan_file(TextFile& file) {
  std::optional<char> separator = file.options().separator;
  FilePlan plan{.layout = chosen_layout(file.options()).value_or(Layout::kBaskets),
                .body = skip_top(file, separator)};
  Buffer<char> buffer;
  Lines lines;
  Opening opening;
  for (std::size_t size = kSampleBytes; size <= kLargestSample && !opening.has_data(); size *= 4) {
    lines = file.read_lines(plan.body, size, buffer);
    opening = survey_opening(lines.text);
    if (file.ends_at(lines.end)) break;
  }
  plan.format = recognise_format(opening, file.options());
  if (plan.format == FileFormat::kEmpty && !file.ends_at(lines.end))
    plan.format = FileFormat::kFimi;

  if (plan.format == FileFormat::kEmpty) return plan;
  if (plan.format == FileFormat::kArff) plan_arff(file, plan);
  if (plan.format == FileFormat::kDelimited) plan_delimited(file, lines.text, separator, plan);
  plan.text_labels =
      plan.format == FileFormat::kJsonLines && lines.text.find('"') != std::string_view::npos;
  if (plan.format == FileFormat::kEmpty) return plan;
  if (plan.names.empty()) {
    refuse_columns(file, plan);
  } else {
    plan.columns = plan_columns(plan.names, plan.layout, file.options(), file.name());
  }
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
    case FileFormat::kJsonLines:
      return "JSON Lines";
    case FileFormat::kArff:
      return "ARFF";
    case FileFormat::kDelimited:
      break;
  }
  return separator_name(plan.separator) + "-separated";
}

}  // namespace tallyset::reading
