#include "tallyset/recommend.hpp"

#include <algorithm>
#include <exception>

#include "base/text.hpp"
#include "commands/rule_search.hpp"
#include "commands/shared_options.hpp"
#include "platform/input_file.hpp"

namespace tallyset {
namespace {

bool knows_any(const Dictionary& known, const Dictionary& given) {
  for (Item item = 0; item < given.size(); ++item) {
    if (known.find(given.label(item))) return true;
  }
  return false;
}

/// Reads the baskets as the source was read. Where the source has columns, the file may also be a
/// plain list of baskets.
ReadResult read_baskets(Run& run, const std::string& path, const ReadOptions& options) {
  const OpenedSource& opened = run.opened();
  const Dictionary& known = opened.source->dictionary();
  ReadOptions alike = with_settings(options, opened.source->settings(), Reuse::kNewBaskets);
  alike.keep_ids = true;
  alike.skip_lines.reset();
  if (opened.read.data) alike.layout = opened.read.report.layout;
  if (!alike.layout) alike.layout = alike.id.empty() ? Layout::kBaskets : Layout::kLong;
  const bool can_read_twice = path != "-" && is_regular_file(path);
  if (alike.layout == Layout::kBaskets || !can_read_twice) return run.read_file(path, alike);

  std::exception_ptr failure;
  try {
    ReadResult read = run.read_file(path, alike);
    if (knows_any(known, read.data->dictionary())) return read;
  } catch (const UsageError&) {
    failure = std::current_exception();
  } catch (const DataError&) {
    failure = std::current_exception();
  }
  ReadResult read = run.read_file(
      path,
      {.layout = Layout::kBaskets, .encoding = alike.encoding, .keep_empty = alike.keep_empty});
  if (failure && !knows_any(known, read.data->dictionary())) std::rethrow_exception(failure);
  run.hint("read " + quote(path) + " as a basket a line, since it lacks the source's columns");
  return read;
}

void warn_of_unknown(Run& run, const Dictionary& dictionary, ItemSpan unknown) {
  if (unknown.empty()) return;
  std::vector<std::string> labels;
  for (const Item item : unknown) labels.push_back(quote(dictionary.label(item)));
  run.warn("warning: ignored " + count_of(unknown.size(), "item") +
           " that the source never saw: " + list_words(labels, 5));
}

/// Makes `item` a single label, and puts each basket's id after its number.
void label_suggestions(Frame& frame, std::span<const IdColumn> ids) {
  auto& item = frame.find("item")->values;
  item = Buffer<Item>(std::move(std::get<ItemLists>(item).items));
  if (ids.empty()) return;
  std::vector<std::string> names;
  for (const Count basket : frame.get<Buffer<Count>>("basket")) {
    std::string& name = names.emplace_back();
    for (const IdColumn& id : ids) {
      if (&id != ids.data()) name += ", ";
      if (const Code code = id.cells.codes[basket - 1]; code != kNoValue) {
        name += id.cells.values[code];
      }
    }
  }
  frame.columns.insert(frame.columns.begin() + 1, Column{"id", std::move(names)});
}

class RecommendCommand final : public Command {
 public:
  void declare(Description& description) override {
    description.paragraphs = {
        "For each basket, lists the items that it does not hold and that the rules of the source "
        "make likeliest, each with the rule that suggested it. Without {@baskets}, it lists what "
        "goes with each single item."};
    description.examples = {
        {"history.csv", "What buyers of each item also take."},
        {"shop.tally --baskets carts.csv --top 3", "Three suggestions for each cart."}};
    add_source(description);
    OptionTable& table = description.options;
    table
        .add("baskets", "FILE", baskets_,
             "The baskets to complete, laid out like the data or a basket a line; '-' for standard "
             "input.")
        .as(ValueType::kData);
    table.add("top", "K", top_, "Suggestions for each basket. Default: 5.");
    add_rule_options(table, options_);
  }

  void check(const OptionTable& options) override {
    check_threshold(options_.threshold);
    if (baskets_ == "-" && std::ranges::count(input.paths, "-") != 0) {
      throw UsageError("standard input cannot hold both the source and the baskets");
    }
    input.reads_other_baskets = options.given("baskets");
  }

  void run(Run& run) override {
    const Source& source = run.source();
    const ReadResult given =
        run.given("baskets") ? read_baskets(run, baskets_, input.reading) : ReadResult();
    if (!given.data) options_.max_size = std::min<std::size_t>(options_.max_size, 2);
    const Recommender recommender(source, options_, run.context());
    Message summary =
        compose("{}; {} gave suggestions for ", note_rule_search(run, recommender.stats()),
                count_of(recommender.stats().found, "rule"));
    const FrameSink out = [&, records = run.records()](Frame&& frame) {
      label_suggestions(frame, given.ids);
      records(std::move(frame));
    };
    if (given.data) {
      const TranslatedBaskets translated = translate_baskets(*given.data, source.dictionary());
      warn_of_unknown(run, given.data->dictionary(), translated.unknown);
      summary +=
          compose("{} of {}", recommender.recommend(translated.baskets, top_, out, run.context()),
                  count_of(translated.baskets.size(), "basket"));
    } else {
      summary += count_of(recommender.recommend_for_items(top_, out, run.context()), "item");
      run.hint(compose("these go with single items; {@baskets=FILE} completes whole baskets"));
    }
    run.end_phase("recommending");
    run.found(summary);
  }

 private:
  std::string baskets_;
  std::size_t top_ = Recommender::kDefaultTop;
  RuleOptions options_;
};

}  // namespace

std::unique_ptr<Command> recommend_command() { return std::make_unique<RecommendCommand>(); }

}  // namespace tallyset
