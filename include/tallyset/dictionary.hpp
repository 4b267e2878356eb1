#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tallyset/types.hpp"

namespace tallyset {

class Context;

/// How a label comes back in Python. An integer's text is its plain decimal form.
enum class LabelType : std::uint8_t { kText, kInteger };

struct DictionaryEntry {
  std::string_view label;
  LabelType type = LabelType::kText;
  Count count = 0;
};

/// What the reader knows of an item besides its key and its count.
struct ItemFacts {
  /// Shown in place of the key, unless empty. No other item has it as its name or its key.
  std::string name;
  /// A tag, such as `Country=France`, describes a basket and does not count towards its size.
  bool tag = false;
  /// The values of one column share a number above 0 when no basket can hold two of them.
  std::uint32_t column = 0;
  /// The tags that the item brings into every basket that holds it, such as its category. Rising.
  std::vector<Item> own_tags;
  /// Each name that the data gives the item, with its number of rows, in the order of their bytes.
  std::vector<std::pair<std::string, Count>> name_counts;

  friend bool operator==(const ItemFacts&, const ItemFacts&) = default;
};

/// Every item's label and own count. An item's key is what the data calls it, and its label is its
/// name if it has one, or else its key. Items are numbered by falling count, then by key bytes, so
/// the numbers depend on the data alone and the frequent items are the first ones. Immutable and
/// cheap to copy.
class Dictionary {
 public:
  Dictionary();

  /// Numbers distinct `entries` given in any order, whose labels become the keys. `numbers`, if
  /// given, receives each one's item. A `context` lends its threads.
  explicit Dictionary(std::span<const DictionaryEntry> entries, Buffer<Item>* numbers = nullptr,
                      Context* context = nullptr);

  /// The same items under the same numbers, with `facts` for each of them or for none. Throws
  /// DataError for facts that do not fit the items, so they may come from a file.
  [[nodiscard]] Dictionary with_facts(std::vector<ItemFacts> facts) const;
  /// The rising `items` alone, numbered from 0 in the same order, with their facts.
  [[nodiscard]] Dictionary select(ItemSpan items) const;

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::string_view label(Item item) const;
  [[nodiscard]] LabelType type(Item item) const;
  [[nodiscard]] std::span<const Count> counts() const;

  [[nodiscard]] std::string_view key(Item item) const;
  /// The key with its type, and the count. The entries and `facts` rebuild the dictionary.
  [[nodiscard]] DictionaryEntry entry(Item item) const;
  /// One for each item. It is empty when there are no names, tags or columns, as for most data.
  [[nodiscard]] std::span<const ItemFacts> facts() const;

  [[nodiscard]] bool has_tags() const;
  [[nodiscard]] bool is_tag(Item item) const;
  /// Whether the way of reading alone ties two items: they are two values of one column, which
  /// never meet, or one is the other's own tag. Such a pair is never a finding.
  [[nodiscard]] bool by_construction(Item left, Item right) const;
  /// Whether that holds for any two of `items`.
  [[nodiscard]] bool by_construction(ItemSpan items) const;

  /// The number of items whose count is at least `min_count`.
  [[nodiscard]] std::size_t frequent_size(Count min_count) const;

  /// Takes a name or a key.
  [[nodiscard]] std::optional<Item> find(std::string_view label) const;
  /// As find, but an unknown label is a UsageError that suggests the nearest ones.
  [[nodiscard]] Item require(std::string_view label) const;

  /// The place of each of the first `size` items among them in label order: labels that read as
  /// integers first, by value, then the rest by bytes.
  [[nodiscard]] std::vector<std::uint32_t> label_ranks(std::size_t size) const;

 private:
  struct Storage;
  struct Described;
  std::shared_ptr<const Storage> storage_;
  /// Null when there are no facts.
  std::shared_ptr<const Described> described_;
};

}  // namespace tallyset
