#include "analyses/bundles/bundle_counts.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "baskets/row_parts.hpp"
#include "platform/compiler.hpp"
#include "tallyset/bundles.hpp"

namespace tallyset {
namespace {

/// An index is asked for the table of a bundle up to this size, since a table has 2^k cells.
constexpr std::size_t kLargestTable = 10;

std::vector<BundleCounts> count_in_data(const Dataset& data, const ItemLists& bundles,
                                        Context& context) {
  // The items of no bundle share one more, which saves the loop a branch.
  const std::size_t none = bundles.size();
  std::vector<std::uint32_t> bundle_of(data.dictionary().size(), static_cast<std::uint32_t>(none));
  std::vector<Count> sizes(none + 1);
  for (std::uint32_t bundle = 0; bundle < none; ++bundle) {
    for (const Item item : bundles[bundle]) bundle_of[item] = bundle;
    sizes[bundle] = bundles[bundle].size();
  }
  enum Field : std::uint8_t { kTwoOrMore, kAll, kHeld, kFields };
  const Baskets& rows = data.baskets();
  const auto add = [&](Run run, Count* sums) {
    for (std::size_t row = run.first; row < run.end; ++row) {
      const Count weight = rows.weight(row);
      for (const Item item : rows[row]) {
        Count* const own = sums + std::size_t{bundle_of[item]} * kFields;
        const Count held = ++own[kHeld];
        own[kTwoOrMore] += static_cast<Count>(held == 2) * weight;
        own[kAll] += static_cast<Count>(held == sizes[bundle_of[item]]) * weight;
      }
      for (const Item item : rows[row]) sums[std::size_t{bundle_of[item]} * kFields + kHeld] = 0;
    }
  };
  const std::vector<Count> sums = sum_over_rows<Count>(rows, (none + 1) * kFields, context, add);
  std::vector<BundleCounts> counts;
  for (std::size_t bundle = 0; bundle < none; ++bundle) {
    const Count* const own = &sums[bundle * kFields];
    counts.push_back(
        {.two_or_more = {own[kTwoOrMore], own[kTwoOrMore]}, .all = {own[kAll], own[kAll]}});
  }
  return counts;
}

/// A basket with two or more of the items holds one of their pairs or more, and two of their
/// entries or more.
BundleCounts bound_by_pairs(const Source& source, ItemSpan items, SupportReader& reader) {
  UInt128 entries = 0;
  UInt128 meetings = 0;
  Interval pairs{.lower = source.basket_count(), .upper = 0};
  for (std::size_t j = 0; j < items.size(); ++j) {
    entries += source.dictionary().counts()[items[j]];
    for (const Item other : items.first(j)) {
      const Count count = reader.support(std::array{other, items[j]}).lower;
      meetings += count;
      pairs = {std::min(pairs.lower, count), std::max(pairs.upper, count)};
    }
  }
  const auto most = std::min<UInt128>({meetings, entries / 2, source.basket_count()});
  return {.two_or_more = {pairs.upper, static_cast<Count>(most)}, .all = {0, pairs.lower}};
}

void narrow(Interval& known, Interval more) {
  known = {std::max(known.lower, more.lower), std::min(known.upper, more.upper)};
}

BundleCounts bound_in_index(const Source& source, ItemSpan items, SupportReader& reader) {
  BundleCounts counts = bound_by_pairs(source, items, reader);
  if (items.size() > kLargestTable) {
    narrow(counts.all, reader.support(items));
    return counts;
  }
  const std::vector<Interval> cells = reader.table(items);
  const Count total = source.basket_count();
  Interval many;
  Interval few;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const auto absent = static_cast<std::size_t>(std::popcount(cell));
    Interval& sum = items.size() - absent >= 2 ? many : few;
    sum = {sum.lower + cells[cell].lower, std::min(total, sum.upper + cells[cell].upper)};
  }
  narrow(counts.two_or_more, many);
  narrow(counts.two_or_more, {total - few.upper, total - few.lower});
  narrow(counts.all, cells[0]);
  return counts;
}

}  // namespace

std::vector<BundleCounts> count_bundles(const Source& source, const ItemLists& bundles,
                                        Context& context) {
  if (source.data() != nullptr) return count_in_data(*source.data(), bundles, context);
  const auto reader = source.open_reader(context);
  std::vector<BundleCounts> counts;
  for (std::size_t bundle = 0; bundle < bundles.size(); ++bundle) {
    context.checkpoint();
    counts.push_back(bound_in_index(source, bundles[bundle], *reader));
  }
  return counts;
}

double expected_two_or_more(std::span<const Count> item_counts, Count basket_count) {
  if (basket_count == 0) return 0;
  auto none = static_cast<double>(basket_count);
  double one = 0;
  double more = 0;
  for (const Count count : item_counts) {
    const double share = static_cast<double>(count) / static_cast<double>(basket_count);
    more += one * share;
    one = one * (1 - share) + none * share;
    none *= 1 - share;
  }
  return more;
}

}  // namespace tallyset
