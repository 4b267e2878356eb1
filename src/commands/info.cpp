#include <algorithm>

#include "base/aligned_text.hpp"
#include "base/printable.hpp"
#include "commands/command.hpp"
#include "tallyset/index.hpp"
#include "tallyset/mine.hpp"
#include "write/fact_text.hpp"

namespace tallyset {
namespace {

Fact::Value word(std::string_view text) { return text.empty() ? Fact::Value() : Message(text); }

template <typename Texts>
Fact::List texts(const Texts& values) {
  return fact_list(values, [](const Message& value) { return value; });
}

void add_data_facts(const Dataset& data, const ReadReport& report, Facts& facts) {
  const Baskets& rows = data.baskets();
  Count occurrences = 0;
  Count largest = 0;
  Count empty = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    occurrences += rows[row].size() * rows.weight(row);
    largest = std::max<Count>(largest, rows[row].size());
    empty += rows[row].empty() ? rows.weight(row) : 0;
  }
  const double mean = static_cast<double>(occurrences) /
                      static_cast<double>(std::max<Count>(1, data.basket_count()));
  facts.insert(facts.begin(),
               {{"layout", word(layout_name(report.layout))}, {"format", word(report.format)}});
  facts.insert(facts.end(), {{"occurrences", occurrences},
                             {"mean_basket", mean},
                             {"largest_basket", largest},
                             {"empty_baskets", empty},
                             {"notes", texts(report.notes)},
                             {"warnings", texts(report.warnings)}});
}

void add_index_facts(const IndexInfo& info, Facts& facts) {
  if (info.holds_baskets) {
    facts.insert(facts.end(), {{"kind", word(info.stored_kind())},
                               {"distinct_baskets", info.set_count},
                               {"file_size", Count{info.file_size}},
                               {"format_version", Count{info.format_version}}});
    return;
  }
  const bool has_depth = info.kind == Kind::kNdi || info.kind == Kind::kFree;
  const std::span by_size(info.sets_by_size);
  facts.insert(
      facts.end(),
      {{"kind", word(info.stored_kind())},
       {"depth", has_depth && info.depth == kUnlimited ? word("all") : limit_fact(info.depth)},
       {"border", word(info.border == Border::kNone ? "" : border_name(info.border))},
       {"min_count", info.min_count},
       {"max_size", limit_fact(info.max_size)},
       {"without", texts(info.without)},
       {"sets", info.set_count},
       {"sets_by_size",
        fact_list(by_size.subspan(by_size.empty() ? 0 : 1), [](Count sets) { return sets; })},
       {"file_size", Count{info.file_size}},
       {"format_version", Count{info.format_version}}});
}

std::string text_for_people(const Facts& facts, const Source& source, std::size_t top) {
  std::vector<TableRow> rows;
  for (Fact fact : facts) {
    // Warnings come below the summary.
    const std::string text = fact.name == "warnings" ? "" : fact_text(fact.value);
    std::ranges::replace(fact.name, '_', ' ');
    if (!text.empty()) rows.push_back({fact.name, text});
  }
  std::string settings;
  for (const auto& [name, value] : source.settings()) {
    settings.append(settings.empty() ? "" : ", ").append(printable(name) + " ");
    settings += display_label(value);
  }
  if (!settings.empty()) rows.push_back({"read with", settings});
  std::string text = table_text(rows, {Align::kLeft, Align::kLeft});
  if (top == 0) return text;
  rows = {{"most frequent", "count", "support"}};
  for (Item item = 0; item < top; ++item) {
    const Count count = source.dictionary().counts()[item];
    const double share = static_cast<double>(count) / static_cast<double>(source.basket_count());
    rows.push_back({display_label(source.dictionary().label(item)), std::to_string(count),
                    display_real(100 * share) + "%"});
  }
  return text + "\n" + table_text(rows, {Align::kLeft, Align::kRight, Align::kRight});
}

class InfoCommand final : public Command {
 public:
  void declare(Description& description) override {
    description.paragraphs = {
        "For data: the layout, the baskets and the items, to check how a file is read before "
        "mining it. For an index: also its kind, threshold and sets."};
    description.examples = {
        {"shop.csv", "How a file is read."},
        {"orders.csv --id order --item product --where 'quantity>0'", "An order table."},
        {"shop.tally --format jsonl", "What an index holds, as one JSON object."}};
    add_source(description);
    description.options.add("top", "K", top_, "Show the K most frequent items. Default: 10.");
  }

  void run(CommandRun& run) override {
    const OpenedSource& opened = run.opened();
    const Source& source = *opened.source;
    const Dictionary& dictionary = source.dictionary();
    Facts& facts = run.outcome().facts;
    facts = {{"baskets", source.basket_count()}, {"items", Count{dictionary.size()}}};
    if (opened.read.data) add_data_facts(*opened.read.data, opened.read.report, facts);
    if (const IndexInfo* const index = source.index_info()) add_index_facts(*index, facts);
    const std::size_t top = std::min(top_, dictionary.size());
    if (run.for_people()) return run.output().write(text_for_people(facts, source, top));

    run.fact("read_with", fact_list(source.settings(), [](const auto& setting) {
               return texts(std::vector{setting.first, setting.second});
             }));
    Fact::List items;
    for (Item item = 0; item < top; ++item) {
      items.facts.push_back(
          {{}, Fact::Group{{{"item", ItemFact{item}}, {"count", dictionary.counts()[item]}}}});
    }
    run.fact("most_frequent", std::move(items));
    // A program takes the facts themselves.
    run.records()(run.for_program() ? Frame() : facts_record(facts, dictionary));
  }

 private:
  std::size_t top_ = 10;
};

}  // namespace

std::unique_ptr<Command> info_command() { return std::make_unique<InfoCommand>(); }

}  // namespace tallyset
