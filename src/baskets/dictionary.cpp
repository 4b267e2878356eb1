#include "tallyset/dictionary.hpp"

#include <algorithm>

#include <mutex>
#include <numeric>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "baskets/label_order.hpp"
#include "tallyset/error.hpp"
#include "tallyset/labels.hpp"

namespace tallyset {

struct Dictionary::Storage {
  Labels labels;
  Buffer<Count> counts;
  /// Filled by the first look-up, since most jobs make none.
  mutable std::once_flag indexed;
  mutable LabelSet lookup;
};

namespace {

/// The number of edits (a swap of neighbours is one) that turn one text into the other.
std::size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<std::size_t> older(right.size() + 1);
  std::vector<std::size_t> previous(right.size() + 1);
  std::vector<std::size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= left.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= right.size(); ++j) {
      const std::size_t change = left[i - 1] == right[j - 1] ? 0 : 1;
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + change});
      if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

/// Up to three labels, in quotes, that `wanted` may be a slip for or a part of.
std::vector<std::string> nearest_labels(const Labels& labels, std::string_view wanted) {
  constexpr std::size_t kSuggestions = 3;
  constexpr std::size_t kComparedBytes = 100;
  const std::string folded = fold_case(wanted.substr(0, kComparedBytes));
  const std::size_t most_edits = 1 + folded.size() / 4;
  std::vector<std::pair<std::size_t, std::size_t>> near;
  for (std::size_t item = 0; item < labels.size(); ++item) {
    const std::string label = fold_case(labels[item].substr(0, kComparedBytes));
    const auto [shorter, longer] = std::minmax({label.size(), folded.size()});
    const std::size_t edits = longer - shorter > most_edits ? longer : edit_distance(label, folded);
    if (edits <= most_edits && longer - shorter <= most_edits) {
      near.emplace_back(edits, item);
    } else if (folded.size() > 2 && label.find(folded) != std::string::npos) {
      near.emplace_back(most_edits + 1, item);
    }
  }
  std::ranges::sort(near);
  near.resize(std::min(near.size(), kSuggestions));
  std::vector<std::string> names;
  names.reserve(near.size());
  for (const auto& [edits, item] : near) names.push_back(quote(labels[item]));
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

void sort_integers(std::span<Keyed> values, const Labels& labels) {
  constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63U;
  for (Keyed& value : values) {
    const auto number = plain_integer(labels[value.position]);
    if (!number) {
      std::ranges::sort(values, integer_less, [&](const Keyed& of) { return labels[of.position]; });
      return;
    }
    value.key = static_cast<std::uint64_t>(*number) ^ kSignBit;
  }
  sort_keyed(values);
}

Buffer<std::uint32_t> order_by_bytes(std::span<const DictionaryEntry> entries) {
  Buffer<std::uint32_t> order(entries.size());
  std::iota(order.begin(), order.end(), 0);
  if (std::ranges::is_sorted(entries, {}, &DictionaryEntry::label)) return order;
  Buffer<Keyed> keyed(entries.size());
  for (const std::uint32_t position : order) keyed[position].position = position;
  sort_by_bytes(keyed, [&](std::uint32_t position) { return entries[position].label; });
  std::ranges::transform(keyed, order.begin(), &Keyed::position);
  return order;
}

/// A stable sort by falling count. Many items mean many small counts, which take a counting sort;
/// the larger counts share its first bucket.
Buffer<std::uint32_t> order_by_count(std::span<const DictionaryEntry> entries,
                                     const Buffer<std::uint32_t>& order) {
  const Count large = std::min<Count>(entries.size(), 1U << 12U);
  const auto count_at = [&](std::uint32_t position) { return entries[position].count; };
  const auto bucket = [&](Count count) { return large - std::min(count, large); };
  std::vector<std::uint32_t> next(large + 1);
  for (const DictionaryEntry& entry : entries) ++next[bucket(entry.count)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::uint32_t{0});
  Buffer<std::uint32_t> sorted(order.size());
  for (const std::uint32_t position : order) sorted[next[bucket(count_at(position))]++] = position;
  std::ranges::sort(std::span(sorted).first(next[0]), {}, [&](std::uint32_t position) {
    return std::pair(~count_at(position), entries[position].label);
  });
  return sorted;
}

}  // namespace

Dictionary::Dictionary() : storage_(std::make_shared<Storage>()) {}

Dictionary::Dictionary(std::span<const DictionaryEntry> entries, Buffer<Item>* numbers) {
  const Buffer<std::uint32_t> order = order_by_count(entries, order_by_bytes(entries));
  std::size_t bytes = 0;
  for (const DictionaryEntry& entry : entries) bytes += entry.label.size();
  auto storage = std::make_shared<Storage>();
  storage->labels.reserve(entries.size(), bytes);
  storage->counts.resize(entries.size());
  if (numbers != nullptr) numbers->resize(entries.size());
  for (Item item = 0; item < order.size(); ++item) {
    const DictionaryEntry& entry = entries[order[item]];
    storage->labels.push_back(entry.label, entry.type);
    storage->counts[item] = entry.count;
    if (numbers != nullptr) (*numbers)[order[item]] = item;
  }
  storage_ = std::move(storage);
}

std::size_t Dictionary::size() const { return storage_->labels.size(); }

std::string_view Dictionary::label(Item item) const { return storage_->labels[item]; }

LabelType Dictionary::type(Item item) const { return storage_->labels.type(item); }

std::span<const Count> Dictionary::counts() const { return storage_->counts; }

std::size_t Dictionary::frequent_size(Count min_count) const {
  const auto frequent = [&](Count count) { return count >= min_count; };
  return static_cast<std::size_t>(std::ranges::partition_point(storage_->counts, frequent) -
                                  storage_->counts.begin());
}

std::optional<Item> Dictionary::find(std::string_view label) const {
  std::call_once(storage_->indexed, [&] {
    for (Item item = 0; item < size(); ++item) storage_->lookup.add(storage_->labels[item]);
  });
  return storage_->lookup.find(label);
}

Item Dictionary::require(std::string_view label) const {
  if (const auto item = find(label)) return *item;
  const std::vector<std::string> nearest = nearest_labels(storage_->labels, label);
  std::string message = "unknown item " + quote(label);
  for (std::size_t i = 0; i < nearest.size(); ++i) {
    message += (i == 0 ? "; did you mean " : " or ") + nearest[i];
  }
  throw UsageError(message + (nearest.empty() ? "; no label is close to it" : "?"));
}

std::vector<std::uint32_t> Dictionary::label_ranks(std::size_t size) const {
  const Labels& labels = storage_->labels;
  Buffer<Keyed> order(size);
  std::size_t integers = 0;
  std::size_t texts = size;
  for (Item item = 0; item < size; ++item) {
    order[reads_as_integer(labels[item]) ? integers++ : --texts].position = item;
  }
  sort_integers(std::span(order).first(integers), labels);
  sort_by_bytes(std::span(order).subspan(integers), [&](Item item) { return labels[item]; });
  std::vector<std::uint32_t> ranks(size);
  for (std::uint32_t rank = 0; rank < size; ++rank) ranks[order[rank].position] = rank;
  return ranks;
}

}  // namespace tallyset
