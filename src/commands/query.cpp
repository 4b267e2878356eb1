#include "tallyset/query.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/tuning.hpp"
#include "commands/answer_text.hpp"
#include "commands/command.hpp"
#include "read/formula_file.hpp"

namespace tallyset {
namespace {

/// For a screen, one column says the count, or its estimate and interval.
Frame screen_frame(std::span<const std::string_view> formulas, std::span<const Answer> answers) {
  Words counts;
  for (const auto& [bounds, estimate] : answers) counts.push_back(answer_text(bounds, estimate));
  Frame frame = query_frame(formulas, answers);
  frame.columns.resize(1);
  frame.columns.push_back({"count", std::move(counts)});
  return frame;
}

void write_answers(std::span<const std::string_view> formulas, std::span<const Answer> answers,
                   CommandRun& run) {
  const FrameSink out = run.records(/*whole=*/true);
  const auto make_frame = run.for_people() ? screen_frame : query_frame;
  for (std::size_t first = 0; first == 0 || first < formulas.size();
       first += tuning::kAnswersPerFrame) {
    const std::size_t size = std::min(tuning::kAnswersPerFrame, formulas.size() - first);
    out(make_frame(formulas.subspan(first, size), answers.subspan(first, size)));
  }
}

class QueryCommand final : public Command {
 public:
  void declare(Description& description) override {
    description.paragraphs = {
        "A formula joins labels with & (AND), ^ (XOR) and | (OR), which bind in that order, with ! "
        "(NOT) and parentheses. A label may hold spaces, and goes in double quotes if it holds an "
        "operator.",
        "On an index, a formula is exact whenever its items together are frequent. Otherwise the "
        "answer is an estimate, with an interval that holds the true count."};
    description.examples = {
        {"shop.csv 'whole milk & !yogurt'", "The baskets with one and not the other."},
        {"shop.tally --file questions.txt --data shop.csv",
         "A batch, with the data for what the index only bounds."}};
    add_source(description, Paths::kOne);
    OptionTable& table = description.options;
    description.operands.push_back({"formulas", /*required=*/false});
    table.add("formulas", "EXPR", formulas_, "Formulas to count.");
    table.group("Questions");
    table.add("file", "FILE", file_, "Count these formulas too, one a line; '-' is standard input.")
        .as(ValueType::kPath);
  }

  void check(const OptionTable& /*options*/) override {
    if (file_ == "-" && (std::ranges::count(input.paths, "-") != 0 || input.data == "-")) {
      throw UsageError("standard input cannot hold both the formulas and the data");
    }
  }

  void run(CommandRun& run) override {
    const bool has_file = run.given("file");
    if (formulas_.empty() && !has_file && !run.for_program()) {
      throw UsageError(
          compose("give a formula, such as 'milk & !bread', or {@file} with one a line"));
    }
    const FormulaFile file =
        has_file ? FormulaFile(file_, input.reading, run.context()) : FormulaFile();
    const Source& source = run.source();
    const std::size_t typed = formulas_.size();
    std::vector<std::string_view> formulas(formulas_.begin(), formulas_.end());
    for (std::size_t at = 0; at < file.size(); ++at) formulas.push_back(file.formula(at));
    // A program counts from 0.
    const FormulaNamer name = [&](std::size_t at) {
      return at < typed ? fmt::format("formula {}", run.for_program() ? at : at + 1)
                        : file.place(at - typed);
    };
    const std::vector<Answer> answers =
        estimate(source, formulas, run.context(), typed > 1 || has_file ? name : FormulaNamer());
    run.end_phase("answer");
    write_answers(formulas, answers, run);
    run.end_phase("write");

    const auto exact =
        static_cast<std::size_t>(std::ranges::count_if(answers, &Interval::exact, &Answer::bounds));
    Message found = count_of(exact, "exact count");
    if (exact < answers.size()) {
      found += ", " + count_of(answers.size() - exact, "interval");
      run.hint(
          compose("the index only bounds what involves infrequent sets; {@data=DATA} settles it"));
    }
    if (const Count min_count = source.stored_min_count(); min_count != 0) {
      found = run.note_threshold(min_count, source.basket_count()) + "; " + found;
    }
    run.found(found);
  }

 private:
  std::vector<std::string> formulas_;
  std::string file_;
};

}  // namespace

std::unique_ptr<Command> query_command() { return std::make_unique<QueryCommand>(); }

}  // namespace tallyset
