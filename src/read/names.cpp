#include "read/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

namespace tallyset::reading {

void count_names(const Rows& rows, const Field& field, const Grouping& grouping, const Parts& parts,
                 std::span<const Item> item_of, std::span<ItemFacts> facts) {
  LabelSet names;
  FieldReader<Code> name_of(rows, field,
                            [&](std::string_view cell) { return names.add_text(cell); });
  // Most rows repeat the name that their item had last, and need no look into the map.
  struct Streak {
    Code name = kNoValue;
    Count rows = 0;
  };
  std::vector<Streak> streaks(facts.size());
  std::map<std::pair<Item, Code>, Count> counts;
  const auto begin_streak = [&](Item item, Code name) {
    const Streak ended = std::exchange(streaks[item], {name});
    if (ended.name != kNoValue) counts[{item, ended.name}] += ended.rows;
  };
  for_each_entry(rows, grouping, parts, [&](std::size_t row, Code code, Code, Count weight) {
    const Item item = item_of[code];
    if (const Code name = name_of(row, code); name != streaks[item].name) begin_streak(item, name);
    streaks[item].rows += weight;
  });
  for (Item item = 0; item < facts.size(); ++item) begin_streak(item, kNoValue);
  for (const auto& [of, count] : counts)
    facts[of.first].name_counts.emplace_back(names.labels()[of.second], count);
  for (ItemFacts& known : facts) std::ranges::sort(known.name_counts);
}

void choose_names(const Dictionary& keys, std::span<ItemFacts> facts) {
  for (Item item = 0; item < facts.size(); ++item) {
    const auto& counts = facts[item].name_counts;
    const auto best = std::ranges::max_element(counts, {}, &std::pair<std::string, Count>::second);
    facts[item].name = best == counts.end() ? "" : best->first;
  }
  // Adding a key can bring about a new clash, but hardly ever does.
  for (bool clashed = true; std::exchange(clashed, false);) {
    LabelSet spellings;
    std::vector<std::size_t> uses(2 * facts.size());
    for (Item item = 0; item < facts.size(); ++item) {
      ++uses[spellings.add(keys.key(item))];
      if (facts[item].name == keys.key(item)) facts[item].name.clear();
      if (!facts[item].name.empty()) ++uses[spellings.add(facts[item].name)];
    }
    for (Item item = 0; item < facts.size(); ++item) {
      std::string& name = facts[item].name;
      if (name.empty() || uses[spellings.add(name)] == 1) continue;
      name = fmt::format("{} ({})", name, keys.key(item));
      clashed = true;
    }
  }
}

}  // namespace tallyset::reading
