#include "tallyset/dependence.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analyses/chance/nearer.hpp"
#include "base/aligned_text.hpp"
#include "base/frames.hpp"
#include "base/printable.hpp"
#include "base/text.hpp"
#include "commands/command.hpp"
#include "commands/finding_list.hpp"
#include "commands/shared_options.hpp"

namespace tallyset {
namespace {

std::string joined(const Dictionary& dictionary, ItemSpan items) {
  std::string text;
  for (const Item item : items) {
    text += text.empty() ? "" : ", ";
    text += dictionary.label(item);
  }
  return text;
}

/// Three or more items can depend on each other though their count is as expected. Such a row says
/// which cell stands out, as in "a, b without c: 12 for 3.1 expected".
void add_driving_cells(Frame& sets, const Dictionary& dictionary) {
  std::vector<std::string> texts(sets.size());
  for (std::size_t row = 0; row < texts.size(); ++row) {
    const ItemSpan present = sets.get<ItemLists>("cell_present")[row];
    const ItemSpan absent = sets.get<ItemLists>("cell_absent")[row];
    if (absent.empty() || present.size() + absent.size() == 2) continue;
    texts[row] = joined(dictionary, present) + (present.empty() ? "none of " : " without ") +
                 joined(dictionary, absent) + ": " +
                 std::to_string(sets.get<Buffer<Count>>("cell_count")[row]) + " for " +
                 display_real(sets.get<Buffer<double>>("cell_expected")[row], 3) + " expected";
  }
  if (!std::ranges::all_of(texts, &std::string::empty)) {
    sets.columns.push_back({"stands_out", std::move(texts)});
  }
}

/// The few columns that fit a screen: the count beside what the test expected, and the evidence.
Frame for_people(Frame sets, const DependenceOptions& options, const Dictionary& dictionary) {
  std::vector<std::string_view> names{"items", "count", "estimate", "dependence"};
  if (options.test == DependenceTest::kChi2) {
    if (sets.find("expected_for_size") == nullptr) add_driving_cells(sets, dictionary);
    keep_nearer_expectation(sets);
    keep_nearer_expectation(sets, "check_");
    Buffer<double> ratios = sets.get<Buffer<double>>("expected");
    for (std::size_t row = 0; row < ratios.size(); ++row) {
      ratios[row] = static_cast<double>(sets.get<Buffer<Count>>("count")[row]) / ratios[row];
    }
    sets.columns.push_back({"ratio", std::move(ratios)});
    names = {"items", "count", "expected", "ratio", "p_corrected"};
    if (options.correction == Correction::kNone) names.insert(names.end(), {"chi2", "p"});
  }
  names.insert(names.end(),
               {"value", "check_count", "check_expected", "check_result", "stands_out"});
  return pick_columns(std::move(sets), names);
}

std::string levels_text(const SearchStats& stats, DependenceTest test) {
  std::vector<TableRow> rows = {{"size", "counted", "tested", "extended"}};
  if (test == DependenceTest::kEntropy) rows[0].emplace_back("pruned by quota");
  for (const LevelStats& level : stats.levels) {
    if (level.size < 2) continue;
    rows.push_back({std::to_string(level.size), std::to_string(level.counted),
                    std::to_string(level.candidates), std::to_string(level.free),
                    std::to_string(level.pruned_by_width)});
    rows.back().resize(rows[0].size());
  }
  return table_text(rows, std::vector(rows[0].size(), Align::kRight));
}

class DependenceCommand final : public Command {
 public:
  void declare(Description& description) override {
    description.paragraphs = {
        "Lists, strongest first, the sets whose items occur together more or less often than "
        "chance explains. By default only the minimal ones are listed, and the chance that even "
        "one is a fluke is at most 5%."};
    description.examples = {
        {"shop.csv", "What goes together, at a threshold picked for the file."},
        {"shop.csv --direction apart", "Items that avoid each other."},
        {"shop.tally --test entropy --min-size 3", "What pairs alone do not explain."}};
    add_source(description);
    OptionTable& table = description.options;
    add_threshold_options(table, options_.threshold);
    list_.declare(table);
    table
        .add("test", "NAME", options_.test, parse_dependence_test,
             "chi2 (the default) compares the whole table with independent items. entropy "
             "compares the count with the one that the set's subsets lead one to expect.")
        .one_of("chi2 entropy");
    table.flag("border", options_.border,
               "Also test the infrequent sets whose subsets are all frequent, where substitutes "
               "and exclusions hide.");
    table
        .add("direction", "SIDE", options_.direction, parse_direction,
             "Only the sets that go together, or only those that keep apart. On data, apart "
             "implies {@border}. Default: both.")
        .one_of("together apart both");
    table.flag("sort", options_.sort, "Rank by falling count in place of strength.");
    table.add("min-size", "N", options_.min_size, "Only sets of N or more items.");
    table.add("max-size", "N", options_.max_size, "Only sets of at most N items.");
    table.add("with", "ITEM", options_.with, "Only sets that hold this item.");
    add_without_option(table, options_.without);

    table.group("Chi-squared");
    table.flag("all", options_.all, "List every dependent set, and not only the minimal ones.");
    add_chance_option(table, options_.chance);
    add_share_option(table, "alpha", options_.alpha,
                     "The chance of even one false finding. Default: 0.05.");
    table
        .add("correction", "NAME", options_.correction, parse_correction,
             "search (the default) corrects for the whole search and asks an exact test to agree. "
             "none compares each p with alpha, and so lists many sets by chance.")
        .one_of("search none");
    table.add("df", "N", options_.df, "Degrees of freedom. Default: 2^k - k - 1 for k items.");

    table.group("Entropy");
    add_share_option(
        table, "min-dependence", options_.min_dependence,
        "The least gap between count and estimate, as a share of the baskets. Default: 0.001.");
    table.flag("no-quota", no_quota_, "Do not prune by the support quota. The result is the same.");
  }

