#include <array>

#include "commands/command.hpp"

namespace tallyset {

std::unique_ptr<Command> bundles_command();
std::unique_ptr<Command> dependence_command();
std::unique_ptr<Command> explain_command();
std::unique_ptr<Command> index_command();
std::unique_ptr<Command> info_command();
std::unique_ptr<Command> mine_command();
std::unique_ptr<Command> query_command();
std::unique_ptr<Command> recommend_command();
std::unique_ptr<Command> report_command();
std::unique_ptr<Command> rules_command();
std::unique_ptr<Command> sizes_command();
std::unique_ptr<Command> table_command();

std::span<const CommandEntry> commands() {
  static constexpr auto kCommands = std::to_array<CommandEntry>({
      {"bundles", "List the groups of items that go together.", bundles_command},
      {"dependence", "Find the sets whose items depend on each other.", dependence_command},
      {"explain", "Show how its subsets bound the support of a set.", explain_command},
      {"index", "Store a lossless summary that answers without the data.", index_command},
      {"info", "Show what was read from data, or what an index stores.", info_command},
      {"mine", "List the itemsets of one kind, with their counts.", mine_command},
      {"query", "Count the baskets that satisfy Boolean formulas.", query_command},
      {"recommend", "Suggest items for baskets, each with the rule behind it.", recommend_command},
      {"report", "Write the findings as one HTML page to explore.", report_command},
      {"rules", "List association rules: if these items, then that one.", rules_command},
      {"sizes", "Bound the size of sets, and compare the representations.", sizes_command},
      {"table", "Show the contingency table of a set, and its statistics.", table_command},
  });
  return kCommands;
}

}  // namespace tallyset
