#include "tallyset/index.hpp"

#include "base/text.hpp"
#include "commands/byte_size.hpp"
#include "commands/command.hpp"
#include "commands/shared_options.hpp"
#include "read/stores.hpp"

namespace tallyset {
namespace {

class IndexCommand final : public Command {
 public:
  void declare(Description& description) override {
    description.writes = Writes::kFile;
    description.paragraphs = {
        "An index holds a lossless summary of the frequent sets. The other commands take it in "
        "place of the data, at its threshold or above. It holds counts and no baskets, which is no "
        "promise of privacy. What is lossy is refused: {@kind=maximal}, {@top}, {@with}, "
        "{@min-size}, and {@border=infrequent} at depth 2 or more.",
        "{@kind=baskets} stores the baskets themselves, and takes no threshold. Every command "
        "treats that store as the data. To append, give the store with the new files, and name it "
        "in {@output} too."};
    description.examples = {
        {"shop.csv -s 1% -o shop.tally", "Store the non-derivable itemsets."},
        {"shop.csv --max-bytes 20K -o shop.tally", "Store as many of them as fit."},
        {"shop.csv --kind baskets -o all.tally", "Store the baskets."},
        {"all.tally june.csv --kind baskets -o all.tally", "Append to that store."}};
    add_source(description);
    OptionTable& table = description.options;
    table.group("What to store");
    add_threshold_options(table, options_.threshold);
    table
        .add("max-bytes", "SIZE", max_bytes_, parse_size,
             "In place of a threshold: take the lowest whose file fits, such as 500K or 20M.")
        .as(ValueType::kBytes);
    Option& kind =
        table.add_row("kind", "KIND",
                      "ndi (non-derivable sets, the default), free, closed, frequent or baskets.");
    kind.one_of("ndi free closed maximal frequent baskets").take = [this](const std::string& name) {
      stores_baskets_ = name == "baskets";
      if (!stores_baskets_) options_.kind = parse_kind(name);
    };
    add_depth_option(table, options_.depth,
                     "The deepest deduction rules to use: a number or 'all'. Default: all for ndi, "
                     "and 1 for free.");
    table
        .add("border", "PART", options_.border, parse_border,
             "With {@kind=free}, the part of the border to add: frequent (the default), "
             "infrequent, generators or all.")
        .one_of("frequent infrequent generators all");
    table.add("max-size", "N", options_.max_size,
              "Be lossless up to N items, and give estimates beyond.");
    add_without_option(table, options_.without);
    table.group("Lossy, so only for mine");
    table.add("top", "K", options_.top, "Refused.");
    table.add("min-size", "N", options_.min_size, "Refused above 1.");
    table.add("with", "ITEM", options_.with, "Refused.");
  }

  void check(const OptionTable& options) override {
    if (!stores_baskets_) {
      if (max_bytes_) check_budget_options(options_);
      return check_index_options(options_);
    }
    for (const char* const id : {"min-count", "min-support", "max-bytes", "depth", "border",
                                 "max-size", "top", "min-size", "with"}) {
      if (!options.given(id)) continue;
      throw UsageError(
          compose("{@kind=baskets} stores every basket whole, so it takes no {}", option(id)));
    }
  }

  [[nodiscard]] bool may_replace(const std::string& path, Context& context) const override {
    return stores_baskets_ && reading::is_store_file(path, context);
  }

  void run(CommandRun& run) override {
    const Source& source = run.source();
    Context& context = run.context();
    const auto index = stores_baskets_ ? store_baskets(source, options_.without, context)
                       : max_bytes_    ? build_index_within(source, options_, *max_bytes_, context)
                                       : build_index(source, options_, context);
    run.end_phase(stores_baskets_ ? "encode" : "search and encode");
    run.output().write(index->bytes());
    run.outcome().built = index;
    run.end_phase("write");

    const IndexInfo& info = index->info();
    const std::string size = count_of(info.file_size, "byte");
    if (stores_baskets_) {
      return run.found(compose("stored {} ({} distinct) in {}",
                               count_of(index->basket_count(), "basket"), info.set_count, size));
    }
    add_hints(info, run);
    run.found(compose("{}{}; stored {} ({}) in {}",
                      run.note_threshold(info.min_count, index->basket_count()),
                      max_bytes_ ? ", the lowest that fits" : "", count_of(info.set_count, "set"),
                      info.stored_kind(), size));
  }

 private:
  void add_hints(const IndexInfo& info, CommandRun& run) const {
    const Source& source = run.source();
    if (info.max_size > options_.max_size) {
      run.hint(
          "it holds closed sets of every size: a small set may take its count from a large one");
    }
    if (info.set_count == 0 && !max_bytes_) {
      run.explain_empty_result(
          empty_result_hint(source, plan_mining(source, options_, run.context())));
    }
    if (store_is_below(source, info.file_size, run.context())) {
      run.hint(
          compose("the baskets themselves would be smaller than this index, and answer "
                  "everything exactly; {@kind=baskets} stores them"));
    }
    run.end_phase("compare with the baskets");
  }

  MineOptions options_;
  std::optional<std::size_t> max_bytes_;
  bool stores_baskets_ = false;
};

}  // namespace

std::unique_ptr<Command> index_command() { return std::make_unique<IndexCommand>(); }

}  // namespace tallyset