  void check(const OptionTable& /*options*/) override {
    options_.quota = !no_quota_;
    options_.top = list_.top();
    check_dependence_options(options_);
    if (options_.sort && list_.by_value()) {
      throw UsageError(compose("{@sort} ranks by count and {@by=value} by value; give one"));
    }
  }

  void run(CommandRun& run) override {
    const Source& source = run.source();
    if (options_.direction == Direction::kApart && source.data() != nullptr) options_.border = true;
    options_.top = list_.begin(run, options_.test == DependenceTest::kEntropy);
    Dependences result = find_dependences(source, options_, run.context());
    run.end_phase("test");
    run.add_stats({.levels = result.stats.levels});
    run.add_stats_text(levels_text(result.stats, options_.test));
    const Message listed = list_.write(run, std::move(result.sets), result.found, [&](Frame sets) {
      return for_people(std::move(sets), options_, source.dictionary());
    });
    summarise(result, listed, run);
  }

 private:
  void summarise(const Dependences& result, const Message& listed, CommandRun& run) const {
    run.fact("test", Message(options_.test == DependenceTest::kChi2 ? "chi2" : "entropy"));
    run.fact("explained_by_size", result.explained_by_size);
    run.fact("tested", result.tested);
    run.found(compose(
        "{}; {} of {} tested{}",
        run.note_threshold(result.min_count, run.source().basket_count(), result.threshold_chosen),
        count_of(result.found, "dependent set"), result.tested, listed));
    if (result.explained_by_size != 0) {
      run.hint(compose("only basket size explains {}; {@chance=independent} lists those too",
                       count_of(result.explained_by_size, "more set")));
    }
    const Message given = option("min-count", std::to_string(result.min_count));
    if (result.pairs_only != 0) {
      run.hint(
          compose("items that are in nearly every basket or copy another item ({} here) were "
                  "tested in pairs only; {} tests them in larger sets too",
                  result.pairs_only, given));
    }
    if (result.stopped_at_size) {
      run.warn(
          compose("sets of more than {} items were too many to test; {} tests them all, "
                  "which may take long",
                  *result.stopped_at_size, given));
    }
    if (options_.direction == Direction::kApart && !options_.border) {
      run.hint(compose("most sets that keep apart are infrequent; {@data} lets them be tested"));
    }
  }

  DependenceOptions options_;
  bool no_quota_ = false;
  FindingList list_{input};
};

}  // namespace

std::unique_ptr<Command> dependence_command() { return std::make_unique<DependenceCommand>(); }

}  // namespace tallyset
