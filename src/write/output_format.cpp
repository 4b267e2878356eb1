#include "write/output_format.hpp"

#include <string>

#include "base/text.hpp"
#include "tallyset/error.hpp"

namespace tallyset {

Format parse_format(std::string_view name) {
  if (name == "table") return Format::kTable;
  if (name == "csv") return Format::kCsv;
  if (name == "jsonl") return Format::kJsonl;
  if (name == "fimi") return Format::kFimi;
  throw UsageError("unknown format '" + std::string(name) + "'; use table, csv, jsonl or fimi");
}

namespace {

std::string extension_of(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  return dot == std::string_view::npos ? "" : fold_case(path.substr(dot + 1));
}

/// `names` has a space on both sides of each.
bool is_among(const std::string& extension, std::string_view names) {
  return names.find(" " + extension + " ") != std::string_view::npos;
}

[[noreturn]] void refuse(const std::string& extension, std::string_view remedy) {
  throw UsageError(compose("cannot write a .{} file: {}", extension, remedy));
}

}  // namespace

void refuse_foreign_format(std::string_view path, std::string_view remedy) {
  const std::string extension = extension_of(path);
  if (is_among(extension, " 7z br bz2 gz lz4 tar tgz xz zip zst ")) {
    refuse(extension, "write the plain result, or pipe it into the compressor");
  }
  if (is_among(extension,
               " accdb arff arrow avro db3 ddb doc docx dta duckdb feather h5 hdf5 ipc jpg mat mdb "
               "npy npz ods orc parquet pdf pickle pkl png pq rda rdata rds sas7bdat sav sql "
               "sqlite sqlite3 svg tsv xls xlsb xlsm xlsx xml yaml yml ")) {
    refuse(extension, remedy);
  }
}

std::optional<Format> format_of_path(std::string_view path) {
  constexpr std::string_view kRemedy = "name it .csv or .jsonl, or convert the result in Python";
  refuse_foreign_format(path, kRemedy);
  const std::string extension = extension_of(path);
  if (extension == "db") refuse(extension, kRemedy);
  if (extension == "tally") refuse(extension, "'tallyset index' writes those");
  if (is_among(extension, " htm html ")) refuse(extension, "'tallyset report' writes those");
  if (extension == "csv") return Format::kCsv;
  if (extension == "table") return Format::kTable;
  if (is_among(extension, " json jsonl ndjson ")) return Format::kJsonl;
  if (is_among(extension, " dat fimi ")) return Format::kFimi;
  return std::nullopt;
}

}  // namespace tallyset
