#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/aligned_text.hpp"
#include "base/printable.hpp"
#include "base/text.hpp"
#include "command.hpp"
#include "input_options.hpp"
#include "job.hpp"
#include "tallyset/index.hpp"

namespace tallyset::cli {
namespace {

constexpr std::size_t kMostFrequent = 10;

/// One column of the record, and one line for people unless its text is empty.
struct Fact {
  std::string name;
  std::string text;
  /// A word, a number or JSON, as FrameStyle::literal_columns takes them.
  std::string literal;
};

using Facts = std::vector<Fact>;

Fact word(std::string name, std::string_view value) {
  return {std::move(name), std::string(value), std::string(value)};
}

Fact number(std::string name, std::uint64_t value) {
  return word(std::move(name), std::to_string(value));
}

/// Collects a JSON array or object, and the same for people.
class Listing {
 public:
  void add(const std::string& text, const std::string& json) {
    text_ += (json_.empty() ? "" : ", ") + text;
    json_ += (json_.empty() ? "" : ",") + json;
  }
  [[nodiscard]] Fact fact(std::string name) const {
    return {std::move(name), text_, "[" + json_ + "]"};
  }

 private:
  std::string text_;
  std::string json_;
};

Fact texts(std::string name, std::span<const std::string> values) {
  Listing list;
  for (const std::string& value : values) list.add(printable(value), json_string(value));
  return list.fact(std::move(name));
}

Fact settings(const Source& source) {
  Listing list;
  for (const auto& [name, value] : source.settings()) {
    list.add(printable(name) + " " + display_label(value),
             fmt::format("[{},{}]", json_string(name), json_string(value)));
  }
  return list.fact("read_with");
}

void add_data_facts(const Dataset& data, const ReadReport& report, Facts& facts) {
  const ItemLists& baskets = data.baskets();
  std::size_t largest = 0;
  std::size_t empty = 0;
  for (std::size_t basket = 0; basket < baskets.size(); ++basket) {
    largest = std::max(largest, baskets[basket].size());
    empty += baskets[basket].empty() ? 1 : 0;
  }
  const double mean = static_cast<double>(baskets.items.size()) /
                      static_cast<double>(std::max<std::size_t>(1, baskets.size()));
  facts.insert(facts.begin(),
               {word("layout", layout_name(report.layout)), word("format", report.format)});
  std::vector<std::string> warnings;
  for (const Message& warning : report.warnings) warnings.push_back(warning.text());
  facts.insert(facts.end(), {number("occurrences", baskets.items.size()),
                             {"mean_basket", display_real(mean), json_real(mean)},
                             number("largest_basket", largest),
                             number("empty_baskets", empty),
                             texts("notes", report.notes),
                             {"warnings", "", texts("", warnings).literal}});
}

void add_index_facts(const IndexInfo& info, Facts& facts) {
  Listing by_size;
  for (std::size_t size = 1; size < info.sets_by_size.size(); ++size) {
    by_size.add(std::to_string(info.sets_by_size[size]), std::to_string(info.sets_by_size[size]));
  }
  const bool has_depth = info.kind == Kind::kNdi || info.kind == Kind::kFree;
  facts.insert(
      facts.end(),
      {word("kind", kind_name(info.kind)), word("depth", has_depth ? depth_name(info.depth) : ""),
       word("border", info.border == Border::kNone ? "" : border_name(info.border)),
       number("min_count", info.min_count),
       word("max_size", info.max_size == kUnlimited ? "" : std::to_string(info.max_size)),
       texts("without", info.without), number("sets", info.set_count), by_size.fact("sets_by_size"),
       number("file_size", info.file_size), number("format_version", info.format_version)});
}

void write_for_people(const Facts& facts, const Source& source, std::size_t top, Job& job) {
  std::vector<TableRow> rows;
  for (Fact fact : facts) {
    std::ranges::replace(fact.name, '_', ' ');
    if (!fact.text.empty()) rows.push_back({fact.name, fact.text});
  }
  job.output().write(table_text(rows, {Align::kLeft, Align::kLeft}));
  if (top == 0) return;
  rows = {{"most frequent", "count", "support"}};
  for (Item item = 0; item < top; ++item) {
    const Count count = source.dictionary().counts()[item];
    const double share = static_cast<double>(count) / static_cast<double>(source.basket_count());
    rows.push_back({display_label(source.dictionary().label(item)), std::to_string(count),
                    display_real(100 * share) + "%"});
  }
  job.output().write("\n" + table_text(rows, {Align::kLeft, Align::kRight, Align::kRight}));
}

void write_record(Facts facts, const Dictionary& dictionary, std::size_t top, Job& job) {
  Listing items;
  for (Item item = 0; item < top; ++item) {
    items.add("", fmt::format(R"({{"item":{},"count":{}}})", json_string(dictionary.label(item)),
                              dictionary.counts()[item]));
  }
  facts.push_back(items.fact("most_frequent"));
  Frame frame;
  std::vector<std::string> names;
  for (const Fact& fact : facts) {
    names.push_back(fact.name);
    frame.columns.push_back({fact.name, std::vector<std::string>{fact.literal}});
  }
  job.frames(dictionary, names)(std::move(frame));
}

void run_info(Parser& parser) {
  std::vector<std::string> paths;
  std::size_t top = kMostFrequent;
  ReadOptions read;
  JobOptions options;
  parser.describe(
      "For data: the layout, the baskets and the items, to check how a file is read before mining "
      "it. For an index: also its kind, threshold and sets.");
  parser.example("shop.csv", "How a file is read");
  parser.example("orders.csv --id order --item product --where 'quantity>0'", "An order table");
  parser.example("shop.tally --format jsonl", "What an index holds, as one JSON object");
  parser.positional("SOURCE", paths, "Data files, - for standard input, or an index.");
  parser.option("--top", "K", top, "Show the K most frequent items. Default: 10.");
  add_input_options(parser, read);
  add_job_options(parser, options);
  parser.parse();

  Job job(parser, options);
  const OpenedSource opened = job.open_source(paths, read);
  const Source& source = *opened.source;
  Facts facts{number("baskets", source.basket_count()),
              number("items", source.dictionary().size())};
  if (opened.read.data) add_data_facts(*opened.read.data, opened.read.report, facts);
  if (const auto* index = dynamic_cast<const Index*>(&source))
    add_index_facts(index->info(), facts);
  facts.push_back(settings(source));
  top = std::min(top, source.dictionary().size());
  if (job.format() == Format::kTable) {
    write_for_people(facts, source, top, job);
  } else {
    write_record(std::move(facts), source.dictionary(), top, job);
  }
  job.finish("");
}

const Command kInfo("info", "Show what was read from data, or what an index stores.", run_info);

}  // namespace
}  // namespace tallyset::cli
