#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/dictionary.hpp"
#include "tallyset/types.hpp"

namespace tallyset {

/// How baskets were read, as ordered names and values: the read options that decide which
/// baskets and items there are, and the edges of numeric bins. An index stores it.
using ReadSettings = std::vector<std::pair<std::string, std::string>>;

/// The most baskets that weighted rows may stand for. A double holds every count up to it.
inline constexpr Count kMaxTotalWeight = Count{1} << 53U;

/// Rows of items, each of which stands for a number of equal baskets: its weight.
struct Baskets : ItemLists {
  /// One for each row, or empty when every row is one basket.
  Buffer<Count> weights;
  /// Parallel to `items`: what the item is worth in one of the row's baskets. Empty when the data
  /// has no values.
  Buffer<double> values;

  Baskets() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): plain lists are baskets of weight 1.
  Baskets(ItemLists&& rows, Buffer<Count> row_weights = {}, Buffer<double> item_values = {})
      : ItemLists(std::move(rows)),
        weights(std::move(row_weights)),
        values(std::move(item_values)) {}

  [[nodiscard]] Count weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
  /// The number of baskets. Throws LimitError when it is above kMaxTotalWeight.
  [[nodiscard]] Count total_weight() const;
  void clear() {  // NOLINT(bugprone-derived-method-shadowing-base-method): it extends the base's.
    ItemLists::clear();
    weights.clear();
    values.clear();
  }
  /// Appends a row of `other` with its weight and its values.
  void append_row(const Baskets& other, std::size_t row);
};

/// Baskets in memory, in fewer than 2^32 rows. Every count is a number of baskets, so a row of
/// weight 3 gives the same results as three rows of weight 1.
class Dataset {
 public:
  Dataset() = default;

  /// `baskets` hold the items of `dictionary`, in any order and without repeats, and the
  /// dictionary's counts are theirs. A row of weight 0 holds no items.
  Dataset(Dictionary dictionary, Baskets baskets, ReadSettings settings = {})
      : dictionary_(std::move(dictionary)),
        baskets_(std::move(baskets)),
        basket_count_(baskets_.total_weight()),
        settings_(std::move(settings)) {}

  /// The same data, with these facts in its dictionary.
  [[nodiscard]] Dataset with_facts(std::vector<ItemFacts> facts) && {
    dictionary_ = dictionary_.with_facts(std::move(facts));
    return std::move(*this);
  }

  [[nodiscard]] const Dictionary& dictionary() const { return dictionary_; }
  [[nodiscard]] const Baskets& baskets() const { return baskets_; }
  [[nodiscard]] std::size_t row_count() const { return baskets_.size(); }
  /// The sum of the rows' weights.
  [[nodiscard]] Count basket_count() const { return basket_count_; }
  [[nodiscard]] std::span<const Count> weights() const { return baskets_.weights; }
  [[nodiscard]] std::span<const double> values() const { return baskets_.values; }
  [[nodiscard]] const ReadSettings& settings() const { return settings_; }

 private:
  Dictionary dictionary_;
  Baskets baskets_;
  Count basket_count_ = 0;
  ReadSettings settings_;
};

/// Builds a dataset from baskets of positions in `labels`. It drops repeats within a row (their
/// values add up) and labels that no basket holds, counts the items (the entries' counts are
/// ignored) and renumbers them. Every row keeps its position, but one of weight 0 loses its items.
Dataset make_dataset(std::span<const DictionaryEntry> labels, Baskets baskets, Context& context,
                     ReadSettings settings = {});

/// The same from labels as text, for small data. `weights` has one for each basket, or none.
Dataset make_dataset(const std::vector<std::vector<std::string>>& baskets,
                     std::span<const Count> weights = {});

/// The wrapping sum over the baskets of a hash of each one's labels. It ignores values and the
/// order of baskets and of items, a weighted row counts as its repeats do, and the fingerprints of
/// partitions add up to that of the whole.
std::uint64_t fingerprint(const Dictionary& dictionary, const Baskets& baskets, Context& context);

}  // namespace tallyset
