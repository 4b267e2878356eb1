#include "tallyset/dictionary.hpp"

#include <algorithm>
#include <functional>
#include <mutex>
#include <string>
#include <tuple>
#include <utility>

#include "base/edit_distance.hpp"
#include "base/runs.hpp"
#include "base/text.hpp"
#include "baskets/item_order.hpp"
#include "baskets/label_order.hpp"
#include "platform/compiler.hpp"
#include "tallyset/error.hpp"
#include "tallyset/labels.hpp"

namespace tallyset {

struct Dictionary::Storage {
  [[nodiscard]] std::string_view key(Item item) const {
    return labels[item / kLabelsPerTask][item % kLabelsPerTask];
  }
  [[nodiscard]] LabelType type(Item item) const {
    return labels[item / kLabelsPerTask].type(item % kLabelsPerTask);
  }

  /// In parts that threads can fill at once.
  std::vector<Labels> labels;
  Buffer<Count> counts;
  /// Filled by the first look-up, since most jobs make none.
  mutable std::once_flag indexed;
  mutable LabelSet lookup;
};

struct Dictionary::Described {
  std::vector<ItemFacts> facts;
  bool has_tags = false;
  /// The names, and the item that each of them belongs to.
  LabelSet names;
  std::vector<Item> named;
};

namespace {

/// Up to three labels, in quotes, that `wanted` may be a slip for or a part of.
std::vector<std::string> nearest_labels(const Dictionary& dictionary, std::string_view wanted) {
  constexpr std::size_t kSuggestions = 3;
  constexpr std::size_t kComparedBytes = 100;
  const std::string folded = fold_case(wanted.substr(0, kComparedBytes));
  const std::size_t most_edits = 1 + folded.size() / 4;
  std::vector<std::tuple<std::size_t, Item, std::string_view>> near;
  const auto consider = [&](Item item, std::string_view spelling) {
    const std::string label = fold_case(spelling.substr(0, kComparedBytes));
    const auto [shorter, longer] = std::minmax({label.size(), folded.size()});
    const std::size_t edits = longer - shorter > most_edits ? longer : edit_distance(label, folded);
    if (edits <= most_edits && longer - shorter <= most_edits) {
      near.emplace_back(edits, item, spelling);
    } else if (folded.size() > 2 && label.find(folded) != std::string::npos) {
      near.emplace_back(most_edits + 1, item, spelling);
    }
  };
  for (Item item = 0; item < dictionary.size(); ++item) {
    consider(item, dictionary.label(item));
    if (dictionary.key(item) != dictionary.label(item)) consider(item, dictionary.key(item));
  }
  std::ranges::sort(near);
  near.resize(std::min(near.size(), kSuggestions));
  std::vector<std::string> names;
  names.reserve(near.size());
  for (const auto& [edits, item, spelling] : near) names.push_back(quote(spelling));
  return names;
}

/// Orders integers of any length by value, and equal ones ("07", "7") by bytes.
bool integer_less(std::string_view left, std::string_view right) {
  const auto magnitude = [](std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of("-0")));
    return std::pair(text.size(), text);
  };
  const bool negative = left.starts_with('-');
  if (negative != right.starts_with('-')) return negative;
  if (magnitude(left) == magnitude(right)) return left < right;
  return (magnitude(left) < magnitude(right)) != negative;
}

void sort_integers(std::span<Keyed> values, const Dictionary& dictionary) {
  constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63U;
  for (Keyed& value : values) {
    const auto number = plain_integer(dictionary.label(value.position));
    if (!number) {
      std::ranges::sort(values, integer_less,
                        [&](const Keyed& of) { return dictionary.label(of.position); });
      return;
    }
    value.key = static_cast<std::uint64_t>(*number) ^ kSignBit;
  }
  sort_keyed(values);
}

}  // namespace

Dictionary::Dictionary() : storage_(std::make_shared<Storage>()) {}

Dictionary::Dictionary(std::span<const DictionaryEntry> entries, Buffer<Item>* numbers,
                       Context* context) {
  constexpr std::size_t kLookAhead = 16;
  constexpr std::size_t kUsualBytes = 16;
  const Buffer<std::uint32_t> order = item_order(entries, context);
  auto storage = std::make_shared<Storage>();
  storage->labels.resize(entries.size() / kLabelsPerTask + 1);
  storage->counts.resize(entries.size());
  if (numbers != nullptr) numbers->resize(entries.size());
  for_each_run(entries.size(), kLabelsPerTask, context, [&](Run run, unsigned /*worker*/) {
    const auto entry_at = [&](std::size_t item) {
      return &entries[order[std::min(item, run.end - 1)]];
    };
    Labels labels;
    labels.reserve(run.end - run.first, (run.end - run.first) * kUsualBytes);
    for (std::size_t item = run.first; item < run.end; ++item) {
      prefetch_read(entry_at(item + 2 * kLookAhead));
      prefetch_read(entry_at(item + kLookAhead)->label.data());
      const DictionaryEntry& entry = entries[order[item]];
      labels.push_back(entry.label, entry.type);
      storage->counts[item] = entry.count;
      if (numbers != nullptr) (*numbers)[order[item]] = static_cast<Item>(item);
    }
    storage->labels[run.first / kLabelsPerTask] = std::move(labels);
  });
  storage_ = std::move(storage);
}

