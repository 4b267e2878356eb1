#include <bit>

#include "base/aligned_text.hpp"
#include "base/printable.hpp"
#include "base/text.hpp"
#include "commands/set_command.hpp"
#include "commands/shared_options.hpp"
#include "tallyset/tables.hpp"

namespace tallyset {
namespace {

std::string tightness_text(const DeductionRule& rule) {
  if (!rule.tight) return "maybe";
  return *rule.tight ? "yes" : "";
}

Fact::List interval_fact(Interval count) { return {{{{}, count.lower}, {{}, count.upper}}}; }

class ExplainCommand final : public SetCommand {
 public:
  void declare(Description& description) override {
    description.paragraphs = {
        "No cell of a contingency table is negative, and each cell turns that into a bound on the "
        "set's support from those of its subsets. s(a, b) is a support and n the number of "
        "baskets. The tight rules give the best bounds; when those meet, the set is derivable."};
    description.examples = {{"shop.csv 'whole milk' yogurt butter", "All eight rules of a triple."},
                            {"shop.tally a b c d e --depth 2", "Only the short rules."}};
    add_operands(description);
    add_depth_option(description.options, depth_,
                     "Only the rules that negate at most L items. Default: all.");
  }

  void run(CommandRun& run) override {
    const Dictionary& dictionary = run.source().dictionary();
    const Explanation explanation = explain(run.source(), labels, depth_, run.context());
    run.end_phase("count");
    Frame frame = rules_frame(explanation, dictionary);
    if (run.for_people()) {
      run.output().write(
          text(explanation, frame.get<std::vector<std::string>>("terms"), dictionary));
    } else {
      run.records()(std::move(frame));
    }
    run.fact("items", item_facts(explanation.items));
    run.fact("count", interval_fact(explanation.support));
    run.fact("bounds", interval_fact(explanation.bounds));
    run.found(compose("{}; bounds {}; support {}", count_of(explanation.rules.size(), "rule"),
                      interval_text(explanation.bounds), interval_text(explanation.support)));
  }

 private:
  static std::string text(const Explanation& explanation, std::span<const std::string> terms,
                          const Dictionary& dictionary) {
    std::vector<TableRow> rows = {{"depth", "rule", "value", "tight", "terms"}};
    for (std::size_t at = 0; at < explanation.rules.size(); ++at) {
      const DeductionRule& rule = explanation.rules[at];
      const int depth = std::popcount(rule.absent);
      rows.push_back({std::to_string(depth), depth % 2 == 0 ? "at least" : "at most",
                      interval_text(rule.lowest, rule.highest), tightness_text(rule),
                      printable(terms[at])});
    }
    std::string set;
    for (const Item item : explanation.items) {
      set.append(set.empty() ? "" : ", ").append(display_label(dictionary.label(item)));
    }
    const auto [lower, upper] = explanation.bounds;
    return table_text(rows,
                      {Align::kRight, Align::kLeft, Align::kRight, Align::kLeft, Align::kLeft}) +
           compose("\nThe rules put s({}) in [{}, {}]{}. It is {}{}.\n", set, lower, upper,
                   lower == upper ? ", so it is derivable" : "",
                   explanation.support.exact() ? "" : "known to be in ",
                   interval_text(explanation.support))
               .text();
  }

  std::optional<std::size_t> depth_;
};

}  // namespace

std::unique_ptr<Command> explain_command() { return std::make_unique<ExplainCommand>(); }

}  // namespace tallyset
