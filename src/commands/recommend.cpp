#include "tallyset/recommend.hpp"

#include <algorithm>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "commands/checking.hpp"
#include "commands/recommend_options.hpp"
#include "commands/rule_search.hpp"
#include "commands/shared_options.hpp"
#include "platform/input_file.hpp"

namespace tallyset {
namespace {

/// Whether `lines`, a file read as a basket a line, is really laid out in the columns of `alike`.
bool shows_columns(const Dictionary& lines, const Dictionary& known, const ReadOptions& alike) {
  std::vector<std::string> signs;
  if (alike.item && !alike.no_header) signs = {fold_case(*alike.item)};
  if (alike.layout == Layout::kOneHot) signs = {"0", "1", "false", "true"};
  for (Item item = 0; item < lines.size(); ++item) {
    const std::string_view key = lines.key(item);
    if (!known.find(key) && std::ranges::count(signs, fold_case(key)) != 0) return true;
  }
  return false;
}

/// Reads the baskets as the source was read. Where the source has columns, the file may also be a
/// plain list of baskets.
ReadResult read_baskets(CommandRun& run, const std::string& path, const ReadOptions& options) {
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
  ReadResult in_columns;
  try {
    in_columns = run.read_file(path, alike);
    if (knows_any(known, in_columns.data->dictionary())) return in_columns;
  } catch (const UsageError&) {
    failure = std::current_exception();
  } catch (const DataError&) {
    failure = std::current_exception();
  }
  ReadResult read = run.read_file(
      path,
      {.layout = Layout::kBaskets, .encoding = alike.encoding, .keep_empty = alike.keep_empty});
  const Dictionary& lines = read.data->dictionary();
  const bool has_columns = shows_columns(lines, known, alike);
  if (failure && (has_columns || !knows_any(known, lines))) std::rethrow_exception(failure);
  if (has_columns) return in_columns;
  run.hint("read " + quote(path) + " as a basket a line, since it lacks the source's columns");
  return read;
}

void warn_of_unknown(CommandRun& run, const Dictionary& dictionary, ItemSpan unknown) {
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

/// The summary's first part.
Message note_model(CommandRun& run, const Recommender& recommender) {
  const RuleStats& stats = recommender.stats();
  const std::string rules = count_of(stats.found, "rule");
  if (!recommender.ranks_by_score()) return note_rule_search(run, stats) + "; " + rules;
  run.add_stats({.phases = stats.phases});
  Message text = "a score from " + rules;
  if (stats.min_count == 1) return text;
  return run.note_threshold(stats.min_count, run.source().basket_count(), stats.threshold_chosen) +
         "; " + text;
}

class RecommendCommand final : public Command {
 public:
  void declare(Description& description) override {
    description.paragraphs = {
        "For each basket, lists the likeliest items that it does not hold, each with a rule as its "
        "reason. They are ranked by a score that weighs all the evidence in the basket, and a "
        "best-seller that needs no reason has nothing under 'if'. With a threshold, an index, "
        "{@by} or a filter for rules, each item's best rule ranks it instead.",
        "Without {@baskets}, it lists what goes with each single item. With {@check}, it then "
        "says instead how often it finds an item that is hidden in each of the other baskets."};
    description.examples = {
        {"history.csv --baskets carts.csv --top 3", "Three suggestions for each cart."},
        {"history.csv", "What buyers of each item also take."},
        {"history.csv --check-share 20%", "How good the suggestions are."}};
    add_source(description);
    OptionTable& table = description.options;
    table
        .add("baskets", "FILE", baskets_,
             "The baskets to complete, laid out like the data or a basket a line; '-' for standard "
             "input.")
        .as(ValueType::kData);
    table.add("top", "K", top_, "Suggestions for each basket. Default: 5.");
    add_recommender_options(table, options_, ranking_);
    checking_.declare(table);
  }

  void check(const OptionTable& options) override {
    check_threshold(options_.threshold);
    const bool is_taken = std::ranges::count(input.paths, "-") != 0 ||
                          std::ranges::count(options.find("check")->held(), "-") != 0;
    if (baskets_ == "-" && is_taken) {
      throw UsageError("standard input cannot hold both the baskets and other data");
    }
    input.reads_other_baskets = options.given("baskets");
  }

  void run(CommandRun& run) override {
    const Source* const other = checking_.source(run);
    const ReadResult given =
        run.given("baskets") ? read_baskets(run, baskets_, input.reading) : ReadResult();
    if (!given.data && other == nullptr) {
      options_.max_size = std::min<std::size_t>(options_.max_size, 2);
    }
    const Recommender recommender(run.source(), options_, run.context(), ranking_);
    Message summary = note_model(run, recommender);
    std::optional<HitRates> rates;
    if (other != nullptr) rates = measure_hits(recommender, *other, top_, run.context());
    if (rates && !given.data) {
      run.records()(rates->frame());
    } else {
      summary += " gave suggestions for " + suggest(run, recommender, given);
    }
    if (rates) summary += (given.data ? ", and " : " ") + rates->text();
    if (run.source().stored_min_count() != 0 && !recommender.ranks_by_score() && !options_.by) {
      run.hint(compose("each item's best rule ranks it; {@by=score} weighs the whole basket"));
    }
    run.end_phase("recommending");
    run.found(summary);
  }

 private:
  /// Says how many got a suggestion.
  std::string suggest(CommandRun& run, const Recommender& recommender,
                      const ReadResult& given) const {
    const FrameSink out = [&, records = run.records()](Frame&& frame) {
      label_suggestions(frame, given.ids);
      records(std::move(frame));
    };
    if (!given.data) {
      run.hint(compose("these go with single items; {@baskets=FILE} completes whole baskets"));
      return count_of(recommender.recommend_for_items(top_, out, run.context()), "item");
    }
    const TranslatedBaskets translated = translate_baskets(*given.data, recommender.dictionary());
    warn_of_unknown(run, given.data->dictionary(), translated.unknown);
    return std::to_string(recommender.recommend(translated.baskets, top_, out, run.context())) +
           " of " + count_of(translated.baskets.size(), "basket");
  }

  std::string baskets_;
  std::size_t top_ = Recommender::kDefaultTop;
  RuleOptions options_;
  Ranking ranking_ = Ranking::kAutomatic;
  Checking checking_{input};
};

}  // namespace

void add_recommender_options(OptionTable& table, RuleOptions& options, Ranking& ranking) {
  OptionTable of_rules;
  add_rule_options(of_rules, options);
  for (const Option& shared : of_rules.rows()) {
    Option& row = table.add_row(shared.id, shared.value_name, shared.help) = shared;
    if (row.id != "by") continue;
    row.help =
        "Rank by score (the default on data with no threshold), or by each item's best rule: its "
        "confidence (the default otherwise), its lift or any of the {@measures}.";
    row.take = [&ranking, take_measure = shared.take](const std::string& name) {
      if (name != "score") return take_measure(name);
      ranking = Ranking::kScore;
    };
  }
  table.add("then-any", "ITEM", options.then_any,
            "Suggest only items that match this label, or this pattern with *.");
  table.add("without-any", "ITEM", options.without_any,
            "Leave out the items that match this label, or this pattern with *.");
}

std::unique_ptr<Command> recommend_command() { return std::make_unique<RecommendCommand>(); }

}  // namespace tallyset
