#include <cmath>
#include <string>
#include <vector>

#include "base/aligned_text.hpp"
#include "base/printable.hpp"
#include "base/text.hpp"
#include "command.hpp"
#include "job.hpp"
#include "one_set.hpp"
#include "tallyset/tables.hpp"

namespace tallyset::cli {
namespace {

constexpr int kDigits = 7;

/// Writes what has gathered once it is worth a call.
void write_when_large(std::string& text, Job& job) {
  constexpr std::size_t kLarge = 1U << 16U;
  if (text.size() < kLarge) return;
  job.output().write(text);
  text.clear();
}

/// One record. In CSV its two lists are JSON in quoted cells, as in every other result.
void write_table_record(const ContingencyTable& table, const Dictionary& dictionary, Job& job) {
  const bool csv = job.format() == Format::kCsv;
  const auto labels = [&](std::uint64_t mask) {
    return "[" + joined_labels(dictionary, table.items, mask, json_string, ",") + "]";
  };
  std::string text = csv ? "items,cells,chi2,p,entropy,max_entropy\n\"" : R"({"items":)";
  const auto append_json = [&](const std::string& json) { text += csv ? csv_escaped(json) : json; };
  append_json(labels(~0ULL));
  text += csv ? R"(","[)" : R"(,"cells":[)";
  for (std::uint64_t position = 0; position < table.cells.size(); ++position) {
    const Interval cell = table.cells[position];
    std::string json = position == 0 ? "" : ",";
    json += "{\"present\":" + labels(~position) + ",\"absent\":" + labels(position);
    json += ",\"count\":" + (cell.exact() ? std::to_string(cell.lower) : "null");
    json += ",\"expected\":" + json_real(table.expected[position]);
    if (!cell.exact()) {
      json +=
          ",\"lower\":" + std::to_string(cell.lower) + ",\"upper\":" + std::to_string(cell.upper);
    }
    append_json(json + '}');
    write_when_large(text, job);
  }
  text += csv ? "]\"" : "]";
  for (const auto& [name, value] :
       {std::pair("chi2", table.chi2), std::pair("p", table.p), std::pair("entropy", table.entropy),
        std::pair("max_entropy", table.max_entropy)}) {
    text += ',';
    if (!csv) text += json_string(name) + ":";
    if (!csv || !std::isnan(value)) text += json_real(value);
  }
  job.output().write(text + (csv ? "\n" : "}\n"));
}

void write_table_text(const ContingencyTable& table, const Dictionary& dictionary, Job& job) {
  TableRow heading;
  for (const Item item : table.items) heading.push_back(display_label(dictionary.label(item)));
  heading.insert(heading.end(), {"count", "expected"});
  // The first item changes last, as in a truth table.
  const auto row_at = [&](std::size_t line) {
    TableRow row;
    std::size_t position = 0;
    for (std::size_t j = 0; j < table.items.size(); ++j) {
      const std::size_t absent = (line >> (table.items.size() - 1 - j)) & 1U;
      row.emplace_back(absent == 0 ? "yes" : "no");
      position |= absent << j;
    }
    row.push_back(interval_text(table.cells[position]));
    row.push_back(display_real(table.expected[position]));
    return row;
  };
  std::vector<Align> aligns(table.items.size(), Align::kLeft);
  aligns.resize(heading.size(), Align::kRight);
  TableLayout layout(aligns);
  layout.fit(heading);
  for (std::size_t line = 0; line < table.cells.size(); ++line) layout.fit(row_at(line));
  std::string text;
  layout.append_line(text, heading);
  for (std::size_t line = 0; line < table.cells.size(); ++line) {
    layout.append_line(text, row_at(line));
    write_when_large(text, job);
  }
  job.output().write(
      text + "\n" +
      table_text({{"chi-squared", display_real(table.chi2, kDigits)},
                  {"degrees of freedom", display_real(table.degrees_of_freedom)},
                  {"p", display_real(table.p)},
                  {"entropy (nats)", display_real(table.entropy, kDigits)},
                  {"maximum-entropy support", display_real(table.max_entropy, kDigits)}},
                 {Align::kLeft, Align::kLeft}));
}

void run_table(Parser& parser) {
  parser.describe(
      "Counts the baskets for each way of having and lacking the items, beside the count that "
      "independent items would give. The maximum-entropy support is the count to expect of the "
      "whole set from those of its subsets. What an index does not determine is an interval.");
  parser.example("shop.csv 'whole milk' yogurt", "Cross two items.");
  parser.example("shop.tally a b c --format jsonl", "One JSON object, from an index.");
  SetArguments arguments;
  arguments.parse(parser);

  Job job(parser, arguments.job);
  const auto source = job.open_source(arguments.path, arguments.read, arguments.data_path).source;
  const ContingencyTable table = contingency_table(*source, arguments.labels, job.context());
  job.end_phase("count");
  const auto write = job.format() == Format::kTable ? write_table_text : write_table_record;
  write(table, source->dictionary(), job);
  if (std::isnan(table.chi2)) job.hint("the index only bounds some cells; --data settles them");
  job.finish(count_of(table.cells.size(), "cell"));
}

const Command kTable("table", "Show the contingency table of a set, and its statistics.",
                     run_table);

}  // namespace
}  // namespace tallyset::cli
