#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "base/tuning.hpp"
#include "command.hpp"
#include "input_options.hpp"
#include "job.hpp"
#include "mining_options.hpp"
#include "read/formula_file.hpp"
#include "tallyset/query.hpp"

namespace tallyset::cli {
namespace {

struct QueryArguments {
  std::string path;
  std::vector<std::string> formulas;
  std::string file;
  std::string data_path;
  ReadOptions reading;
  JobOptions job;
};

void declare(Parser& parser, QueryArguments& arguments) {
  parser.describe(
      "A formula joins labels with & (AND), ^ (XOR) and | (OR), which bind in that order, with ! "
      "(NOT) and parentheses. A label may hold spaces, and goes in double quotes if it holds an "
      "operator.");
  parser.describe(
      "On an index, a formula is exact whenever its items together are frequent. Otherwise the "
      "answer is an interval that holds the true count.");
  parser.example("shop.csv 'whole milk & !yogurt'", "The baskets with one and not the other.");
  parser.example("shop.tally --file questions.txt --data shop.csv",
                 "A batch, with the data for what the index only bounds.");
  parser.positional("SOURCE", arguments.path, "A data file, '-' for standard input, or an index.");
  parser.positional("EXPR", arguments.formulas, "Formulas to count.", Need::kOptional);
  parser.group("Questions");
  parser.option("--file", "FILE", arguments.file,
                "Count these formulas too, one a line; '-' is standard input.");
  add_data_option(parser, arguments.data_path);
  add_input_options(parser, arguments.reading);
  add_job_options(parser, arguments.job);
}

/// For a screen, one column says the count or its interval.
Frame screen_frame(std::span<const std::string_view> formulas, std::span<const Interval> answers) {
  std::vector<std::string> counts;
  for (const Interval& answer : answers) {
    counts.push_back(answer.exact() ? std::to_string(answer.lower)
                                    : fmt::format("between {} and {}", answer.lower, answer.upper));
  }
  Frame frame = query_frame(formulas, answers);
  frame.columns.resize(1);
  frame.columns.push_back({"count", std::move(counts)});
  return frame;
}

void write_answers(std::span<const std::string_view> formulas, std::span<const Interval> answers,
                   const Source& source, Job& job) {
  job.show_all();
  const FrameSink out = job.frames(source.dictionary(), {"count"});
  const auto make_frame = job.format() == Format::kTable ? screen_frame : query_frame;
  for (std::size_t first = 0; first == 0 || first < formulas.size();
       first += tuning::kAnswersPerFrame) {
    const std::size_t size = std::min(tuning::kAnswersPerFrame, formulas.size() - first);
    out(make_frame(formulas.subspan(first, size), answers.subspan(first, size)));
  }
}

void run_query(Parser& parser) {
  QueryArguments arguments;
  declare(parser, arguments);
  parser.parse();
  const bool has_file = parser.given("--file");
  if (arguments.formulas.empty() && !has_file) {
    throw UsageError("give a formula, such as 'milk & !bread', or --file with one a line");
  }
  if (arguments.file == "-" && (arguments.path == "-" || arguments.data_path == "-")) {
    throw UsageError("standard input cannot hold both the formulas and the data");
  }

  Job job(parser, arguments.job);
  FormulaFile file;
  if (has_file) {
    job.use_input(arguments.file);
    file = FormulaFile(arguments.file, arguments.reading, job.context());
  }
  const auto source =
      job.open_source(arguments.path, arguments.reading, arguments.data_path).source;
  const std::size_t typed = arguments.formulas.size();
  std::vector<std::string_view> formulas(arguments.formulas.begin(), arguments.formulas.end());
  for (std::size_t at = 0; at < file.size(); ++at) formulas.push_back(file.formula(at));
  const FormulaNamer name = [&](std::size_t at) {
    return at < typed ? fmt::format("formula {}", at + 1) : file.place(at - typed);
  };
  const std::vector<Interval> answers =
      query(*source, formulas, job.context(), typed > 1 || has_file ? name : FormulaNamer());
  job.end_phase("answer");
  write_answers(formulas, answers, *source, job);
  job.end_phase("write");

  const auto exact = static_cast<std::size_t>(std::ranges::count_if(answers, &Interval::exact));
  std::string found = count_of(exact, "exact count");
  if (exact < answers.size()) {
    found += ", " + count_of(answers.size() - exact, "interval");
    job.hint("the index only bounds what involves infrequent sets; --data DATA settles it");
  }
  if (const Count min_count = source->stored_min_count(); min_count != 0) {
    found = describe_threshold(min_count, source->basket_count()) + "; " + found;
  }
  job.finish(found);
}

const Command kQuery("query", "Count the baskets that satisfy Boolean formulas.", run_query);

}  // namespace
}  // namespace tallyset::cli
