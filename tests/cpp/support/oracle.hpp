#pragma once

// The definitions, computed from the rows by brute force. Sets and baskets are bit masks over at
// most 16 items.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "tallyset/dataset.hpp"
#include "tallyset/search.hpp"
#include "tallyset/sink.hpp"
#include "tallyset/source.hpp"

namespace tallyset::oracle {

using Mask = std::uint32_t;

inline Mask mask_of(ItemSpan items) {
  Mask mask = 0;
  for (const Item item : items) mask |= Mask{1} << item;
  return mask;
}

inline std::size_t size_of(Mask set) { return static_cast<std::size_t>(std::popcount(set)); }

/// A word is a basket, a letter an item, and "-" an empty basket.
inline Dataset from_words(const std::string& words) {
  std::vector<std::vector<std::string>> baskets(words.empty() ? 0 : 1);
  for (const char letter : words) {
    if (letter == ' ') {
      baskets.emplace_back();
    } else if (letter != '-') {
      baskets.back().emplace_back(1, letter);
    }
  }
  return make_dataset(baskets);
}

/// Items of mixed densities, some in every basket or tied to another item, and some equal rows.
inline Dataset random_dataset(std::mt19937& random, std::size_t max_items = 7,
                              std::size_t max_baskets = 40) {
  const std::size_t items = 1 + random() % max_items;
  const std::size_t rows = random() % (max_baskets + 1);
  std::vector<std::size_t> percent(items);
  for (std::size_t& share : percent) share = 10 + random() % 100;
  const std::size_t tied = random() % (2 * items);
  const std::size_t repeat_percent = random() % 3 * 45;
  std::vector<std::vector<std::string>> baskets(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    if (row > 0 && random() % 100 < repeat_percent) {
      baskets[row] = baskets[random() % row];
      continue;
    }
    bool held = false;
    for (std::size_t item = 0; item < items; ++item) {
      held = (item == tied && held) || random() % 100 < percent[item];
      if (held) baskets[row].emplace_back(1, static_cast<char>('a' + item));
    }
  }
  return make_dataset(baskets);
}

/// The rows of `data`, each with a weight of 0 or of up to `most_bits` bits.
inline Dataset with_random_weights(const Dataset& data, unsigned most_bits, std::mt19937& random) {
  std::vector<std::vector<std::string>> baskets(data.row_count());
  std::vector<Count> weights;
  for (std::size_t row = 0; row < data.row_count(); ++row) {
    for (const Item item : data.baskets()[row]) {
      baskets[row].emplace_back(data.dictionary().label(item));
    }
    const Count high = random();
    const Count bits = high << 32U | random();
    weights.push_back(bits >> (63 - random() % most_bits));
  }
  return make_dataset(baskets, weights);
}

/// Each row of `data` as many times as its weight says.
inline Dataset repeated(const Dataset& data) {
  std::vector<std::vector<std::string>> baskets;
  for (std::size_t row = 0; row < data.row_count(); ++row) {
    std::vector<std::string> basket;
    for (const Item item : data.baskets()[row]) basket.emplace_back(data.dictionary().label(item));
    baskets.insert(baskets.end(), data.baskets().weight(row), basket);
  }
  return make_dataset(baskets);
}

inline std::shared_ptr<const Source> source_of(Dataset data) {
  return make_source(std::make_shared<const Dataset>(std::move(data)));
}

struct Found {
  Count count = 0;
  std::optional<Interval> bounds;
  friend bool operator==(const Found&, const Found&) = default;
};

using Sets = std::map<Mask, Found>;

class Truth {
 public:
  explicit Truth(const Dataset& data) : all_((Mask{1} << data.dictionary().size()) - 1) {
    for (std::size_t row = 0; row < data.row_count(); ++row) {
      rows_[mask_of(data.baskets()[row])] += data.baskets().weight(row);
    }
    for (Mask set = 0; set <= all_; ++set) supports_.push_back(cell(set, 0));
  }

  [[nodiscard]] Count support(Mask set) const { return supports_[set]; }

  /// The baskets with all of `present` and none of `absent`.
  [[nodiscard]] Count cell(Mask present, Mask absent) const {
    Count count = 0;
    for (const auto& [row, copies] : rows_) {
      if ((row & (present | absent)) == present) count += copies;
    }
    return count;
  }

  [[nodiscard]] Interval bounds(Mask set, std::size_t depth) const {
    if (set == 0) return {support(0), support(0)};
    return {support(set) - smallest_cell(set, depth, 0),
            support(set) + smallest_cell(set, depth, 1)};
  }

