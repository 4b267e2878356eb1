#include "read/tags.hpp"

#include <algorithm>
#include <utility>

#include "read/names.hpp"

namespace tallyset::reading {
namespace {

/// Watches whether all the rows of each owner, a basket or an item, carry one tag.
class Constancy {
 public:
  explicit Constancy(std::size_t owners) : owners_(owners) {}

  void add(std::size_t owner, Item tag, Count rows) {
    Owner& seen = owners_[owner];
    seen.mixed |= seen.rows != 0 && seen.tag != tag;
    seen.tag = tag;
    seen.rows += rows;
  }

  /// Of the owners with two rows or more, the share that carry several tags.
  template <typename Weight>
  [[nodiscard]] double mixed_share(const Weight& weight) const {
    double all = 0;
    double mixed = 0;
    for (std::size_t owner = 0; owner < owners_.size(); ++owner) {
      if (owners_[owner].rows > 1) all += static_cast<double>(weight(owner));
      if (owners_[owner].mixed) mixed += static_cast<double>(weight(owner));
    }
    return mixed == 0 ? 0 : mixed / all;
  }

  /// For owners that are items.
  void give_own_tags(std::span<ItemFacts> facts) const {
    for (Item item = 0; item < facts.size(); ++item) {
      const Owner& seen = owners_[item];
      if (!seen.mixed && seen.tag != kNoValue && seen.tag != item)
        facts[item].own_tags.push_back(seen.tag);
    }
  }

 private:
  struct Owner {
    Count rows = 0;
    Item tag = kNoValue;
    bool mixed = false;
  };

  std::vector<Owner> owners_;
};

}  // namespace

Tagger::Tagger(const Rows& rows, std::span<const Tag> tags)
    : rows_(rows), first_code_(static_cast<Code>(rows.items.cells.values.size())) {
  for (const Tag& tag : tags) {
    const auto code_of = [this, &tag, column = columns_.size()](std::string_view cell) {
      if (!tag.condition && cell.empty()) return kNoValue;
      const Code code = labels_.add(
          tag.condition ? tag.condition->text() + (tag.condition->accepts(cell) ? "=yes" : "=no")
                        : tag.field.name + "=" + std::string(cell));
      columns_of_.resize(labels_.size(), column);
      return first_code_ + code;
    };
    columns_.push_back({&tag, {rows, tag.field, code_of}});
  }
}

const Labels& Tagger::labels(const Labels& items) const {
  for (std::size_t code = 0; labels_.size() != 0 && code < items.size(); ++code) {
    if (labels_.find(items[code]))
      throw DataError(quote(items[code]) + " is both an item and a tag; rename the tag's column");
  }
  return labels_.labels();
}

void Tagger::describe(const Grouping& grouping, const Parts& parts, std::span<const Item> item_of,
                      std::span<ItemFacts> facts) {
  std::uint32_t last_column = 0;
  for (const ItemFacts& known : facts) last_column = std::max(last_column, known.column);
  const auto tag_of = [&](std::size_t column, std::size_t row, Code code) {
    const Code tag = columns_[column].code_of(row, code);
    return tag == kNoValue ? kNoValue : item_of[tag];
  };
  std::vector<bool> of_items(columns_.size());
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    Constancy baskets(grouping.basket_count);
    Constancy items(facts.size());
    for_each_entry(rows_, grouping, parts,
                   [&](std::size_t row, Code code, Code basket, Count weight) {
                     const Item tag = tag_of(column, row, code);
                     if (tag != kNoValue) baskets.add(basket, tag, 1);
                     items.add(item_of[code], tag, weight);
                   });
    const double mixed =
        baskets.mixed_share([&](std::size_t basket) { return parts.weight(basket); });
    const bool looked_up = columns_[column].tag->field.in_lookup;
    of_items[column] =
        looked_up || (mixed != 0 && items.mixed_share([](std::size_t) { return 1; }) <= mixed);
    if (of_items[column]) items.give_own_tags(facts);
    if (looked_up || mixed != 0) continue;
    ++last_column;
    for (Code code = 0; code < columns_of_.size(); ++code) {
      const Item tag = item_of[first_code_ + code];
      if (columns_of_[code] == column && tag != kNoValue) facts[tag].column = last_column;
    }
  }

  // An aisle brings its department along, and a country the answer to 'Country=France'.
  for (std::size_t first = 0; first < columns_.size(); ++first) {
    for (std::size_t second = 0; second < columns_.size(); ++second) {
      const bool one_field = columns_[first].tag->field == columns_[second].tag->field;
      if (first == second || !(one_field || (of_items[first] && of_items[second]))) continue;
      Constancy tags(facts.size());
      for_each_entry(rows_, grouping, parts, [&](std::size_t row, Code code, Code, Count) {
        if (const Item tag = tag_of(first, row, code); tag != kNoValue)
          tags.add(tag, tag_of(second, row, code), 1);
      });
      tags.give_own_tags(facts);
    }
  }
  for (ItemFacts& known : facts) {
    std::ranges::sort(known.own_tags);
    known.own_tags.erase(std::ranges::unique(known.own_tags).begin(), known.own_tags.end());
  }
}

}  // namespace tallyset::reading
