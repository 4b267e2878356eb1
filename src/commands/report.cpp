#include "tallyset/report.hpp"

#include "base/text.hpp"
#include "commands/checking.hpp"
#include "commands/command.hpp"
#include "commands/shared_options.hpp"

namespace tallyset {
namespace {

std::string title_of(std::span<const std::string> paths) {
  std::vector<std::string> names;
  for (const std::string& path : paths) {
    names.push_back(path == "-" ? "standard input" : path.substr(path.find_last_of("/\\") + 1));
  }
  return names.empty() ? "Baskets" : list_words(names, 3);
}

class ReportCommand final : public Command {
 public:
  void declare(Description& description) override {
    description.writes = Writes::kFile;
    description.paragraphs = {
        "Makes one page that opens in any browser and needs no network. It leads with the bundles "
        "of items that go together, what keeps apart and a few rules. Below those come lists to "
        "explore, and what was read. With {@value} it shows what each finding earns, and with "
        "{@check-where} or {@check} whether it held."};
    description.examples = {
        {"baskets.csv -o report.html", "A first look at a file."},
        {"orders.csv --id order --item product -s 0.5% --without bag -o report.html",
         "From an order table, leaving out the carrier bags."},
        {"survey.csv --layout table --then-any 'outcome=*' -o report.html",
         "What explains each outcome."}};
    add_source(description);
    OptionTable& table = description.options;
    add_threshold_options(table, options_.threshold);
    add_share_option(table, "min-confidence", options_.min_confidence,
                     "How often a rule must be right, such as 0.8 or 80%. Default: 0.5, or less if "
                     "that leaves few rules.");
    add_without_option(table, options_.without);
    table.add("then-any", "ITEM", options_.then_any,
              "Make the page about what leads to this item, or to those that match a pattern "
              "with *.");
    add_chance_option(table, options_.chance);
    checking_.declare(table);
    table.add("title", "TEXT", options_.title, "The page's heading. Default: the file's name.");
  }

  void check(const OptionTable& /*options*/) override { check_threshold(options_.threshold); }

  void run(CommandRun& run) override {
    const OpenedSource& opened = run.opened();
    const Spelling& spelling = run.output().spelling();
    if (options_.title.empty()) options_.title = title_of(input.paths);
    options_.command = spelling.rerun({});
    if (const ReadResult& read = opened.read; read.data) {
      options_.notes.push_back("Read as " + describe_reading(*read.data, read.report));
      for (const Message& warning : read.report.warnings) {
        options_.notes.push_back("Warning: " + warning.text(spelling));
      }
    }
    options_.check = checking_.source(run);
    Report report = make_report(*opened.source, options_, run.context());
    run.output().write(report.html);
    run.end_phase("report");
    run.fact("html", Message(std::move(report.html)));
    run.fact("bundles", report.bundles);
    run.fact("dependences", report.dependences);
    run.fact("rules", report.rules);
    run.found(compose("{}; {}, {} and {}",
                      run.note_threshold(report.min_count, opened.source->basket_count(),
                                         report.threshold_chosen),
                      count_of(report.bundles, "bundle"),
                      count_of(report.dependences, "dependence"), count_of(report.rules, "rule")));
  }

 private:
  ReportOptions options_;
  Checking checking_{input};
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace tallyset
