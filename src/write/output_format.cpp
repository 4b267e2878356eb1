#include "write/output_format.hpp"

#include <algorithm>
#include <cctype>
#include <string>

#include "tallyset/error.hpp"

namespace tallyset {

Format parse_format(std::string_view name) {
  if (name == "table") return Format::kTable;
  if (name == "csv") return Format::kCsv;
  if (name == "jsonl") return Format::kJsonl;
  if (name == "fimi") return Format::kFimi;
  throw UsageError("unknown format '" + std::string(name) + "'; use table, csv, jsonl or fimi");
}

std::optional<Format> format_of_path(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  if (dot == std::string_view::npos) return std::nullopt;
  std::string extension(path.substr(dot + 1));
  for (char& letter : extension) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, extension) != names.end();
  };
  if (extension == "csv") return Format::kCsv;
  if (extension == "table") return Format::kTable;
  if (is_one_of({"jsonl", "ndjson", "json"})) return Format::kJsonl;
  if (is_one_of({"fimi", "dat"})) return Format::kFimi;

  const std::string refusal = "cannot write a ." + extension + " file: ";
  if (is_one_of({"gz", "zst", "xz", "bz2", "zip"})) {
    throw UsageError(refusal + "leave out -o and pipe the output into the compressor");
  }
  if (extension == "tally") throw UsageError(refusal + "'tallyset index' writes those");
  if (extension == "html") throw UsageError(refusal + "'tallyset report' writes those");
  if (is_one_of({"tsv", "xlsx", "xls", "parquet", "feather", "arrow"})) {
    throw UsageError(refusal + "name it .csv or .jsonl, or convert the result in Python");
  }
  return std::nullopt;
}

}  // namespace tallyset
