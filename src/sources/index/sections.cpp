#include "sources/index/sections.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <utility>

#include "tallyset/error.hpp"

namespace tallyset {
namespace {

/// What a Dictionary takes for an item while it is built, besides the label's own bytes.
constexpr std::size_t kBytesPerLabel = 3 * sizeof(DictionaryEntry);

}  // namespace

void put_labels(std::string& out, const Dictionary& dictionary) {
  for (Item item = 0; item < dictionary.size(); ++item) {
    const DictionaryEntry entry = dictionary.entry(item);
    put_varint(out, 2 * entry.label.size() + (entry.type == LabelType::kInteger ? 1 : 0));
    out += entry.label;
  }
}

std::vector<DictionaryEntry> read_labels(ByteReader& in, std::size_t items, Context& context) {
  in.expect(items <= in.left(), "it has fewer labels than items");
  context.require_memory(items * kBytesPerLabel, "the labels of the index");
  std::vector<DictionaryEntry> entries(items);
  for (DictionaryEntry& entry : entries) {
    const std::uint64_t head = in.version() == 1 ? in.byte() : in.varint();
    in.expect(in.version() > 1 || head <= 1, "a label's type is unknown");
    entry.type = head % 2 == 1 ? LabelType::kInteger : LabelType::kText;
    entry.label = in.version() == 1 ? in.text() : in.take(head / 2);
  }
  return entries;
}

void put_settings(std::string& out, const ReadSettings& settings) {
  put_varint(out, settings.size());
  for (const auto& [name, value] : settings) {
    put_text(out, name);
    put_text(out, value);
  }
}

ReadSettings read_settings(ByteReader& in, Context& context) {
  const std::size_t size = in.length();
  context.require_memory(size * sizeof(ReadSettings::value_type), "the settings of the index");
  ReadSettings settings(size);
  for (auto& [name, value] : settings) {
    name = in.text();
    value = in.text();
  }
  return settings;
}

void put_facts(std::string& out, const Dictionary& dictionary, NameCounts name_counts) {
  put_varint(out, dictionary.facts().size());
  // Columns are numbered as they first appear, so that the bytes ignore their order in the data.
  std::map<std::uint32_t, std::uint64_t> columns{{0, 0}};
  for (const ItemFacts& facts : dictionary.facts()) {
    put_text(out, facts.name);
    put_varint(out, 2 * columns.try_emplace(facts.column, columns.size()).first->second +
                        (facts.tag ? 1 : 0));
    put_varint(out, facts.own_tags.size());
    for (const Item tag : facts.own_tags) put_varint(out, tag);
    const std::size_t names = name_counts == NameCounts::kKeep ? facts.name_counts.size() : 0;
    put_varint(out, names);
    for (const auto& [name, count] : std::span(facts.name_counts).first(names)) {
      put_text(out, name);
      put_varint(out, count);
    }
  }
}

std::vector<ItemFacts> read_facts(ByteReader& in, std::size_t items, Context& context) {
  const auto resize = [&](auto& list) {
    const std::size_t size = in.length();
    context.require_memory(size * sizeof(list[0]), "the names of the index");
    list.resize(size);
  };
  std::vector<ItemFacts> all;
  resize(all);
  in.expect(all.empty() || all.size() == items, "its names are not those of its items");
  for (ItemFacts& facts : all) {
    facts.name = in.text();
    const std::uint32_t role = in.small_varint();
    facts.tag = role % 2 == 1;
    facts.column = role / 2;
    resize(facts.own_tags);
    for (Item& tag : facts.own_tags) tag = in.small_varint();
    resize(facts.name_counts);
    for (auto& [name, count] : facts.name_counts) {
      name = in.text();
      count = in.varint();
    }
    if (facts.own_tags.size() + facts.name_counts.size() > 1) context.checkpoint();
  }
  return all;
}

Dictionary checked_dictionary(std::span<const DictionaryEntry> entries,
                              std::vector<ItemFacts> facts, const ByteReader& in) {
  const auto in_order = [](const DictionaryEntry& left, const DictionaryEntry& right) {
    return left.count != right.count ? left.count > right.count : left.label < right.label;
  };
  in.expect(std::ranges::adjacent_find(entries, std::not_fn(in_order)) == entries.end(),
            "its items are out of order");
  try {
    return Dictionary(entries).with_facts(std::move(facts));
  } catch (const DataError& error) {
    in.fail(error.what());
  }
}

void put_size_classes(std::string& out, const std::optional<SizeClasses>& sizes) {
  put_fixed(out, sizes ? 1 : 0, 1);
  if (!sizes) return;
  put_varint(out, sizes->steps.size());
  for (const SizeStep& step : sizes->steps) {
    for (const Count value : {step.baskets, step.entries, Count{step.size_class}}) {
      put_varint(out, value);
    }
  }
  const ItemLists& classes = sizes->classes;
  put_varint(out, classes.size());
  for (std::size_t item = 0; item < classes.size(); ++item) {
    put_varint(out, classes[item].size());
    // Most counts are small, and most follow the class before. So a count has a bit that says
    // whether classes were skipped, and only then their number.
    Item next = 0;
    for (std::size_t at = classes.offsets[item]; at < classes.offsets[item + 1]; ++at) {
      const Item skipped = classes.items[at] - next;
      put_varint(out, 2 * sizes->counts[at] + (skipped != 0 ? 1 : 0));
      if (skipped != 0) put_varint(out, skipped);
      next = classes.items[at] + 1;
    }
  }
}

std::optional<SizeClasses> read_size_classes(ByteReader& in, Context& context) {
  const std::uint8_t present = in.byte();
  in.expect(present <= 1, "its basket sizes are of an unknown form");
  if (present == 0) return std::nullopt;
  SizeClasses sizes;
  const std::size_t steps = in.length();
  in.expect(steps <= kMostSizeSteps, "it has too many basket sizes");
  sizes.steps.resize(steps);
  for (SizeStep& step : sizes.steps) step = {in.varint(), in.varint(), in.small_varint()};
  for (std::size_t items = in.length(); items > 0; --items) {
    if (items % kMostSizeSteps == 0) context.checkpoint();
    const std::size_t classes = in.length();
    in.expect(classes <= steps, "an item is in too many classes of basket size");
    for (Item at = 0, next = 0; at < classes; ++at, ++next) {
      const std::uint64_t head = in.varint();
      if (head % 2 == 1) next += in.small_varint();
      sizes.classes.items.push_back(next);
      sizes.counts.push_back(head / 2);
    }
    sizes.classes.offsets.push_back(sizes.counts.size());
  }
  return sizes;
}

}  // namespace tallyset
