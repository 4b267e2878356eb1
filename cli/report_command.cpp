#include "base/text.hpp"
#include "command.hpp"
#include "input_options.hpp"
#include "job.hpp"
#include "mining_options.hpp"
#include "rule_options.hpp"
#include "tallyset/report.hpp"

namespace tallyset::cli {
namespace {

std::string title_of(std::span<const std::string> paths) {
  std::vector<std::string> names;
  for (const std::string& path : paths) {
    names.push_back(path == "-" ? "standard input" : path.substr(path.rfind('/') + 1));
  }
  return list_words(names, 3);
}

void run(Parser& parser) {
  std::vector<std::string> paths;
  std::string data_path;
  ReportOptions options;
  ReadOptions read;
  JobOptions job_options;
  parser.describe(
      "Writes one page that opens in any browser and needs no network: the main findings, the "
      "items that depend on each other, rules to explore, what was read, and how far the data "
      "condenses. With no threshold, one is chosen that finishes in seconds.");
  parser.example("baskets.csv -o report.html", "A first look at a file.");
  parser.example("orders.csv --id order --item product -s 0.5% --without bag -o report.html",
                 "From an order table, leaving out the carrier bags.");
  parser.positional("SOURCE", paths, "Data files, - for standard input, or an index.");
  add_threshold_options(parser, options.threshold);
  add_confidence_option(parser, options.min_confidence, "0.5, or less if that leaves few rules");
  parser.option("--without", "ITEM", options.without,
                "Leave ITEM out of the findings. Repeatable.");
  parser.option("--title", "TEXT", options.title, "The page's heading. Default: the file's name.");
  add_data_option(parser, data_path);
  add_input_options(parser, read);
  add_job_options(parser, job_options, Writes::kFile);
  parser.parse();

  Job job(parser, job_options);
  const OpenedSource opened = job.open_source(paths, read, data_path);
  if (options.title.empty()) options.title = title_of(paths);
  options.command = parser.command_line();
  if (opened.read.data) {
    options.notes.push_back("Read as " + describe_reading(*opened.read.data, opened.read.report));
    for (const Message& warning : opened.read.report.warnings)
      options.notes.push_back("Warning: " + warning.text());
  }
  const Report report = make_report(*opened.source, options, job.context());
  job.output().write(report.html);
  job.end_phase("report");
  job.finish(describe_threshold(report.min_count, opened.source->basket_count()) +
             (report.threshold_chosen ? ", chosen since no -c or -s was given; " : "; ") +
             count_of(report.dependences, "dependence") + " and " + count_of(report.rules, "rule"));
}

const Command kReport("report", "Write the findings as one HTML page to explore.", run);

}  // namespace
}  // namespace tallyset::cli
