#include <sys/stat.h>

#include <algorithm>

#include "base/text.hpp"
#include "command.hpp"
#include "input_options.hpp"
#include "job.hpp"
#include "mining_options.hpp"
#include "rule_options.hpp"
#include "tallyset/error.hpp"
#include "tallyset/recommend.hpp"

namespace tallyset::cli {
namespace {

bool can_read_twice(const std::string& path) {
  struct stat status {};
  return path != "-" && stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

bool knows_any(const Dictionary& known, const Dictionary& given) {
  for (Item item = 0; item < given.size(); ++item) {
    if (known.find(given.label(item))) return true;
  }
  return false;
}

/// Reads the baskets as the source was read. Where the source has columns, the file may also be a
/// plain list of baskets.
ReadResult read_baskets(Job& job, const std::string& path, const ReadOptions& options,
                        const OpenedSource& opened) {
  ReadOptions alike = with_settings(options, opened.source->settings(), Reuse::kNewBaskets);
  alike.keep_ids = true;
  alike.skip_lines.reset();
  if (opened.read.data) alike.layout = opened.read.report.layout;
  if (!alike.layout) alike.layout = alike.id.empty() ? Layout::kBaskets : Layout::kLong;
  if (alike.layout == Layout::kBaskets || !can_read_twice(path))
    return job.read_files({&path, 1}, alike);

  std::exception_ptr failure;
  try {
    ReadResult read = job.read_files({&path, 1}, alike);
    if (knows_any(opened.source->dictionary(), read.data->dictionary())) return read;
  } catch (const UsageError&) {
    failure = std::current_exception();
  } catch (const DataError&) {
    failure = std::current_exception();
  }
  const ReadOptions plain{
      .layout = Layout::kBaskets, .encoding = alike.encoding, .keep_empty = alike.keep_empty};
  ReadResult read = job.read_files({&path, 1}, plain);
  if (failure && !knows_any(opened.source->dictionary(), read.data->dictionary()))
    std::rethrow_exception(failure);
  job.hint("read " + quote(path) + " as a basket a line, since it lacks the source's columns");
  return read;
}

void warn_of_unknown(Job& job, const Dictionary& dictionary, ItemSpan unknown) {
  if (unknown.empty()) return;
  std::vector<std::string> labels;
  for (const Item item : unknown) labels.push_back(quote(dictionary.label(item)));
  job.warn("warning: ignored " + count_of(unknown.size(), "item") +
           " that the source never saw: " + list_words(labels, 5));
}

/// Makes `item` plain text, and puts each basket's id after its number.
void label_suggestions(Frame& frame, const Dictionary& dictionary, std::span<const IdColumn> ids) {
  Column& item = *std::ranges::find(frame.columns, "item", &Column::name);
  std::vector<std::string> labels;
  labels.reserve(frame.size());
  for (const Item each : std::get<ItemLists>(item.values).items)
    labels.emplace_back(dictionary.label(each));
  item.values = std::move(labels);
  if (ids.empty()) return;
  std::vector<std::string> names;
  for (const Count basket : std::get<Buffer<Count>>(frame.columns[0].values)) {
    std::string& name = names.emplace_back();
    for (const IdColumn& id : ids) {
      if (&id != ids.data()) name += ", ";
      if (const Code code = id.cells.codes[basket - 1]; code != kNoValue)
        name += id.cells.values[code];
    }
  }
  frame.columns.insert(frame.columns.begin() + 1, Column{"id", std::move(names)});
}

void run(Parser& parser) {
  std::vector<std::string> paths;
  std::string baskets_path;
  std::string data_path;
  std::size_t top = Recommender::kDefaultTop;
  RuleOptions options;
  ReadOptions read;
  JobOptions job_options;
  parser.describe(
      "For each basket, lists the items that it does not hold and that the rules of SOURCE make "
      "likeliest, each with the rule that suggested it. Without --baskets, it lists what goes with "
      "each single item.");
  parser.example("history.csv", "What buyers of each item also take.");
  parser.example("shop.tally --baskets carts.csv --top 3", "Three suggestions for each cart.");
  parser.positional("SOURCE", paths, "Data files, - for standard input, or an index.");
  parser.option(
      "--baskets", "FILE", baskets_path,
      "The baskets to complete, laid out like the data or a basket a line; - for standard input.");
  parser.option("--top", "K", top, "Suggestions for each basket. Default: 5.");
  parser.option(
      "--by", "MEASURE", [&options](const std::string& name) { options.by = parse_measure(name); },
      "Rank by confidence (the default), lift or any of the --measures.");
  add_threshold_options(parser, options.threshold);
  add_confidence_option(parser, options.min_confidence, "no floor");
  add_rule_options(parser, options);
  add_data_option(parser, data_path);
  add_input_options(parser, read);
  add_job_options(parser, job_options);
  parser.parse();
  if (baskets_path == "-" && std::ranges::count(paths, "-") != 0) {
    throw UsageError("standard input cannot hold both the source and the baskets");
  }

  job_options.reads_other_baskets = parser.given("--baskets");
  Job job(parser, job_options);
  const OpenedSource opened = job.open_source(paths, read, data_path);
  const Dictionary& dictionary = opened.source->dictionary();
  const ReadResult given =
      parser.given("--baskets") ? read_baskets(job, baskets_path, read, opened) : ReadResult();
  if (!given.data) options.max_size = std::min<std::size_t>(options.max_size, 2);
  const Recommender recommender(*opened.source, options, job.context());
  std::string summary = note_rule_search(job, recommender.stats(), *opened.source) + "; " +
                        count_of(recommender.stats().found, "rule") + " gave suggestions for ";

  const FrameSink frames = job.frames(dictionary);
  const FrameSink out = [&](Frame&& frame) {
    label_suggestions(frame, dictionary, given.ids);
    frames(std::move(frame));
  };
  if (given.data) {
    const TranslatedBaskets translated = translate_baskets(*given.data, dictionary);
    warn_of_unknown(job, given.data->dictionary(), translated.unknown);
    summary += std::to_string(recommender.recommend(translated.baskets, top, out, job.context())) +
               " of " + count_of(translated.baskets.size(), "basket");
  } else {
    summary += count_of(recommender.recommend_for_items(top, out, job.context()), "item");
    job.hint("these go with single items; --baskets FILE completes whole baskets");
  }
  job.end_phase("recommending");
  job.finish(summary);
}

const Command kRecommend("recommend", "Suggest items for baskets, each with the rule behind it.",
                         run);

}  // namespace
}  // namespace tallyset::cli
