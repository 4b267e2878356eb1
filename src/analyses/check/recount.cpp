#include "analyses/check/recount.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "baskets/covers.hpp"
#include "tallyset/deduce.hpp"

namespace tallyset::check {
namespace {

/// A table of this many items has 65,536 cells.
constexpr std::size_t kMostTableItems = 16;

}  // namespace

std::optional<Item> find_by_key(const Dictionary& dictionary, std::string_view key) {
  const std::optional<Item> item = dictionary.find(key);
  return item && dictionary.key(*item) == key ? item : std::nullopt;
}

Condition Condition::with(const Condition& more) const {
  Condition both = *this;
  both.present.insert(both.present.end(), more.present.begin(), more.present.end());
  both.absent.insert(both.absent.end(), more.absent.begin(), more.absent.end());
  both.impossible = impossible || more.impossible;
  return both;
}

Recounter::Recounter(const Dictionary& dictionary, const Source& other, Context& context)
    : dictionary_(dictionary),
      other_(other),
      context_(context),
      reader_(other.open_reader(context)) {}

Condition Recounter::translate(ItemSpan present, ItemSpan absent) const {
  Condition condition;
  const auto add_known = [&](ItemSpan items, std::vector<Item>& known) {
    for (const Item item : items) {
      if (const auto same = find_by_key(other_.dictionary(), dictionary_.key(item))) {
        known.push_back(*same);
      }
    }
  };
  add_known(present, condition.present);
  add_known(absent, condition.absent);
  condition.impossible = condition.present.size() < present.size();
  return condition;
}

Known Recounter::count(const Condition& condition) {
  if (condition.impossible) return 0;
  // Inclusion-exclusion over the absent items. Terms may wrap around, and the total does not.
  Count total = 0;
  std::vector<Item> items;
  for (std::uint64_t mask = 0; mask >> condition.absent.size() == 0; ++mask) {
    items = condition.present;
    for (std::size_t at = 0; at < condition.absent.size(); ++at) {
      if ((mask >> at & 1U) != 0) items.push_back(condition.absent[at]);
    }
    const Count all = other_.basket_count();
    const Interval term = items.empty() ? Interval{all, all} : reader_->support(items);
    if (!term.exact()) return std::nullopt;
    total = std::popcount(mask) % 2 == 0 ? total + term.lower : total - term.lower;
  }
  return total;
}

Known Recounter::count_two_or_more(ItemSpan items) {
  if (items.size() < 2) return 0;
  Count total = 0;
  if (const Covers* const covers = other_.covers(context_)) {
    held_.resize(covers->row_count());
    for (const Item item : items) {
      covers->for_each_row(item, [&](std::size_t row) {
        if (held_[row] == 1) total += covers->weight(row);
        if (held_[row] < 2) ++held_[row];
      });
    }
    for (const Item item : items) {
      covers->for_each_row(item, [&](std::size_t row) { held_[row] = 0; });
    }
    return total;
  }
  const auto table = cells(items);
  if (!table) return std::nullopt;
  for (std::size_t cell = 0; cell < table->size(); ++cell) {
    if (static_cast<std::size_t>(std::popcount(cell)) + 2 <= items.size()) total += (*table)[cell];
  }
  return total;
}

double Recounter::estimate(ItemSpan items) {
  const auto table = cells(items);
  return table ? max_entropy_support(*table) : std::numeric_limits<double>::quiet_NaN();
}

std::optional<std::vector<Count>> Recounter::cells(ItemSpan items) {
  if (items.size() > kMostTableItems) return std::nullopt;
  std::vector<Count> counts;
  for (const Interval cell : reader_->table(items)) {
    if (!cell.exact()) return std::nullopt;
    counts.push_back(cell.lower);
  }
  return counts;
}

}  // namespace tallyset::check
