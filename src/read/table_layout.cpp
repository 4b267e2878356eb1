#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "base/runs.hpp"
#include "base/text.hpp"
#include "base/tuning.hpp"
#include "read/cell_meaning.hpp"
#include "read/layouts.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

constexpr std::size_t kDefaultBins = 4;
/// A column with no more numbers than this, such as a rating, holds categories.
constexpr std::size_t kFewValues = 10;

/// A column's values as numbers.
struct Numbers {
  /// The rows that hold each value, and how much they count towards the ranges.
  Buffer<Count> rows;
  Buffer<Count> counts;
  /// For each value; NaN unless it is a number that some row holds.
  std::vector<double> values;
  /// The distinct numbers, rising, each with the count of it and the smaller ones.
  std::vector<std::pair<double, Count>> cumulative;
  /// The values that are neither numbers nor marks of a missing one, and the first by bytes.
  std::size_t others = 0;
  std::string_view first_other;
};

Numbers read_numbers(const CodedColumn& column, std::span<const Count> weights,
                     bool decimal_comma) {
  const Labels& values = column.values;
  Numbers numbers{count_values(column)};
  numbers.counts = weights.empty() ? numbers.rows : count_values(column, weights);
  const std::span<const Count> counts = numbers.counts;
  numbers.values.resize(values.size(), std::numeric_limits<double>::quiet_NaN());
  std::vector<std::pair<double, Count>> held;
  for (std::size_t code = 0; code < values.size(); ++code) {
    if (numbers.rows[code] == 0) continue;
    if (const std::optional<double> number = read_number(values[code], decimal_comma);
        number && !has_leading_zero(values[code])) {
      numbers.values[code] = *number;
      if (counts[code] != 0) held.emplace_back(*number, counts[code]);
    } else if (counts[code] != 0 && !marks_missing(values[code])) {
      if (numbers.others++ == 0 || values[code] < numbers.first_other)
        numbers.first_other = values[code];
    }
  }
  std::ranges::sort(held);
  Count rows = 0;
  for (const auto& [number, count] : held) {
    rows += count;
    if (!numbers.cumulative.empty() && numbers.cumulative.back().first == number)
      numbers.cumulative.pop_back();
    numbers.cumulative.emplace_back(number, rows);
  }
  return numbers;
}

/// Edge j is the smallest value that j / bins of the rows do not exceed, short of the largest.
/// Ties can leave fewer ranges than were asked for.
std::vector<double> quantile_edges(const Numbers& numbers, std::size_t bins) {
  const auto& cumulative = numbers.cumulative;
  std::vector<double> edges;
  for (std::size_t j = 1; j < bins; ++j) {
    const Count total = cumulative.back().second;
    const Count rank = total / bins * j + (total % bins * j + bins - 1) / bins;
    const double edge = std::ranges::lower_bound(cumulative.begin(), cumulative.end() - 2, rank, {},
                                                 &std::pair<double, Count>::second)
                            ->first;
    if (edges.empty() || edges.back() != edge) edges.push_back(edge);
  }
  return edges;
}

/// The edges of a column's ranges, or none if it holds categories.
std::vector<double> choose_edges(const std::string& name, const Numbers& numbers,
                                 const ReadOptions& options, ReadReport& report) {
  for (const ColumnBins& given : options.bin_edges) {
    if (fold_case(given.column) == fold_case(name)) return given.edges;
  }
  const std::size_t bins = options.bins.value_or(kDefaultBins);
  const std::size_t many = std::max(bins, kFewValues) + 1;
  if (bins == 0 || numbers.cumulative.size() + numbers.others < many) return {};
  if (numbers.others == 0) return quantile_edges(numbers, bins);
  if (const Message advice = decimal_mark_advice(numbers.first_other, options.decimal_comma);
      !advice.empty()) {
    throw UsageError(compose("the column {} holds {}: {}; to read it as categories, add {@bins=0}",
                             quote(name), quote(numbers.first_other), advice));
  }
  if (numbers.cumulative.size() >= std::max(many, 10 * numbers.others) &&
      !has_leading_zero(numbers.first_other)) {
    throw DataError(
        compose("the column {} holds numbers but also {}; correct it, add {}, or read numbers as "
                "categories with {@bins=0}",
                quote(name), quote(numbers.first_other), option("ignore", name)));
  }
  const std::size_t distinct = numbers.cumulative.size() + numbers.others;
  if (numbers.cumulative.size() >= numbers.others ||
      distinct * 2 > std::reduce(numbers.counts.begin(), numbers.counts.end())) {
    report.warnings.push_back(
        compose("the column {} gives {} items, and no ranges, since {} is not a plain number; {} "
                "leaves it out",
                quote(name), distinct, quote(numbers.first_other), option("ignore", name)));
  }
  return {};
}

