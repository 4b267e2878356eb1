#include "analyses/dependence/findings.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "analyses/dependence/significance.hpp"
#include "base/tuning.hpp"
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

void Findings::Store::append(Finding finding, ItemSpan its_items) {
  finding.first_item = items.size();
  items.insert(items.end(), its_items.begin(), its_items.end());
  findings.push_back(finding);
}

Findings::Findings(const Source& source, const DependenceOptions& options, std::size_t item_count,
                   Context& context)
    : options_(&options),
      context_(&context),
      basket_count_(source.basket_count()),
      with_(find_items(source.dictionary(), options.with)),
      label_ranks_(source.dictionary().label_ranks(item_count)),
      stores_(context.threads()) {}

bool Findings::wants(ItemSpan items) const {
  return items.size() >= options_->min_size && std::ranges::all_of(with_, [&](Item item) {
           return std::ranges::count(items, item) != 0;
         });
}

void Findings::add(const Passed& set, unsigned worker) {
  Store& store = stores_[worker];
  const std::size_t cell = most_departing_cell(set);
  const std::size_t first_item = store.items.size();
  std::uint32_t cell_in_label_order = 0;
  store.items.resize(first_item + set.items.size());
  for (std::size_t j = 0; j < set.items.size(); ++j) {
    const auto place = std::ranges::count_if(
        set.items, [&](Item other) { return label_ranks_[other] < label_ranks_[set.items[j]]; });
    store.items[first_item + place] = set.items[j];
    cell_in_label_order |= ((cell >> j) & 1U) << place;
  }
  store.findings.push_back({.weakness = set.weakness,
                            .first_item = first_item,
                            .size = static_cast<std::uint32_t>(set.items.size()),
                            .cell = cell_in_label_order,
                            .count = set.cells[0],
                            .cell_count = set.cells[cell],
                            .expected = set.expected[0],
                            .cell_expected = set.expected[cell],
                            .chi2 = set.chi2,
                            .log_p = log_chi2_p(set.chi2, set.items.size(), options_->df),
                            .estimate = set.estimate});
  ++store.added;

  const std::size_t held = store.findings.size();
  constexpr std::size_t kSpare = tuning::kSpareFindings;
  if (held < kSpare || (held - kSpare) / 2 < options_->top.value_or(held)) return;
  Store kept{.added = store.added};
  for (const std::size_t at : strongest(store)) {
    kept.append(store.findings[at], store.items_of(store.findings[at]));
  }
  store = std::move(kept);
}

Count Findings::count() const {
  Count added = 0;
  for (const Store& store : stores_) added += store.added;
  return added;
}

Frame Findings::finish() {
  std::size_t bytes = 0;
  for (const Store& store : stores_) {
    bytes += 2 * (store.findings.size() * sizeof(Finding) + store.items.size() * sizeof(Item));
  }
  context_->require_memory(bytes, "the dependent sets");
  Store all = std::move(stores_[0]);
  for (Store& other : std::span(stores_).subspan(1)) {
    const Store store = std::move(other);
    for (const Finding& finding : store.findings) all.append(finding, store.items_of(finding));
  }
  return frame(all, strongest(all));
}

std::vector<std::size_t> Findings::strongest(const Store& store) const {
  std::vector<std::pair<double, std::size_t>> keyed(store.findings.size());
  for (std::size_t at = 0; at < keyed.size(); ++at) {
    const Finding& finding = store.findings[at];
    keyed[at] = {options_->sort ? -static_cast<double>(finding.count) : finding.weakness, at};
  }
  const auto rank = [this](Item item) { return label_ranks_[item]; };
  std::ranges::sort(keyed, [&](const auto& left, const auto& right) {
    if (left.first != right.first) return left.first < right.first;
    const ItemSpan first = store.items_of(store.findings[left.second]);
    const ItemSpan second = store.items_of(store.findings[right.second]);
    if (first.size() != second.size()) return first.size() < second.size();
    return std::ranges::lexicographical_compare(first, second, {}, rank, rank);
  });
  std::vector<std::size_t> order(std::min(keyed.size(), options_->top.value_or(kUnlimited)));
  for (std::size_t at = 0; at < order.size(); ++at) order[at] = keyed[at].second;
  return order;
}

Frame Findings::frame(const Store& store, std::span<const std::size_t> order) const {
  std::vector<Finding> findings(order.size());
  std::ranges::transform(order, findings.begin(), [&](auto at) { return store.findings[at]; });
  ItemLists items;
  ItemLists present;
  ItemLists absent;
  for (const Finding& finding : findings) {
    items.push_back(store.items_of(finding));
    push_selected(items[items.size() - 1], ~finding.cell, present);
    push_selected(items[items.size() - 1], finding.cell, absent);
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
  return frame;
}

}  // namespace tallyset
