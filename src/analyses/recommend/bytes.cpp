// A Recommender as bytes: a version, its members as they lie in memory, and a checksum. One list of
// the members serves both directions.

#include <xxhash.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <utility>

#include "analyses/recommend/storage.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

/// The number changes with the list of members, and with the layout or the meaning of any.
constexpr std::string_view kVersion = "tallyset recommender 1\n";

[[noreturn]] void fail_damaged() {
  throw DataError(
      "the saved recommender is damaged, or another version of tallyset saved it; build it again");
}

struct Writer {
  static constexpr bool kReads = false;
  std::string bytes;

  void raw(const void* from, std::size_t size) {
    if (size != 0) bytes.append(static_cast<const char*>(from), size);
  }
};

struct Reader {
  static constexpr bool kReads = true;
  std::string_view bytes;

  void raw(void* to, std::size_t size) {
    if (size > bytes.size()) fail_damaged();
    if (size != 0) std::memcpy(to, bytes.data(), size);
    bytes.remove_prefix(size);
  }
};

/// What rebuilds one item of a Dictionary, but for its facts.
struct SavedItem {
  std::string key;
  LabelType type = LabelType::kText;
  Count count = 0;
};

template <typename Archive, typename... Values>
void pass_all(Archive& archive, Values&... values);

template <typename Archive, typename List>
void pass_list(Archive& archive, List& list) {
  std::uint64_t size = list.size();
  pass_all(archive, size);
  if constexpr (Archive::kReads) {
    if (size > archive.bytes.size()) fail_damaged();
    list.resize(size);
  }
  if constexpr (std::is_trivially_copyable_v<typename List::value_type>) {
    archive.raw(list.data(), size * sizeof(typename List::value_type));
  } else {
    for (auto& value : list) pass_all(archive, value);
  }
}

/// Rules have columns of these three types alone, which come first in the variant.
template <typename Archive, typename AnyColumn>
void pass_column(Archive& archive, AnyColumn& column) {
  std::uint64_t type = column.values.index();
  pass_all(archive, column.name, type);
  const auto pass_as = [&]<std::size_t kType>(std::integral_constant<std::size_t, kType>) {
    if (type != kType) return false;
    if constexpr (Archive::kReads) column.values.template emplace<kType>();
    pass_all(archive, std::get<kType>(column.values));
    return true;
  };
  if (!pass_as(std::integral_constant<std::size_t, 0>()) &&
      !pass_as(std::integral_constant<std::size_t, 1>()) &&
      !pass_as(std::integral_constant<std::size_t, 2>())) {
    fail_damaged();
  }
}

template <typename Archive, typename Value>
void pass(Archive& archive, Value& value) {
  using Plain = std::remove_const_t<Value>;
  if constexpr (std::is_trivially_copyable_v<Plain>) {
    archive.raw(&value, sizeof(value));
  } else if constexpr (std::is_same_v<Plain, ItemLists>) {
    pass_all(archive, value.offsets, value.items);
  } else if constexpr (std::is_same_v<Plain, Column>) {
    pass_column(archive, value);
  } else if constexpr (std::is_same_v<Plain, SavedItem>) {
    pass_all(archive, value.key, value.type, value.count);
  } else if constexpr (std::is_same_v<Plain, ItemFacts>) {
    pass_all(archive, value.name, value.tag, value.column, value.own_tags);
  } else {
    pass_list(archive, value);
  }
}

template <typename Archive, typename... Values>
void pass_all(Archive& archive, Values&... values) {
  (pass(archive, values), ...);
}

template <typename Archive, typename Storage>
void pass_members(Archive& archive, Storage& storage) {
  auto& stats = storage.stats;
  auto& scores = storage.scores;
  pass_all(archive, stats.min_count, stats.threshold_chosen, stats.min_confidence, stats.prune,
           stats.sets, stats.found, stats.listed);
  pass_all(archive, storage.basket_count, storage.heads, storage.heads_are_named, storage.by_score,
           storage.measures, storage.ranked.columns);
  pass_all(archive, scores.starts, scores.links, scores.rules, scores.baselines, scores.by_baseline,
           scores.by_count);
  bool has_by = stats.by.has_value();
  Measure by = stats.by.value_or(Measure::kCount);
  pass_all(archive, has_by, by);
  if constexpr (Archive::kReads) stats.by = has_by ? std::optional(by) : std::nullopt;
}

}  // namespace

std::string Recommender::to_bytes() const {
  const Dictionary& known = storage_->dictionary;
  std::vector<SavedItem> items;
  for (Item item = 0; item < known.size(); ++item) {
    const DictionaryEntry entry = known.entry(item);
    items.push_back({std::string(entry.label), entry.type, entry.count});
  }
  const std::span<const ItemFacts> facts = known.facts();
  Writer writer{std::string(kVersion)};
  pass(writer, items);
  pass_list(writer, facts);
  pass_members(writer, *storage_);
  const std::uint64_t checksum = XXH3_64bits(writer.bytes.data(), writer.bytes.size());
  pass(writer, checksum);
  return std::move(writer.bytes);
}

Recommender Recommender::from_bytes(std::string_view bytes, Context& context) {
  std::uint64_t checksum = 0;
  if (!bytes.starts_with(kVersion) || bytes.size() < kVersion.size() + sizeof(checksum)) {
    fail_damaged();
  }
  Reader{bytes.substr(bytes.size() - sizeof(checksum))}.raw(&checksum, sizeof(checksum));
  bytes.remove_suffix(sizeof(checksum));
  if (checksum != XXH3_64bits(bytes.data(), bytes.size())) fail_damaged();

  context.require_memory(bytes.size(), "the saved recommender");
  Reader reader{bytes.substr(kVersion.size())};
  std::vector<SavedItem> items;
  std::vector<ItemFacts> facts;
  const auto storage = std::make_shared<Storage>();
  pass_all(reader, items, facts);
  pass_members(reader, *storage);
  std::vector<DictionaryEntry> entries;
  entries.reserve(items.size());
  for (const SavedItem& item : items) entries.push_back({item.key, item.type, item.count});
  storage->dictionary = Dictionary(entries).with_facts(std::move(facts));
  if (!storage->by_score) storage->index_rules(context);
  return Recommender(storage);
}

}  // namespace tallyset
