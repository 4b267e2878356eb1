#include "analyses/rules/literal_counter.hpp"

#include <algorithm>

#include "base/tuning.hpp"
#include "baskets/items.hpp"

namespace tallyset::rules {

LiteralCounter::LiteralCounter(const Covers& covers, const Alphabet& alphabet, Isa isa)
    : covers_(&covers),
      alphabet_(&alphabet),
      item_counts_(covers.data().dictionary().counts()),
      intersections_(covers, isa),
      hits_(covers.data().dictionary().size()) {
  const Baskets& rows = covers.data().baskets();
  double weighted_entries = 1;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto length = static_cast<double>(rows[row].size());
    items_per_basket_ += length * length;
    weighted_entries += length * static_cast<double>(rows.weight(row));
  }
  items_per_basket_ /= weighted_entries;
}

bool LiteralCounter::list_present(Literals set) {
  present_.clear();
  for (const Literal literal : set) {
    if (!is_negated(literal)) present_.push_back(alphabet_->item(literal));
  }
  return present_.size() == set.size();
}

std::span<const Covers::Word> LiteralCounter::cover(Literals set) {
  const bool all_present = list_present(set);
  const std::span<const Covers::Word> holders = intersections_.bitmap(present_);
  if (all_present) return holders;
  narrowed_.assign(holders.begin(), holders.end());
  for (const Literal literal : set) {
    if (!is_negated(literal)) continue;
    const Covers::Word* const others = covers_->bitmap(alphabet_->item(literal), spare_);
    for (std::size_t word = 0; word < narrowed_.size(); ++word) narrowed_[word] &= ~others[word];
  }
  return narrowed_;
}

Count LiteralCounter::count(Literals set) {
  return list_present(set) ? intersections_.support(present_) : covers_->count(cover(set));
}

Literals LiteralCounter::likely_partners(Literals set, Count count, Literals choices) {
  // Sorting one item of a row costs about as much as passing over this many choices.
  constexpr double kChoicesPerRowItem = 8;
  const double reading = static_cast<double>(count) * items_per_basket_ * kChoicesPerRowItem;
  if (reading >= static_cast<double>(choices.size()) || is_negated(choices.back()) ||
      !list_present(set))
    return choices;
  partners_.clear();
  for (const Covers::Row row : intersections_.rows(present_)) {
    for (const Item item : covers_->data().baskets()[row]) {
      if (item < alphabet_->item_count()) partners_.push_back(alphabet_->present(item));
    }
  }
  sort_distinct(partners_);
  std::erase_if(partners_,
                [&](Literal each) { return !std::ranges::binary_search(choices, each); });
  return partners_;
}

std::span<const Count> LiteralCounter::count_with(Literals set, Count count, Literals extras) {
  counts_.resize(extras.size());
  if (prefers_rows(count, extras)) {
    count_in_rows(set, extras);
  } else {
    count_in_covers(set, extras);
  }
  for (std::size_t at = 0; at < extras.size(); ++at) {
    if (is_negated(extras[at])) counts_[at] = count - counts_[at];
  }
  return counts_;
}

bool LiteralCounter::prefers_rows(Count count, Literals extras) const {
  std::size_t words = 0;
  for (const Literal literal : extras) {
    const Item item = alphabet_->item(literal);
    words += covers_->has_bitmap(item) ? covers_->words()
                                       : covers_->rows(item).size() * tuning::kRuleWordsPerRowItem;
  }
  return static_cast<double>(count) * items_per_basket_ * tuning::kRuleWordsPerRowItem <
         static_cast<double>(words);
}

// Only the hits of `extras` are cleared and read, so the cost does not grow with the items.
void LiteralCounter::count_in_rows(Literals set, Literals extras) {
  for (const Literal literal : extras) hits_[alphabet_->item(literal)] = 0;
  const Baskets& rows = covers_->data().baskets();
  Count* const hits = hits_.data();
  const auto add_row = [&](std::size_t row) {
    const Count weight = rows.weight(row);
    for (const Item item : rows[row]) hits[item] += weight;
  };
  if (list_present(set)) {
    for (const Covers::Row row : intersections_.rows(present_)) add_row(row);
  } else {
    for_each_bit(cover(set), add_row);
  }
  for (std::size_t at = 0; at < extras.size(); ++at)
    counts_[at] = hits[alphabet_->item(extras[at])];
}

void LiteralCounter::count_in_covers(Literals set, Literals extras) {
  const Covers::Word* const bits = cover(set).data();
  for (std::size_t at = 0; at < extras.size(); ++at) {
    const Item item = alphabet_->item(extras[at]);
    if (covers_->has_bitmap(item)) {
      counts_[at] = covers_->count_both(bits, covers_->bitmap(item));
      continue;
    }
    Count count = 0;
    for (const Covers::Row row : covers_->rows(item)) {
      count += ((bits[row / 64] >> (row % 64)) & 1U) * covers_->weight(row);
    }
    counts_[at] = count;
  }
}

}  // namespace tallyset::rules
