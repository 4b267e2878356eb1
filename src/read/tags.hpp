#pragma once

#include <span>
#include <vector>

#include "read/parts.hpp"

namespace tallyset::reading {

/// Gives the tags of rows. Their codes follow those of the items.
class Tagger {
 public:
  /// The arguments must outlive it.
  Tagger(const Rows& rows, std::span<const Tag> tags);
  Tagger(const Tagger&) = delete;
  Tagger& operator=(const Tagger&) = delete;
  ~Tagger() = default;

  /// Calls `visit` with the code of each of the row's tags, or kNoValue, perhaps more than once.
  template <typename Visit>
  void for_each_tag(std::size_t row, const Visit& visit) {
    for (Column& column : columns_) {
      if (!column.tag->field.in_lookup) {
        visit(column.code_of(row, kNoValue));
        continue;
      }
      const Run entries = rows_.entries(row);
      for (std::size_t at = entries.first; at < entries.end; ++at)
        visit(column.code_of(row, rows_.items.cells.codes[at]));
    }
  }

  /// Those of the tags so far. Throws DataError if an item has one of them too.
  [[nodiscard]] const Labels& labels(const Labels& items) const;

  /// Finds what is true of the tags by construction. A column of which no basket holds two values
  /// describes baskets, as a country does. A column describes items, as a category does, if it
  /// comes from the lookup, or if it varies less within an item's rows than within a basket's.
  /// `item_of` gives the item of each code.
  void describe(const Grouping& grouping, const Parts& parts, std::span<const Item> item_of,
                std::span<ItemFacts> facts);

 private:
  struct Column {
    const Tag* tag;
    FieldReader<Code> code_of;
  };

  const Rows& rows_;
  Code first_code_;
  LabelSet labels_;
  /// The column of each label.
  std::vector<std::size_t> columns_of_;
  std::vector<Column> columns_;
};

}  // namespace tallyset::reading
