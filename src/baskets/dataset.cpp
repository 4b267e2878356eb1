#include "tallyset/dataset.hpp"

#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/runs.hpp"
#include "base/tuning.hpp"
#include "baskets/item_order.hpp"
#include "baskets/rows.hpp"
#include "baskets/tally.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

/// Overwrites the items of the rows of weight 0 with kNoValue, and forgets weights that are all 1.
void simplify_weights(Baskets& baskets) {
  if (std::ranges::all_of(baskets.weights, [](Count weight) { return weight == 1; })) {
    baskets.weights = Buffer<Count>();
  }
  for (std::size_t row = 0; row < baskets.weights.size(); ++row) {
    if (baskets.weights[row] != 0) continue;
    std::fill_n(baskets.items.data() + baskets.offsets[row], baskets[row].size(), kNoValue);
  }
}

/// Adds the value of each repeat to the first entry of its label in the row.
void add_up_repeats(Baskets& baskets, std::span<const std::size_t> runs, std::size_t labels,
                    Context& context) {
  context.require_memory(std::min<std::size_t>(context.threads(), runs.size()) * labels * 8,
                         "adding up the values");
  // One past the label's first entry in the last row that held it.
  std::vector<Buffer<std::uint64_t>> firsts(context.threads());
  context.parallel_for(runs.size() - 1, [&](std::size_t run, unsigned worker) {
    firsts[worker].resize(labels, 0);
    for (std::size_t row = runs[run]; row < runs[run + 1]; ++row) {
      for (std::size_t at = baskets.offsets[row]; at < baskets.offsets[row + 1]; ++at) {
        if (baskets.items[at] >= labels) continue;
        std::uint64_t& first = firsts[worker][baskets.items[at]];
        if (first > baskets.offsets[row] && first <= at) {
          baskets.values[first - 1] += baskets.values[at];
        } else {
          first = at + 1;
        }
      }
    }
  });
}

/// Adds up each label's count of rows, overwrites repeats with kNoValue, and gives each run's
/// number of items that are left.
std::vector<std::size_t> count_rows(ItemLists& baskets, std::span<const std::size_t> runs,
                                    std::span<DictionaryEntry> entries, Context& context) {
  std::vector<std::size_t> kept(runs.size());
  std::vector<Buffer<Tally>> tallies(context.threads());
  context.require_memory(std::min(tallies.size(), runs.size()) * entries.size() * sizeof(Tally),
                         "counting the items");
  context.parallel_for(runs.size() - 1, [&](std::size_t run, unsigned worker) {
    tallies[worker].resize(entries.size(), Tally{});
    const std::span<Tally> tally = tallies[worker];
    std::size_t fresh = 0;
    for (std::size_t basket = runs[run]; basket < runs[run + 1]; ++basket) {
      Item* const end = baskets.items.data() + baskets.offsets[basket + 1];
      for (Item* code = baskets.items.data() + baskets.offsets[basket]; code != end; ++code) {
        if (*code < tally.size() && tally[*code].add(static_cast<std::uint32_t>(basket + 1))) {
          ++fresh;
        } else if (*code < tally.size() || *code == kNoValue) {
          *code = kNoValue;
        } else {
          throw DataError("a basket holds item " + std::to_string(*code) + ", which has no label");
        }
      }
    }
    kept[run] = fresh;
  });
  for (DictionaryEntry& entry : entries) entry.count = 0;
  for (const Buffer<Tally>& tally : tallies) {
    for (std::size_t code = 0; code < tally.size(); ++code)
      entries[code].count += tally[code].count;
  }
  return kept;
}

/// Drops the kNoValue entries. Run r's items then begin at starts[r].
void drop_blanks(Baskets& baskets, std::span<const std::size_t> runs,
                 std::span<const std::size_t> starts, Context& context) {
  const bool valued = !baskets.values.empty();
  context.require_memory(starts.back() * (sizeof(Item) + (valued ? sizeof(double) : 0)) +
                             baskets.size() * sizeof(std::uint64_t),
                         "the baskets");
  Baskets kept;
  kept.offsets.resize(baskets.offsets.size());
  kept.items.resize(starts.back());
  kept.values.resize(valued ? starts.back() : 0);
  context.parallel_for(runs.size() - 1, [&](std::size_t run, unsigned /*worker*/) {
    std::size_t next = starts[run];
    for (std::size_t row = runs[run]; row < runs[run + 1]; ++row) {
      for (const Item code : baskets[row]) {
        if (code != kNoValue) kept.items[next++] = code;
      }
      kept.offsets[row + 1] = next;
    }
    if (!valued) return;
    next = starts[run];
    for (auto at = baskets.offsets[runs[run]]; at < baskets.offsets[runs[run + 1]]; ++at) {
      if (baskets.items[at] != kNoValue) kept.values[next++] = baskets.values[at];
    }
  });
  kept.weights = std::move(baskets.weights);
  baskets = std::move(kept);
}

/// The finaliser of SplitMix64. Without it, moving an item between baskets would not show in a sum.
std::uint64_t scramble(std::uint64_t value) {
  value += 0x9E3779B97F4A7C15U;
  value = (value ^ (value >> 30U)) * 0xBF58476D1CE4E5B9U;
  value = (value ^ (value >> 27U)) * 0x94D049BB133111EBU;
  return value ^ (value >> 31U);
}

}  // namespace

void check_basket_count(std::size_t baskets) {
  if (baskets > kMaxBaskets) {
    throw LimitError("the data has more than the limit of " + std::to_string(kMaxBaskets) +
                     " baskets or rows; split it, or mine it with Spark");
  }
}

