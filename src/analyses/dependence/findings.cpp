#include "analyses/dependence/findings.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "analyses/dependence/significance.hpp"
#include "baskets/items.hpp"
#include "tallyset/deduce.hpp"

namespace tallyset {
namespace {

/// The cell that adds most to chi-squared. Rounding does not choose among equal ones: the first is
/// taken.
std::size_t most_departing_cell(const Passed& set) {
  std::size_t best = 0;
  double best_share = 0;
  for (std::size_t cell = 0; cell < set.cells.size(); ++cell) {
    const double gap = static_cast<double>(set.cells[cell]) - set.expected[cell];
    if (gap * gap > best_share * set.expected[cell]) {
      best = cell;
      best_share = gap * gap / set.expected[cell] * (1 + 1e-9);
    }
  }
  return best;
}

}  // namespace

double Independence::compare(ItemSpan items, std::span<const Count> cells) {
  counts_.resize(items.size());
  std::ranges::transform(items, counts_.begin(), [&](Item item) { return item_counts_[item]; });
  expect_independent(counts_, basket_count_, expected_);
  return chi_squared(cells, expected_);
}

bool FoundSets::Order::operator()(const Finding& left, const Finding& right) const {
  if (by_count && left.count != right.count) return left.count > right.count;
  if (!by_count && left.weakness != right.weakness) return left.weakness < right.weakness;
  if (left.items.size() != right.items.size()) return left.items.size() < right.items.size();
  const auto rank = [this](Item item) { return label_ranks[item]; };
  return std::ranges::lexicographical_compare(left.items, right.items, {}, rank, rank);
}

FoundSets::FoundSets(const Source& source, const DependenceOptions& options, std::size_t item_count,
                     const SizeModel* sizes, Context& context)
    : options_(&options),
      sizes_(sizes),
      context_(&context),
      basket_count_(source.basket_count()),
      with_(find_items(source.dictionary(), options.with)),
      label_ranks_(source.dictionary().label_ranks(item_count)),
      best_(options.top.value_or(kUnlimited), {options.sort, label_ranks_}, context) {}

bool FoundSets::wants(ItemSpan items) const {
  return items.size() >= options_->min_size && std::ranges::all_of(with_, [&](Item item) {
           return std::ranges::count(items, item) != 0;
         });
}

void FoundSets::add(const Passed& set, unsigned worker) {
  const std::size_t cell = most_departing_cell(set);
  std::vector<Item> items(set.items.size());
  std::uint32_t cell_in_label_order = 0;
  for (std::size_t j = 0; j < set.items.size(); ++j) {
    const auto place = std::ranges::count_if(
        set.items, [&](Item other) { return label_ranks_[other] < label_ranks_[set.items[j]]; });
    items[place] = set.items[j];
    cell_in_label_order |= ((cell >> j) & 1U) << place;
  }
  best_.offer({.weakness = set.weakness,
               .items = std::move(items),
               .cell = cell_in_label_order,
               .count = set.cells[0],
               .cell_count = set.cells[cell],
               .expected = set.expected[0],
               .cell_expected = set.expected[cell],
               .chi2 = set.chi2,
               .log_p = log_chi2_p(set.chi2, set.items.size(), options_->df),
               .estimate = set.estimate},
              worker);
}

Frame FoundSets::finish() {
  const std::vector<Finding> findings = best_.take();
  context_->require_memory(findings.size() * sizeof(Finding), "the dependent sets");
  ItemLists items;
  ItemLists present;
  ItemLists absent;
  for (const Finding& finding : findings) {
    items.push_back(finding.items);
    push_selected(finding.items, ~finding.cell, present);
    push_selected(finding.items, finding.cell, absent);
  }

  Frame frame;
  const auto add_column = [&](const char* name, auto value) {
    context_->checkpoint();
    Buffer<std::decay_t<std::invoke_result_t<decltype(value), Finding>>> values(findings.size());
    std::ranges::transform(findings, values.begin(), value);
    frame.columns.push_back({name, std::move(values)});
  };
  frame.columns.push_back({"items", std::move(items)});
  add_column("count", &Finding::count);
  add_column("chi2", &Finding::chi2);
  add_column("p", [](const Finding& finding) { return std::exp(finding.log_p); });
  add_column("estimate", &Finding::estimate);
  add_column("dependence", [this](const Finding& finding) {
    return dependence_value(finding.count, finding.estimate, basket_count_);
  });
  add_column("expected", &Finding::expected);
  add_column("log10_p", [](const Finding& finding) { return finding.log_p / std::numbers::ln10; });
  if (options_->test == DependenceTest::kChi2 && options_->correction != Correction::kNone) {
    add_column("p_corrected", [](const Finding& finding) { return std::exp(finding.weakness); });
  }
  frame.columns.push_back({"cell_present", std::move(present)});
  frame.columns.push_back({"cell_absent", std::move(absent)});
  add_column("cell_count", &Finding::cell_count);
  add_column("cell_expected", &Finding::cell_expected);
  if (sizes_ != nullptr) {
    add_column("expected_for_size", [this](const Finding& finding) {
      const ItemSpan set = finding.items;
      return set.size() == 2 ? sizes_->expected(set[0], set[1]) : sizes_->expected({set});
    });
  }
  return frame;
}

}  // namespace tallyset
