#include <bit>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "base/aligned_text.hpp"
#include "base/printable.hpp"
#include "base/text.hpp"
#include "command.hpp"
#include "one_set.hpp"
#include "tallyset/mine.hpp"
#include "tallyset/tables.hpp"

namespace tallyset::cli {
namespace {

std::string tightness_text(const DeductionRule& rule) {
  if (!rule.tight) return "maybe";
  return *rule.tight ? "yes" : "";
}

/// The frame's reals are whole numbers that may be negative or unknown, and are written as such.
void write_rule_records(const Explanation& explanation, const Dictionary& dictionary, Job& job) {
  Frame frame = rules_frame(explanation, dictionary);
  std::vector<std::string> literal_columns = {"bound"};
  for (Column& column : frame.columns) {
    const auto* const reals = std::get_if<Buffer<double>>(&column.values);
    if (reals == nullptr) continue;
    std::vector<std::string> numerals;
    for (const double real : *reals) {
      numerals.push_back(std::isnan(real) ? "" : std::to_string(std::llround(real)));
    }
    column.values = std::move(numerals);
    literal_columns.push_back(column.name);
  }
  job.frames(dictionary, std::move(literal_columns))(std::move(frame));
}

void write_explanation(const Explanation& explanation, const Dictionary& dictionary, Job& job) {
  const Frame frame = rules_frame(explanation, dictionary);
  const auto& terms = std::get<std::vector<std::string>>(frame.columns[4].values);
  std::vector<TableRow> rows = {{"depth", "rule", "value", "tight", "terms"}};
  for (std::size_t at = 0; at < explanation.rules.size(); ++at) {
    const DeductionRule& rule = explanation.rules[at];
    const int depth = std::popcount(rule.absent);
    rows.push_back({std::to_string(depth), depth % 2 == 0 ? "at least" : "at most",
                    interval_text(std::to_string(rule.lowest), std::to_string(rule.highest)),
                    tightness_text(rule), printable(terms[at])});
  }
  const std::string set =
      "s(" + joined_labels(dictionary, explanation.items, ~0ULL, display_label, ", ") + ")";
  const auto [lower, upper] = explanation.bounds;
  job.output().write(
      table_text(rows, {Align::kRight, Align::kLeft, Align::kRight, Align::kLeft, Align::kLeft}) +
      "\nThe rules put " + set + " in [" + std::to_string(lower) + ", " + std::to_string(upper) +
      (lower == upper ? "], so it is derivable. It is " : "]. It is ") +
      (explanation.support.exact() ? "" : "known to be in ") + interval_text(explanation.support) +
      ".\n");
}

void run_explain(Parser& parser) {
  parser.describe(
      "No cell of a contingency table is negative, and each cell turns that into a bound on the "
      "set's support from those of its subsets. s(a, b) is a support and n the number of baskets. "
      "The tight rules give the best bounds; when those meet, the set is derivable.");
  parser.example("shop.csv 'whole milk' yogurt butter", "All eight rules of a triple.");
  parser.example("shop.tally a b c d e --depth 2", "Only the short rules.");
  std::optional<std::size_t> depth;
  parser.option(
      "--depth", "L", [&depth](const std::string& name) { depth = parse_depth(name); },
      "Only the rules that negate at most L items. Default: all.");
  SetArguments arguments;
  arguments.parse(parser);

  Job job(parser, arguments.job);
  const auto source = job.open_source(arguments.path, arguments.read, arguments.data_path).source;
  const Explanation explanation = explain(*source, arguments.labels, depth, job.context());
  job.end_phase("count");
  const auto write = job.format() == Format::kTable ? write_explanation : write_rule_records;
  write(explanation, source->dictionary(), job);
  job.finish(count_of(explanation.rules.size(), "rule") + "; bounds " +
             interval_text(explanation.bounds) + "; support " + interval_text(explanation.support));
}

const Command kExplain("explain", "Show how its subsets bound the support of a set.", run_explain);

}  // namespace
}  // namespace tallyset::cli
