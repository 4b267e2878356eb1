#include <cmath>

#include "base/aligned_text.hpp"
#include "base/printable.hpp"
#include "base/text.hpp"
#include "base/tuning.hpp"
#include "commands/answer_text.hpp"
#include "commands/set_command.hpp"
#include "tallyset/tables.hpp"

namespace tallyset {
namespace {

constexpr int kDigits = 7;

/// The whole table as one record.
Frame table_record(const ContingencyTable& table) {
  ItemLists items;
  items.push_back(table.items);
  CellTables cells{.offsets = {0, table.cells.size()},
                   .cells = {table.cells.begin(), table.cells.end()},
                   .expected = {table.expected.begin(), table.expected.end()},
                   .estimates = {table.estimates.begin(), table.estimates.end()}};
  Frame frame{{{"items", std::move(items)},
               {"cells", {}},
               {"chi2", Buffer<double>{table.chi2}},
               {"p", Buffer<double>{table.p}},
               {"entropy", Buffer<double>{table.entropy}},
               {"max_entropy", Buffer<double>{table.max_entropy}}}};
  frame.columns[1].values = std::move(cells);
  return frame;
}

class TableCommand final : public SetCommand {
 public:
  void declare(Description& description) override {
    description.paragraphs = {
        "Counts the baskets for each way of having and lacking the items, beside the count that "
        "independent items would give. The maximum-entropy support is the count to expect of the "
        "whole set from those of its subsets. A cell that an index leaves open gets an estimate "
        "and an interval."};
    description.examples = {{"shop.csv 'whole milk' yogurt", "Cross two items."},
                            {"shop.tally a b c --format jsonl", "One JSON object, from an index."}};
    add_operands(description);
  }

  void run(CommandRun& run) override {
    const ContingencyTable table = contingency_table(run.source(), labels, run.context());
    run.end_phase("count");
    if (run.for_people()) {
      write_text(table, run.source().dictionary(), run.output());
    } else {
      run.records()(run.for_program() ? cells_frame(table) : table_record(table));
    }
    run.fact("items", item_facts(table.items));
    run.fact("chi2", table.chi2);
    run.fact("df", table.degrees_of_freedom);
    run.fact("p", table.p);
    run.fact("entropy", table.entropy);
    run.fact("max_entropy", table.max_entropy);
    if (std::isnan(table.chi2)) {
      run.hint(compose("the index only bounds some cells; {@data} settles them"));
    }
    run.found(count_of(table.cells.size(), "cell"));
  }

 private:
  static void write_text(const ContingencyTable& table, const Dictionary& dictionary,
                         Output& output) {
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
      row.push_back(answer_text(table.cells[position],
                                table.estimates.empty() ? 0 : table.estimates[position]));
      row.push_back(display_real(table.expected[position]));
      return row;
    };
    std::vector<Align> aligns(table.items.size(), Align::kLeft);
    aligns.resize(heading.size(), Align::kRight);
    TableLayout layout(aligns);
    layout.fit(heading);
    for (std::size_t line = 0; line < table.cells.size(); ++line) layout.fit(row_at(line));
    TextBuffer text;
    layout.append_row(text, heading);
    for (std::size_t line = 0; line < table.cells.size(); ++line) {
      layout.append_row(text, row_at(line));
      if (text.size() >= tuning::kWriteBytes) output.write(std::exchange(text, {}).view());
    }
    output.write(std::string(text.view()) + "\n" +
                 table_text({{"chi-squared", display_real(table.chi2, kDigits)},
                             {"degrees of freedom", display_real(table.degrees_of_freedom)},
                             {"p", display_real(table.p)},
                             {"entropy (nats)", display_real(table.entropy, kDigits)},
                             {"maximum-entropy support", display_real(table.max_entropy, kDigits)}},
                            {Align::kLeft, Align::kLeft}));
  }
};

}  // namespace

std::unique_ptr<Command> table_command() { return std::make_unique<TableCommand>(); }

}  // namespace tallyset