  [[nodiscard]] bool is_free(Mask set, std::size_t depth) const {
    return smallest_cell(set, depth, 0) > 0 && smallest_cell(set, depth, 1) > 0;
  }

  [[nodiscard]] Sets search(const SearchOptions& options) const {
    Sets sets;
    if (support(0) < options.min_count) return sets;
    const Mask items = all_ & ~mask_of(options.without);
    const Mask with = mask_of(options.with);
    for (Mask set = 0; set <= all_; ++set) {
      if ((set & ~items) != 0 || (set & with) != with || size_of(set) < options.min_size ||
          size_of(set) > options.max_size || !belongs(set, items, options)) {
        continue;
      }
      sets[set].count = support(set);
      if (options.bounds) sets[set].bounds = bounds(set, options.depth);
    }
    return sets;
  }

 private:
  [[nodiscard]] Count smallest_cell(Mask set, std::size_t depth, std::size_t parity) const {
    auto [entry, is_new] = tables_.try_emplace(set);
    std::map<Mask, Count>& table = entry->second;
    if (is_new) {
      for (const auto& [row, copies] : rows_) table[set & ~row] += copies;
    }
    Count smallest = ~Count{0};
    for (Mask absent = set;; absent = (absent - 1) & set) {
      if (size_of(absent) <= depth && size_of(absent) % 2 == parity) {
        smallest = std::min(smallest, table[absent]);
      }
      if (absent == 0) return smallest;
    }
  }

  [[nodiscard]] bool belongs(Mask set, Mask items, const SearchOptions& options) const {
    const bool frequent = support(set) >= options.min_count;
    if (options.kind == Kind::kNdi || options.kind == Kind::kFree) {
      return belongs_by_subsets(set, frequent, options);
    }
    const Count too_many = options.kind == Kind::kClosed ? support(set) : options.min_count;
    for (Mask item = 1; item <= items && options.kind != Kind::kFrequent; item <<= 1U) {
      if ((item & items & ~set) != 0 && support(set | item) >= too_many) return false;
    }
    return frequent;
  }

  [[nodiscard]] bool belongs_by_subsets(Mask set, bool frequent,
                                        const SearchOptions& options) const {
    const auto is_kept = [&](Mask subset) {
      return support(subset) >= options.min_count && is_free(subset, options.depth);
    };
    if (set == 0 || (options.kind == Kind::kFree && is_kept(set))) return true;
    bool generator = true;
    for (Mask subset = (set - 1) & set;; subset = (subset - 1) & set) {
      if (!is_kept(subset)) return false;
      generator = generator && support(subset) != support(set);
      if (subset == 0) break;
    }
    if (options.kind == Kind::kNdi) return frequent && !bounds(set, options.depth).exact();
    return options.border == Border::kAll ||
           options.border == (frequent ? Border::kFrequent : Border::kInfrequent) ||
           (options.border == Border::kGenerators && generator);
  }

  Mask all_;
  std::map<Mask, Count> rows_;
  std::vector<Count> supports_;
  mutable std::map<Mask, std::map<Mask, Count>> tables_;
};

/// Keeps every set in the order it came.
class ListSink : public Sink {
 public:
  struct Entry {
    std::vector<Item> items;
    Found found;
    friend bool operator==(const Entry&, const Entry&) = default;
  };

  std::unique_ptr<Lane> open_lane() override { return std::make_unique<ListLane>(entries_); }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

  /// A set that came twice, or with a repeated item, turns up under a mask that no set has.
  [[nodiscard]] Sets sets() const {
    Sets sets;
    for (const Entry& entry : entries_) {
      const Mask set = mask_of(entry.items);
      const bool sound = !sets.contains(set) && size_of(set) == entry.items.size();
      sets[sound ? set : ~set] = entry.found;
    }
    return sets;
  }

 private:
  class ListLane : public Lane {
   public:
    explicit ListLane(std::vector<Entry>& all) : all_(all) {}
    void prepare(const SetBatch& batch) override {
      own_.clear();
      batch.for_each_set([&](ItemSpan items, Count count, std::size_t family) {
        own_.push_back({{items.begin(), items.end()}, {count, std::nullopt}});
        if (!batch.bounds.empty()) own_.back().found.bounds = batch.bounds[family];
      });
    }
    void commit() override { std::move(own_.begin(), own_.end(), std::back_inserter(all_)); }

   private:
    std::vector<Entry>& all_;
    std::vector<Entry> own_;
  };

  std::vector<Entry> entries_;
};

}  // namespace tallyset::oracle