std::string range_text(std::span<const double> edges, std::size_t range) {
  return fmt::format("({},{}", range == 0 ? "-inf" : format_number(edges[range - 1]),
                     range == edges.size() ? "inf)" : format_number(edges[range]) + "]");
}

/// Adds the column's `column=value` labels, and gives the code of each value's.
Buffer<Code> label_column(const TableColumn& column, const Numbers& numbers, LabelSet& labels,
                          const ReadOptions& options, ReadReport& report) {
  const Labels& values = column.cells.values;
  std::vector<double> edges;
  if (!column.nominal) edges = choose_edges(column.name, numbers, options, report);
  std::string label = std::string(trim(column.name)) + "=";
  const std::size_t prefix = label.size();
  const auto add = [&](std::string_view value) {
    return labels.add(label.replace(prefix, std::string::npos, value));
  };
  std::vector<Code> ranges;
  for (std::size_t range = 0; !edges.empty() && range <= edges.size(); ++range) {
    ranges.push_back(add(range_text(edges, range)));
  }
  Buffer<Code> code_of(values.size());
  for (std::size_t code = 0; code < values.size(); ++code) {
    if (numbers.rows[code] == 0) continue;
    const bool binned = !edges.empty() && !std::isnan(numbers.values[code]);
    code_of[code] =
        binned ? ranges[static_cast<std::size_t>(
                     std::ranges::lower_bound(edges, numbers.values[code]) - edges.begin())]
               : add(values[code]);
  }

  if (!edges.empty()) report.bins.push_back({column.name, std::move(edges)});
  return code_of;
}

}  // namespace

CodedColumn join_cells(Labels labels, std::span<const Buffer<Code>> columns,
                       std::span<const Buffer<Code>> code_of, std::size_t rows, Context& context) {
  const std::size_t width = columns.size();
  context.require_memory(rows * (width * sizeof(Item) + sizeof(std::uint64_t)), "the baskets");
  ItemLists baskets;
  baskets.offsets.resize(rows + 1);
  baskets.items.resize(rows * width);
  // A tile of rows that stays in the cache while each column is written across it.
  const std::size_t tile = std::max<std::size_t>(16, tuning::kItemsPerReadTask / 4 / (width + 1));
  for_each_run(rows, tile, context, [&](Run run, unsigned /*worker*/) {
    for (std::size_t column = 0; column < width; ++column) {
      for (std::size_t row = run.first; row < run.end; ++row) {
        const Code code = columns[column][row];
        baskets.items[row * width + column] = code == kNoValue ? kNoValue : code_of[column][code];
      }
    }
    for (std::size_t row = run.first; row < run.end; ++row)
      baskets.offsets[row + 1] = (row + 1) * width;
  });
  return {std::move(labels), std::move(baskets.items), std::move(baskets.offsets)};
}

std::vector<std::uint32_t> cross_columns(Rows& rows, std::span<const Count> weights,
                                         const ReadOptions& options, ReadReport& report,
                                         Context& context) {
  std::vector<TableColumn> columns = std::exchange(rows.table, {});
  require_columns(columns.size() / 2, context);
  std::vector<Numbers> numbers(columns.size());
  const std::size_t per_task = tuning::kItemsPerReadTask / (rows.count + 1) + 1;
  for_each_run(columns.size(), per_task, context, [&](Run run, unsigned /*worker*/) {
    for (std::size_t i = run.first; i < run.end; ++i) {
      context.require_memory(columns[i].cells.values.size() * 7 * sizeof(double), "the bins");
      numbers[i] = read_numbers(columns[i].cells, weights, options.decimal_comma);
    }
  });
  LabelSet labels;
  std::vector<std::uint32_t> column_of;
  std::vector<Buffer<Code>> codes;
  std::vector<Buffer<Code>> code_of;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    context.checkpoint();
    context.require_memory(labels.growth_bytes(columns[i].cells.values.size()), "the labels");
    code_of.push_back(
        label_column(columns[i], std::exchange(numbers[i], {}), labels, options, report));
    codes.push_back(std::exchange(columns[i].cells, {}).codes);
    column_of.resize(labels.size(), static_cast<std::uint32_t>(i + 1));
  }
  report.notes.insert(report.notes.begin(), count_of(columns.size(), "column"));
  std::vector<std::string> binned;
  for (const ColumnBins& bins : report.bins) {
    binned.push_back(fmt::format("{} into {}", quote(bins.column), bins.edges.size() + 1));
  }
  if (!binned.empty()) report.notes.push_back("quantile bins: " + list_words(binned, 4));
  rows.items.cells = join_cells(labels.release(), codes, code_of, rows.count, context);
  return column_of;
}

}  // namespace tallyset::reading
