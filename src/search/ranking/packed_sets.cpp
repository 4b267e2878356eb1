// Sets of few distinct items, as dense data gives, each as one number that sorts as the set does:
//
//     highest count - count | size | a bit for each item in label order, clear if the set holds it

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <utility>
#include <vector>

#include "base/radix_sort.hpp"
#include "search/ranking/ordered_sets.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kMostItems = 120;

template <typename Key>
class PackedSets final : public OrderedSets {
 public:
  /// Bit j stands for `items[j]`, so they come in falling label order.
  PackedSets(HeldSets sets, std::vector<Item> items, std::size_t top, Context& context)
      : items_(std::move(items)),
        item_bits_(low_bits(items_.size())),
        count_shift_(items_.size() + std::bit_width(items_.size())),
        highest_(sets.highest()) {
    context.require_memory(sets.size() * (2 * sizeof(Key) + 2), "sorting");
    keys_.resize(sets.size());
    // Adding an item counts it and clears its bit.
    Buffer<Key> steps(item_limit(items_));
    for (std::size_t bit = 0; bit < items_.size(); ++bit) {
      steps[items_[bit]] = item_bits_ - low_bits(bit);
    }
    std::move(sets).drain(
        [&](const SetBatch& batch, Extent place) { pack(batch, steps.data(), &keys_[place.sets]); },
        context);
    radix_sort(std::span(keys_), std::identity(), &context);
    keys_.resize(std::min(top, keys_.size()));
  }

  [[nodiscard]] std::size_t size() const override { return keys_.size(); }
  [[nodiscard]] Count count(std::size_t place) const override {
    return highest_ - static_cast<Count>(keys_[place] >> count_shift_);
  }
  [[nodiscard]] std::size_t item_count(std::size_t place) const override {
    return static_cast<std::size_t>((keys_[place] & low_bits(count_shift_)) >> items_.size());
  }

 private:
  static Key low_bits(std::size_t bits) { return (Key{1} << bits) - 1; }

  void pack(const SetBatch& batch, const Key* steps, Key* out) const {
    std::array<Key, kMostItems + 1> prefixes{item_bits_};
    const Item* next = batch.items.data();
    for (const Family& family : batch.families) {
      Key key = prefixes[family.kept];
      for (std::size_t at = 1; at <= family.added; ++at) {
        prefixes[family.kept + at] = key += steps[*next++];
      }
      out[0] = key + (Key{highest_ - family.count} << count_shift_);
      std::size_t done = 1;
      for (std::uint32_t j = 0; j < family.optional; ++j, done *= 2) {
        const Key step = steps[*next++];
        for (std::size_t set = 0; set < done; ++set) out[done + set] = out[set] + step;
      }
      out += done;
    }
  }

  /// Writes the items of the set bits so that they end at `end`, and returns their start.
  Item* unpack(Key bits, Item* end) const {
    for (std::size_t first = 0; first < 8 * sizeof(Key); first += 64) {
      for (auto word = static_cast<std::uint64_t>(bits >> first); word != 0; word &= word - 1) {
        *--end = items_[first + std::countr_zero(word)];
      }
    }
    return end;
  }

  void emit(Run places, Emitter& emitter) const override {
    std::array<Item, kMostItems> added{};
    Item* const end = added.data() + added.size();
    Key previous = ~keys_[places.first];
    for (std::size_t place = places.first; place < places.end; ++place) {
      const Key key = keys_[place];
      const Key changed = (key ^ std::exchange(previous, key)) & item_bits_;
      const ItemSpan items(unpack(~key & low_bits(bit_length(changed)), end), end);
      emitter.truncate(item_count(place) - items.size());
      for (const Item item : items) emitter.push(item);
      emitter.emit(count(place));
    }
  }

  void copy(Run places, std::size_t first_item, Itemsets& out) const override {
    for (std::size_t place = places.first; place < places.end; ++place) {
      out.sets.offsets[place + 1] = first_item += item_count(place);
      unpack(~keys_[place] & item_bits_, out.sets.items.data() + first_item);
      out.counts[place] = count(place);
    }
  }

  std::vector<Item> items_;
  Key item_bits_;
  std::size_t count_shift_;
  Count highest_;
  Buffer<Key> keys_;
};

/// Nothing if they are over kMostItems.
std::optional<std::vector<Item>> distinct_items(const HeldSets& sets) {
  std::vector<Item> items;
  std::vector<char> is_known;
  for (const HeldBatch& batch : sets.batches()) {
    for (const Item item : batch.items) {
      if (item < is_known.size() && is_known[item] != 0) continue;
      if (items.size() == kMostItems) return std::nullopt;
      is_known.resize(std::max(is_known.size(), std::size_t{item} + 1));
      is_known[item] = 1;
      items.push_back(item);
    }
  }
  return items;
}

}  // namespace

std::unique_ptr<OrderedSets> sort_packed_sets(HeldSets& sets, std::size_t top, LabelRanks& ranks,
                                              Context& context) {
  if (sets.has_bounds() || sets.size() == 0) return nullptr;
  std::optional<std::vector<Item>> items = distinct_items(sets);
  if (!items) return nullptr;
  const std::size_t bits = items->size() + std::bit_width(items->size()) +
                           std::bit_width((sets.highest() - sets.lowest()) | 1U);
  if (bits > 128) return nullptr;
  const std::shared_ptr<const Ranks> table = ranks.covering(*items);
  std::ranges::sort(*items, std::greater(), [&](Item item) { return (*table)[item]; });
  if (bits > 64)
    return std::make_unique<PackedSets<UInt128>>(std::move(sets), *items, top, context);
  return std::make_unique<PackedSets<std::uint64_t>>(std::move(sets), *items, top, context);
}

}  // namespace tallyset
