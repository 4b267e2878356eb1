#include "analyses/value/kind_filter.hpp"

#include <algorithm>

namespace tallyset {

KindFilter::KindFilter(const Source& source, const SearchOptions& options, Context& context)
    : options_(options),
      covers_(*source.covers(context)),
      counter_(covers_, context.isa()),
      reader_(source.open_reader(context)),
      is_out_(source.dictionary().size()),
      counts_(options.kind == Kind::kMaximal ? is_out_.size() : 0) {
  mark(options.without, true);
}

void KindFilter::mark(ItemSpan set, bool marked) {
  for (const Item item : set) is_out_[item] = marked ? 1 : 0;
}

bool KindFilter::is_closed(ItemSpan set, Count support, std::span<const Covers::Row> sample) {
  const Baskets& baskets = covers_.data().baskets();
  Count sampled = 0;
  Covers::Row shortest = sample[0];
  for (const Covers::Row row : sample) {
    sampled += baskets.weight(row);
    if (baskets[row].size() < baskets[shortest].size()) shortest = row;
  }
  items_.clear();
  mark(set, true);
  for (const Item item : baskets[shortest]) {
    const auto holds = [&](Covers::Row row) { return covers_.holds(item, row); };
    if (is_out_[item] == 0 && std::ranges::all_of(sample, holds)) items_.push_back(item);
    if (sampled == support && !items_.empty()) break;
  }
  mark(set, false);
  if (items_.empty() || sampled == support) return items_.empty();

  const std::span<const Covers::Word> cover = counter_.bitmap(set);
  return std::ranges::none_of(items_, [&](Item item) {
    if (covers_.has_bitmap(item)) {
      return std::equal(cover.begin(), cover.end(), covers_.bitmap(item),
                        [](Covers::Word own, Covers::Word other) { return (own & ~other) == 0; });
    }
    Count shared = 0;
    for (const Covers::Row row : covers_.rows(item)) {
      shared += ((cover[row / 64] >> (row % 64)) & 1U) * baskets.weight(row);
    }
    return shared == support;
  });
}

bool KindFilter::belongs(ItemSpan set, Count support) {
  if (options_.kind == Kind::kMaximal) return is_maximal(set, support);
  if (options_.kind == Kind::kFree) return is_free(set);
  if (options_.kind != Kind::kNdi || set.empty()) return true;
  for (const Item left_out : set) {
    items_.assign(set.begin(), set.end());
    std::erase(items_, left_out);
    if (!is_free(items_)) return false;
  }
  return reader_->bounds(set, options_.depth) != Interval{support, support};
}

bool KindFilter::can_grow(ItemSpan set) {
  return (options_.kind != Kind::kNdi && options_.kind != Kind::kFree) || is_free(set);
}

// A support meets a bound exactly when some cell is zero.
bool KindFilter::is_free(ItemSpan set) {
  if (set.empty()) return true;
  const Count support = reader_->support(set).lower;
  const Interval bounds = reader_->bounds(set, options_.depth);
  return bounds.lower < support && support < bounds.upper;
}

// The commonest items are the likeliest to extend a set, so they are tried first, by their bitmaps,
// for as long as that costs less than reading the set's rows.
bool KindFilter::is_maximal(ItemSpan set, Count support) {
  constexpr double kWordsPerEntry = 8;
  const Dataset& data = covers_.data();
  const auto frequent = static_cast<Item>(data.dictionary().frequent_size(options_.min_count));
  const double entries = static_cast<double>(support) / static_cast<double>(data.basket_count()) *
                         static_cast<double>(data.baskets().items.size());
  const double affordable = entries * kWordsPerEntry / static_cast<double>(covers_.words());
  const Item tried =
      data.weights().empty() ? static_cast<Item>(std::min<double>(affordable, frequent)) : 0;
  const Covers::Word* const cover = tried > 0 ? counter_.bitmap(set).data() : nullptr;
  mark(set, true);
  bool extends = false;
  Item item = 0;
  for (; !extends && item < tried && covers_.has_bitmap(item); ++item) {
    extends =
        is_out_[item] == 0 && covers_.count_both(cover, covers_.bitmap(item)) >= options_.min_count;
  }
  extends = extends || (item < frequent && extends_in_rows(set, item));
  mark(set, false);
  return !extends;
}

/// Whether an item from `first` on does. The set is marked.
bool KindFilter::extends_in_rows(ItemSpan set, Item first) {
  const Baskets& baskets = covers_.data().baskets();
  bool extends = false;
  items_.clear();
  for (const Covers::Row row : counter_.rows(set)) {
    for (const Item item : baskets[row]) {
      if (item < first || is_out_[item] != 0) continue;
      if (counts_[item] == 0) items_.push_back(item);
      counts_[item] += baskets.weight(row);
      extends = extends || counts_[item] >= options_.min_count;
    }
    if (extends) break;
  }
  for (const Item item : items_) counts_[item] = 0;
  return extends;
}

}  // namespace tallyset