Dictionary Dictionary::with_facts(std::vector<ItemFacts> facts) const {
  Dictionary result;
  result.storage_ = storage_;
  if (!facts.empty() && facts.size() != size()) {
    throw DataError("there are facts about " + count_of(facts.size(), "item") + ", not " +
                    std::to_string(size()));
  }
  if (std::ranges::all_of(facts, [](const ItemFacts& of) { return of == ItemFacts{}; }))
    return result;
  auto described = std::make_shared<Described>();
  for (Item item = 0; item < size(); ++item) {
    const ItemFacts& known = facts[item];
    const auto is_other_tag = [&](Item tag) {
      return tag < size() && tag != item && facts[tag].tag;
    };
    if (!std::ranges::all_of(known.own_tags, is_other_tag) ||
        std::ranges::adjacent_find(known.own_tags, std::greater_equal()) != known.own_tags.end()) {
      throw DataError("the own tags of " + quote(key(item)) + " are not a rising list of tags");
    }
    described->has_tags |= known.tag;
    if (known.name.empty()) continue;
    if (described->names.add(known.name) != described->named.size() ||
        result.find(known.name).value_or(item) != item) {
      throw DataError("two items are called " + quote(known.name));
    }
    described->named.push_back(item);
  }
  described->facts = std::move(facts);
  result.described_ = std::move(described);
  return result;
}

Dictionary Dictionary::select(ItemSpan items) const {
  std::vector<DictionaryEntry> entries;
  std::vector<ItemFacts> kept;
  for (const Item item : items) {
    entries.push_back(entry(item));
    if (!described_) continue;
    std::vector<Item>& own_tags = kept.emplace_back(described_->facts[item]).own_tags;
    std::erase_if(own_tags, [&](Item tag) { return !std::ranges::binary_search(items, tag); });
    for (Item& tag : own_tags)
      tag = static_cast<Item>(std::ranges::lower_bound(items, tag) - items.begin());
  }
  return Dictionary(entries).with_facts(std::move(kept));
}

std::size_t Dictionary::size() const { return storage_->counts.size(); }

std::string_view Dictionary::label(Item item) const {
  if (described_ && !described_->facts[item].name.empty()) return described_->facts[item].name;
  return key(item);
}

LabelType Dictionary::type(Item item) const {
  // Labels of one type fit one column of a data frame, so names make text of the keys beside them.
  return described_ && !described_->named.empty() ? LabelType::kText : storage_->type(item);
}

std::string_view Dictionary::key(Item item) const { return storage_->key(item); }

DictionaryEntry Dictionary::entry(Item item) const {
  return {key(item), storage_->type(item), storage_->counts[item]};
}

std::span<const ItemFacts> Dictionary::facts() const {
  return described_ ? std::span<const ItemFacts>(described_->facts) : std::span<const ItemFacts>();
}

bool Dictionary::has_tags() const { return described_ && described_->has_tags; }

bool Dictionary::is_tag(Item item) const { return described_ && described_->facts[item].tag; }

bool Dictionary::by_construction(Item left, Item right) const {
  if (!described_ || left == right) return false;
  const ItemFacts& first = described_->facts[left];
  const ItemFacts& second = described_->facts[right];
  return (first.column != 0 && first.column == second.column) ||
         std::ranges::binary_search(first.own_tags, right) ||
         std::ranges::binary_search(second.own_tags, left);
}

bool Dictionary::by_construction(ItemSpan items) const {
  for (std::size_t last = 1; described_ && last < items.size(); ++last) {
    const auto is_tied = [&](Item item) { return by_construction(item, items[last]); };
    if (std::ranges::any_of(items.first(last), is_tied)) return true;
  }
  return false;
}

std::span<const Count> Dictionary::counts() const { return storage_->counts; }

std::size_t Dictionary::frequent_size(Count min_count) const {
  const auto frequent = [&](Count count) { return count >= min_count; };
  return static_cast<std::size_t>(std::ranges::partition_point(storage_->counts, frequent) -
                                  storage_->counts.begin());
}

std::optional<Item> Dictionary::find(std::string_view label) const {
  if (const auto name = described_ ? described_->names.find(label) : std::nullopt)
    return described_->named[*name];
  std::call_once(storage_->indexed, [&] {
    for (Item item = 0; item < size(); ++item) storage_->lookup.add(storage_->key(item));
  });
  return storage_->lookup.find(label);
}

Item Dictionary::require(std::string_view label) const {
  if (const auto item = find(label)) return *item;
  const std::vector<std::string> nearest = nearest_labels(*this, label);
  std::string message = "unknown item " + quote(label);
  for (std::size_t i = 0; i < nearest.size(); ++i) {
    message += (i == 0 ? "; did you mean " : " or ") + nearest[i];
  }
  throw UsageError(message + (nearest.empty() ? "; no label is close to it" : "?"));
}

std::vector<std::uint32_t> Dictionary::label_ranks(std::size_t size) const {
  Buffer<Keyed> order(size);
  std::size_t integers = 0;
  std::size_t texts = size;
  for (Item item = 0; item < size; ++item) {
    order[reads_as_integer(label(item)) ? integers++ : --texts].position = item;
  }
  sort_integers(std::span(order).first(integers), *this);
  sort_by_bytes(std::span(order).subspan(integers), [&](Item item) { return label(item); });
  std::vector<std::uint32_t> ranks(size);
  for (std::uint32_t rank = 0; rank < size; ++rank) ranks[order[rank].position] = rank;
  return ranks;
}

}  // namespace tallyset
