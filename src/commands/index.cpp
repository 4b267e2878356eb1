#include "tallyset/index.hpp"

#include "base/text.hpp"
#include "commands/command.hpp"
#include "commands/shared_options.hpp"

namespace tallyset {
namespace {

class IndexCommand final : public Command {
 public:
  void declare(Description& description) override {
    description.writes = Writes::kFile;
    description.paragraphs = {
        "An index holds a lossless summary of the frequent sets. The other commands take it in "
        "place of the data, at its threshold or above. {@kind=free} gets {@border=frequent} by "
        "default. With {@max-size=K} it is lossless up to K items, and gives intervals beyond.",
        "What is lossy is refused: {@kind=maximal}, {@top}, {@with}, {@min-size}, and "
        "{@border=infrequent} at depth 2 or more."};
    description.examples = {{"shop.csv -s 1% -o shop.tally", "Store the non-derivable itemsets."},
                            {"shop.csv -c 20 --kind free --border all -o shop.tally",
                             "Also store the counts of the smallest infrequent sets."}};
    add_source(description);
    description.options.group("Which sets");
    add_search_options(description.options, options_);
  }

  void check(const OptionTable& /*options*/) override { check_index_options(options_); }

  void run(Run& run) override {
    const Source& source = run.source();
    const auto index = build_index(source, options_, run.context());
    run.end_phase("search and encode");
    run.output().write(index->bytes());
    run.outcome().built = index;
    run.end_phase("write");

    const IndexInfo& info = index->info();
    if (info.max_size > options_.max_size) {
      run.hint(
          "it holds closed sets of every size: a small set may take its count from a large one");
    }
    if (info.set_count == 0) {
      run.explain_empty_result(
          empty_result_hint(source, plan_mining(source, options_, run.context())));
    }
    run.found(compose(
        "{}; stored {} ({}) in {}", run.note_threshold(info.min_count, index->basket_count()),
        count_of(info.set_count, "set"), kind_name(info.kind), count_of(info.file_size, "byte")));
  }

 private:
  MineOptions options_;
};

}  // namespace

std::unique_ptr<Command> index_command() { return std::make_unique<IndexCommand>(); }

}  // namespace tallyset
