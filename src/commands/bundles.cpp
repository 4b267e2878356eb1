#include "tallyset/bundles.hpp"

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "base/frames.hpp"
#include "base/text.hpp"
#include "commands/command.hpp"
#include "commands/finding_list.hpp"
#include "commands/shared_options.hpp"

namespace tallyset {
namespace {

/// The evidence is the pairs, so they are what is set beside chance. The items come last, since a
/// family of variants is a long line.
Frame for_people(Frame bundles) {
  return pick_columns(std::move(bundles), std::to_array<std::string_view>(
                                              {"count", "count_lower", "all", "pair_count",
                                               "pair_expected", "pair_lift", "value", "check_count",
                                               "check_pair_lift", "check_result", "items"}));
}

class BundlesCommand final : public Command {
 public:
  void declare(Description& description) override {
    description.paragraphs = {
        "Lists groups of items that belong together, best first. Every two items of a bundle meet "
        "more often than chance explains, and no item is in two bundles.",
        "count is the baskets with two or more of the items, and all is those with every one. "
        "pair_count is the baskets that two of them share on average, pair_expected is what "
        "chance would give, and pair_lift is their ratio."};
    description.examples = {{"shop.csv", "What goes together."},
                            {"orders.csv --id order --item product --top 20", "The best 20."},
                            {"shop.csv --with pasta", "The bundle that holds pasta."}};
    add_source(description);
    OptionTable& table = description.options;
    add_threshold_options(table, options_.threshold);
    list_.declare(table);
    table.add("with", "ITEM", options_.with, "Only the bundle that holds this item.");
    add_without_option(table, options_.without);
    add_share_option(table, "alpha", options_.alpha,
                     "The chance of even one false pair. Default: 0.05.");
    add_chance_option(table, options_.chance);
  }

  void check(const OptionTable& /*options*/) override {
    options_.top = list_.top();
    check_bundle_options(options_);
  }

  void run(CommandRun& run) override {
    options_.top = list_.begin(run);
    Bundles result = find_bundles(run.source(), options_, run.context());
    run.end_phase("test");
    summarise(result, list_.write(run, std::move(result.bundles), result.found, for_people), run);
  }

 private:
  void summarise(const Bundles& result, const Message& listed, CommandRun& run) const {
    run.fact("tested", result.tested);
    run.fact("linked", result.linked);
    run.fact("explained_by_size", result.explained_by_size);
    run.found(compose(
        "{}; {} from {} of {} tested{}",
        run.note_threshold(result.min_count, run.source().basket_count(), result.threshold_chosen),
        count_of(result.found, "bundle"), count_of(result.linked, "linked pair"), result.tested,
        listed));
    if (result.explained_by_size != 0) {
      run.hint(compose("only basket size explains {}; {@chance=independent} links those too",
                       count_of(result.explained_by_size, "more pair")));
    }
    if (result.open != 0) {
      run.hint(compose("the index only bounds the counts of {}; {@data} settles them",
                       count_of(result.open, "bundle")));
    }
    if (result.found != 0) return;
    run.explain_empty_result(options_.with.empty()
                                 ? Message("no two items go together beyond chance; the mine "
                                           "command lists the commonest sets")
                                 : compose("no bundle holds every {@with} item; the dependence "
                                           "command lists what an item goes with"));
  }

  BundleOptions options_;
  FindingList list_{input};
};

}  // namespace

std::unique_ptr<Command> bundles_command() { return std::make_unique<BundlesCommand>(); }

}  // namespace tallyset
