#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "analyses/tables/named_set.hpp"
#include "baskets/items.hpp"
#include "sources/formula_counter.hpp"
#include "tallyset/deduce.hpp"
#include "tallyset/tables.hpp"
#include "theory/tails.hpp"

namespace tallyset {
namespace {

constexpr double kUndetermined = std::numeric_limits<double>::quiet_NaN();

/// The maximum-entropy support depends on the strict subsets alone, so an index may determine it
/// for an infrequent set too.
double max_entropy_from_subsets(SupportReader& reader, ItemSpan items, Context& context) {
  Buffer<Count> cells;
  cells.resize(std::size_t{1} << items.size(), 0);
  for (std::size_t left_out = 1; left_out < cells.size(); ++left_out) {
    context.checkpoint();
    const Interval support = reader.support(subset_without(items, left_out));
    if (!support.exact()) return kUndetermined;
    cells[left_out] = support.lower;
  }
  // At a support of 0 the most negative even cell gives the least support that is possible.
  quick_inclusion_exclusion(cells, context.isa());
  std::int64_t least = 0;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    if (std::popcount(cell) % 2 == 0)
      least = std::max(least, -static_cast<std::int64_t>(cells[cell]));
  }
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    cells[cell] += static_cast<Count>(std::popcount(cell) % 2 == 0 ? least : -least);
  }
  return max_entropy_support(cells);
}

}  // namespace

ContingencyTable contingency_table(const Source& source, std::span<const std::string> labels,
                                   Context& context) {
  require_table_size(labels.size());
  ContingencyTable table{.items = named_set(source.dictionary(), labels)};
  // The cells with what is worked out from them, and their frame.
  const std::size_t bytes_per_cell = 10 * sizeof(Count) + labels.size() * sizeof(Item);
  context.require_memory(bytes_per_cell << labels.size(), "the contingency table");

  const auto reader = source.open_reader(context);
  table.cells = reader->table(table.items);
  table.degrees_of_freedom = degrees_of_freedom(labels.size());
  std::vector<Count> counts(labels.size());
  std::ranges::transform(table.items, counts.begin(),
                         [&](Item item) { return source.dictionary().counts()[item]; });
  expect_independent(counts, source.basket_count(), table.expected);

  if (!std::ranges::all_of(table.cells, &Interval::exact)) {
    table.chi2 = table.p = table.entropy = kUndetermined;
    table.estimates = source.open_formula_counter(context)->estimate_table(table.items);
    std::ranges::transform(table.estimates, table.cells, table.estimates.begin(), estimate_within);
    table.max_entropy = max_entropy_from_subsets(*reader, table.items, context);
    return table;
  }
  counts.resize(table.cells.size());
  std::ranges::transform(table.cells, counts.begin(), &Interval::lower);
  if (labels.size() > 1) {
    table.chi2 = chi_squared(counts, table.expected);
    table.p = std::exp(statistics::log_chi2_tail(table.chi2, table.degrees_of_freedom));
  }
  table.entropy = entropy(counts);
  table.max_entropy = max_entropy_support(counts);
  return table;
}

Frame cells_frame(const ContingencyTable& table) {
  ItemLists present;
  ItemLists absent;
  Buffer<Count> lower;
  Buffer<Count> upper;
  for (std::size_t cell = 0; cell < table.cells.size(); ++cell) {
    push_selected(table.items, ~cell, present);
    push_selected(table.items, cell, absent);
    lower.push_back(table.cells[cell].lower);
    upper.push_back(table.cells[cell].upper);
  }
  Frame frame;
  frame.columns.push_back({"present", std::move(present)});
  frame.columns.push_back({"absent", std::move(absent)});
  frame.columns.push_back({"count", lower});
  frame.columns.push_back(
      {"expected", Buffer<double>(table.expected.begin(), table.expected.end())});
  if (lower == upper) return frame;

  Buffer<double> counts(lower.size());
  std::ranges::transform(table.cells, counts.begin(), [](Interval cell) {
    return cell.exact() ? static_cast<double>(cell.lower) : kUndetermined;
  });
  frame.columns[2].values = std::move(counts);
  frame.columns.push_back({"lower", std::move(lower)});
  frame.columns.push_back({"upper", std::move(upper)});
  frame.columns.push_back(
      {"estimate", Buffer<double>(table.estimates.begin(), table.estimates.end())});
  return frame;
}

}  // namespace tallyset
