#include "read/join_parts.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "read/names.hpp"
#include "tallyset/error.hpp"
#include "tallyset/labels.hpp"

namespace tallyset::reading {
namespace {

using Datasets = std::span<const std::shared_ptr<const Dataset>>;

/// The keys of a file are all integers or all text. Only data in memory mixes them.
bool has_only_text(const Dictionary& dictionary) {
  for (Item item = 0; item < dictionary.size(); ++item) {
    if (dictionary.entry(item).type != LabelType::kText) return false;
  }
  return dictionary.size() != 0;
}

/// The dictionary of all the parts without its facts, and what each part's items are in it.
struct JoinedItems {
  Dictionary dictionary;
  std::vector<std::vector<Item>> numbers;
};

JoinedItems join_items(Datasets parts, bool ignore_case) {
  const bool all_text = std::ranges::any_of(
      parts, [](const auto& part) { return has_only_text(part->dictionary()); });
  LabelSet keys;
  std::vector<DictionaryEntry> entries;
  // Of several spellings, an item takes the one of the part that holds it most often.
  std::vector<Count> spelled;
  JoinedItems joined;
  for (const auto& part : parts) {
    std::vector<Item>& codes = joined.numbers.emplace_back();
    for (Item item = 0; item < part->dictionary().size(); ++item) {
      const DictionaryEntry own = part->dictionary().entry(item);
      const Code code = ignore_case ? keys.add(fold_case(own.label)) : keys.add(own.label);
      codes.push_back(code);
      if (code == entries.size()) {
        entries.push_back({own.label, own.type});
        spelled.push_back(0);
      }
      DictionaryEntry& entry = entries[code];
      entry.count += own.count;
      if (all_text || own.type == LabelType::kText) entry.type = LabelType::kText;
      if (own.count > spelled[code] || (own.count == spelled[code] && own.label < entry.label)) {
        entry.label = own.label;
        spelled[code] = own.count;
      }
    }
  }
  Buffer<Item> numbers;
  joined.dictionary = Dictionary(entries, &numbers);
  for (std::vector<Item>& codes : joined.numbers) {
    for (Item& code : codes) code = numbers[code];
  }
  return joined;
}

/// A column is known by what comes before the first = of its items. It stays one only if each part
/// has all those items in one column.
void join_columns(Datasets parts, const JoinedItems& joined, std::span<ItemFacts> facts) {
  const auto name_of = [&](Item item) {
    const std::string_view key = joined.dictionary.key(item);
    return key.substr(0, key.find('='));
  };
  std::map<std::string_view, std::uint32_t> columns;
  for (std::size_t at = 0; at < parts.size(); ++at) {
    const std::span<const ItemFacts> own = parts[at]->dictionary().facts();
    std::map<std::string_view, std::uint32_t> own_columns;
    for (Item item = 0; item < joined.numbers[at].size(); ++item) {
      const std::string_view name = name_of(joined.numbers[at][item]);
      const std::uint32_t column = own.empty() ? 0 : own[item].column;
      const auto next = static_cast<std::uint32_t>(columns.size() + 1);
      std::uint32_t& number = columns.try_emplace(name, next).first->second;
      if (column == 0 || own_columns.try_emplace(name, column).first->second != column) number = 0;
    }
  }
  for (Item item = 0; item < facts.size(); ++item) facts[item].column = columns[name_of(item)];
}

void add_name_counts(const ItemFacts& part, ItemFacts& whole) {
  std::map<std::string, Count> counts(whole.name_counts.begin(), whole.name_counts.end());
  for (const auto& [name, count] : part.name_counts) counts[name] += count;
  whole.name_counts.assign(counts.begin(), counts.end());
}

std::vector<ItemFacts> join_facts(Datasets parts, const JoinedItems& joined) {
  if (std::ranges::all_of(parts,
                          [](const auto& part) { return part->dictionary().facts().empty(); }))
    return {};
  std::vector<ItemFacts> facts(joined.dictionary.size());
  std::vector<bool> seen(facts.size());
  for (std::size_t at = 0; at < parts.size(); ++at) {
    const std::span<const ItemFacts> all = parts[at]->dictionary().facts();
    const std::vector<Item>& numbers = joined.numbers[at];
    for (Item item = 0; item < numbers.size(); ++item) {
      ItemFacts own = all.empty() ? ItemFacts() : all[item];
      ItemFacts& whole = facts[numbers[item]];
      whole.tag |= own.tag;
      add_name_counts(own, whole);
      // A tag is an item's own only if it is so in every part that has the item.
      for (Item& tag : own.own_tags) tag = numbers[tag];
      std::ranges::sort(own.own_tags);
      if (!seen[numbers[item]]) whole.own_tags = own.own_tags;
      seen[numbers[item]] = true;
      std::erase_if(whole.own_tags,
                    [&](Item tag) { return !std::ranges::binary_search(own.own_tags, tag); });
    }
  }
  join_columns(parts, joined, facts);
  choose_names(joined.dictionary, facts);
  return facts;
}

}  // namespace

Dataset join_parts(Datasets parts, const ReadSettings& settings, bool ignore_case,
                   Context& context) {
  std::size_t rows = 0;
  std::size_t entries = 0;
  for (const auto& part : parts) {
    rows += part->row_count();
    entries += part->baskets().items.size();
  }
  if (rows > kMaxBaskets) {
    throw LimitError(compose("the parts have more than {} distinct baskets", kMaxBaskets));
  }
  context.require_memory(entries * sizeof(Item) + 2 * rows * sizeof(Count), "joining the parts");
  const JoinedItems joined = join_items(parts, ignore_case);
  Baskets baskets;
  baskets.items.reserve(entries);
  for (std::size_t at = 0; at < parts.size(); ++at) {
    context.checkpoint();
    const Baskets& own = parts[at]->baskets();
    const std::size_t start = baskets.items.size();
    for (const Item item : own.items) baskets.items.push_back(joined.numbers[at][item]);
    for (std::size_t row = 0; row < own.size(); ++row) {
      baskets.offsets.push_back(start + own.offsets[row + 1]);
      baskets.weights.push_back(own.weight(row));
    }
  }
  if (std::ranges::all_of(baskets.weights, [](Count weight) { return weight == 1; })) {
    baskets.weights = {};
  }
  return {joined.dictionary.with_facts(join_facts(parts, joined)), std::move(baskets), settings};
}

}  // namespace tallyset::reading