Dictionary number_items(std::span<DictionaryEntry> entries, Buffer<Item>& items, Context& context) {
  // Sorting takes 36 bytes for each label, and later the dictionary takes fewer, besides its text.
  std::atomic<std::size_t> bytes{0};
  std::atomic<bool> all_held{true};
  for_each_run(entries.size(), kLabelsPerTask, context, [&](Run run, unsigned /*worker*/) {
    std::size_t sum = 0;
    for (std::size_t code = run.first; code < run.end; ++code) {
      sum += entries[code].label.size() + 36;
      if (entries[code].count == 0 && all_held) all_held = false;
    }
    bytes += sum;
  });
  context.require_memory(bytes, "the labels");
  if (all_held) return Dictionary(entries, &items, &context);

  items.resize(entries.size());
  Item held = 0;
  for (std::size_t code = 0; code < entries.size(); ++code) {
    items[code] = entries[code].count == 0 ? kNoValue : held;
    if (entries[code].count != 0) entries[held++] = entries[code];
  }
  Buffer<Item> numbers;
  Dictionary dictionary(entries.first(held), &numbers, &context);
  for (Item& item : items) {
    if (item != kNoValue) item = numbers[item];
  }
  return dictionary;
}

std::vector<std::size_t> split_lists(const ItemLists& lists) {
  // The work before a list is its offset plus its position.
  const auto work_before = [&](const std::uint64_t& offset) {
    return offset + static_cast<std::size_t>(&offset - lists.offsets.data());
  };
  std::vector<std::size_t> runs{0};
  for (auto next = lists.offsets.begin(); runs.back() < lists.size();) {
    const std::size_t goal = work_before(*next) + tuning::kItemsPerReadTask;
    next = std::ranges::lower_bound(next, lists.offsets.end() - 1, goal, {}, work_before);
    runs.push_back(static_cast<std::size_t>(next - lists.offsets.begin()));
  }
  return runs;
}

Count Baskets::total_weight() const {
  Count total = weights.empty() ? size() : 0;
  for (const Count row_weight : weights) {
    if (row_weight > kMaxTotalWeight - total) {
      throw LimitError("the weights add up to more than the limit of " +
                       std::to_string(kMaxTotalWeight) + " baskets");
    }
    total += row_weight;
  }
  return total;
}

void Baskets::append_row(const Baskets& other, std::size_t row) {
  if (!other.weights.empty() || !weights.empty()) {
    weights.resize(size(), 1);
    weights.push_back(other.weight(row));
  }
  if (!other.values.empty()) {
    values.insert(values.end(), other.values.data() + other.offsets[row],
                  other.values.data() + other.offsets[row + 1]);
  }
  push_back(other[row]);
}

Dataset make_dataset(std::span<const DictionaryEntry> labels, Baskets baskets, Context& context,
                     ReadSettings settings) {
  check_basket_count(baskets.size());
  if ((!baskets.weights.empty() && baskets.weights.size() != baskets.size()) ||
      (!baskets.values.empty() && baskets.values.size() != baskets.items.size())) {
    throw UsageError(
        "baskets need a weight for each row or none, and a value for each item or none");
  }
  simplify_weights(baskets);
  context.require_memory(labels.size_bytes(), "the labels");
  std::vector<DictionaryEntry> entries(labels.begin(), labels.end());
  const std::vector<std::size_t> runs = split_lists(baskets);
  if (!baskets.values.empty()) add_up_repeats(baskets, runs, labels.size(), context);
  std::vector<std::size_t> starts = count_rows(baskets, runs, entries, context);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
  if (starts.back() != baskets.items.size()) drop_blanks(baskets, runs, starts, context);
  if (baskets.total_weight() != 0 && !baskets.weights.empty()) {
    const std::vector<Count> counts = count_items(baskets, entries.size(), context);
    for (std::size_t code = 0; code < counts.size(); ++code) entries[code].count = counts[code];
  }

  Buffer<Item> items;
  Dictionary dictionary = number_items(entries, items, context);
  context.parallel_for(runs.size() - 1, [&](std::size_t run, unsigned /*worker*/) {
    const auto codes = std::span(baskets.items).subspan(starts[run], starts[run + 1] - starts[run]);
    for (Item& code : codes) code = items[code];
  });
  return {std::move(dictionary), std::move(baskets), std::move(settings)};
}

Dataset make_dataset(const std::vector<std::vector<std::string>>& baskets,
                     std::span<const Count> weights) {
  LabelSet labels;
  Baskets lists;
  lists.weights.assign(weights.begin(), weights.end());
  for (const std::vector<std::string>& basket : baskets) {
    for (const std::string& label : basket) lists.items.push_back(labels.add(label));
    lists.offsets.push_back(lists.items.size());
  }
  Context context({.threads = 1});
  return make_dataset(labels.labels().entries(), std::move(lists), context);
}

// Index files store the result, so it must never change.
std::uint64_t fingerprint(const Dictionary& dictionary, const Baskets& baskets, Context& context) {
  Buffer<std::uint64_t> hashes(dictionary.size());
  for (Item item = 0; item < hashes.size(); ++item) {
    const std::string_view label = dictionary.key(item);
    hashes[item] = XXH3_64bits(label.data(), label.size());
  }
  const std::vector<std::size_t> runs = split_lists(baskets);
  std::atomic<std::uint64_t> total{0};
  context.parallel_for(runs.size() - 1, [&](std::size_t run, unsigned /*worker*/) {
    std::uint64_t sum = 0;
    for (std::size_t basket = runs[run]; basket < runs[run + 1]; ++basket) {
      std::uint64_t labels = 0;
      for (const Item item : baskets[basket]) labels += hashes[item];
      sum += scramble(labels) * baskets.weight(basket);
    }
    total += sum;
  });
  return total;
}

}  // namespace tallyset
