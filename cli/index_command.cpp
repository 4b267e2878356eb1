#include <fmt/format.h>

#include <string>
#include <vector>

#include "base/text.hpp"
#include "command.hpp"
#include "input_options.hpp"
#include "job.hpp"
#include "mining_options.hpp"
#include "tallyset/index.hpp"

namespace tallyset::cli {
namespace {

void run_index(Parser& parser) {
  std::vector<std::string> paths;
  MineOptions mining;
  ReadOptions reading;
  JobOptions job_options;
  std::string data_path;
  parser.describe(
      "An index holds a lossless summary of the frequent sets. The other commands take it in place "
      "of the data, at its threshold or above. --kind free gets --border frequent by default. With "
      "--max-size K it is lossless up to K items, and gives intervals beyond.");
  parser.describe(
      "What is lossy is refused: --kind maximal, --top, --with, --min-size, and --border "
      "infrequent at depth 2 or more.");
  parser.example("shop.csv -s 1% -o shop.tally", "Store the non-derivable itemsets.");
  parser.example("shop.csv -c 20 --kind free --border all -o shop.tally",
                 "Also store the counts of the smallest infrequent sets.");
  parser.positional("DATA", paths, "A data file, several, '-' for standard input, or an index.");
  parser.group("Which sets");
  add_threshold_options(parser, mining.threshold);
  add_kind_options(parser, mining);
  add_selection_options(parser, mining);
  add_data_option(parser, data_path);
  add_input_options(parser, reading);
  add_job_options(parser, job_options, Writes::kFile);
  parser.parse();
  check_index_options(mining);

  Job job(parser, job_options);
  if (job.output().is_terminal()) throw UsageError("an index is binary; give -o FILE.tally");
  const auto source = job.open_source(paths, reading, data_path).source;
  const auto index = build_index(*source, mining, job.context());
  job.end_phase("search and encode");
  job.output().write(index->bytes());
  job.output().sync();
  job.end_phase("write");

  const IndexInfo& info = index->info();
  if (info.max_size > mining.max_size) {
    job.hint("it holds closed sets of every size: a small set may take its count from a large one");
  }
  if (info.set_count == 0) {
    job.hint(empty_result_hint(*source, plan_mining(*source, mining, job.context())).text());
  }
  job.finish(fmt::format(
      "{}; stored {} ({}) in {}", describe_threshold(info.min_count, index->basket_count()),
      count_of(info.set_count, "set"), kind_name(info.kind), count_of(info.file_size, "byte")));
}

const Command kIndex("index", "Store a lossless summary that answers without the data.", run_index);

}  // namespace
}  // namespace tallyset::cli
