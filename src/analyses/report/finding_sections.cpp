// The parts of the page that hold findings: bundles, rules and dependences.

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <set>

#include "analyses/chance/nearer.hpp"
#include "analyses/report/sections.hpp"
#include "analyses/rules/rule_finder.hpp"
#include "base/frames.hpp"
#include "tallyset/automatic_threshold.hpp"
#include "tallyset/bundles.hpp"
#include "tallyset/check.hpp"
#include "tallyset/deduce.hpp"
#include "tallyset/dependence.hpp"
#include "tallyset/rules.hpp"
#include "tallyset/value.hpp"

namespace tallyset::report {
namespace {

/// What a page holds at most, which keeps it under a megabyte and quick to filter. Dependences are
/// limited for each direction, and bundles for each order.
constexpr std::size_t kMostBundles = 200;
constexpr std::size_t kMostLinks = 2000;
constexpr std::size_t kMostRules = 5000;
constexpr std::size_t kMostDependences = 300;
constexpr std::size_t kLargestTable = 6;

/// Unless a confidence is given, the first of these that leaves enough rules to explore.
constexpr std::array kConfidences{0.5, 0.25, 0.1, 0.0};
constexpr Count kEnoughRules = 20;

using Rows = std::vector<std::uint32_t>;

Rows first_rows(std::size_t count) {
  Rows rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

/// The best bundles and those of most value, in their own order.
Rows bundles_to_show(const Frame& bundles) {
  Rows rows = first_rows(bundles.size());
  if (rows.size() <= kMostBundles) return rows;
  if (bundles.find("value") == nullptr) return first_rows(kMostBundles);
  const auto& values = bundles.get<Buffer<double>>("value");
  std::ranges::stable_sort(rows, std::greater(), [&](std::uint32_t row) { return values[row]; });
  std::set<std::uint32_t> kept(rows.begin(), rows.begin() + kMostBundles);
  for (const std::uint32_t row : first_rows(kMostBundles)) kept.insert(row);
  return {kept.begin(), kept.end()};
}

/// Three or more items can depend on each other without their meeting being what stands out.
std::string_view direction(const Frame& sets, std::size_t row) {
  const bool is_pair = sets.get<ItemLists>("items")[row].size() == 2;
  if (!is_pair && !sets.get<ItemLists>("cell_absent")[row].empty()) return "mixed";
  const auto count = static_cast<double>(sets.get<Buffer<Count>>("count")[row]);
  return count >= sets.get<Buffer<double>>("expected")[row] ? "together" : "apart";
}

/// Adds each set's bounds, and as JSON its cells and those of independent items.
void add_tables(Frame& sets, const Source& source, Context& context) {
  const auto reader = source.open_reader(context);
  Words cells;
  Words expected_cells;
  Buffer<Count> lower;
  Buffer<Count> upper;
  for (std::size_t row = 0; row < sets.size(); ++row) {
    const ItemSpan items = sets.get<ItemLists>("items")[row];
    std::vector<Interval> table;
    std::vector<double> expected;
    if (items.size() <= kLargestTable) {
      table = reader->table(items);
      std::vector<Count> counts;
      for (const Item item : items) counts.push_back(source.dictionary().counts()[item]);
      expect_independent(counts, source.basket_count(), expected);
    }
    cells.push_back(json_array(table, [](Interval cell) { return json_count(cell.lower); }));
    expected_cells.push_back(json_array(expected, short_real));
    const Interval bounds = reader->bounds(items, kUnlimited);
    lower.push_back(bounds.lower);
    upper.push_back(bounds.upper);
  }
  sets.columns.insert(
      sets.columns.end(),
      {{"cells", cells}, {"expected_cells", expected_cells}, {"lower", lower}, {"upper", upper}});
}

struct FoundRules {
  RuleStats stats;
  /// The first kMostRules.
  Frame frame;
};

rules::RuleFinder open_finder(const Source& source, const RuleOptions& options, Context& context) {
  return {source, rules::plan_rules(source, options, budgets::kRules.sets, context), context};
}

FoundRules search_rules(rules::RuleFinder& finder, double min_confidence) {
  FoundRules found;
  const FrameSink keep = [&](Frame&& more) {
    const std::size_t room = kMostRules - found.frame.size();
    append_frame(found.frame, pick_rows(more, first_rows(std::min(room, more.size()))));
  };
  found.stats = finder.run(min_confidence, keep);
  return found;
}

/// For each of `rules`, 1 if it is among `tested` and else 0.
Buffer<Count> membership(const Frame& rules, const Frame& tested) {
  const auto key = [](const Frame& frame, std::size_t row) {
    const ItemSpan body = frame.get<ItemLists>("if")[row];
    return std::pair(frame.get<ItemLists>("then")[row][0], std::vector(body.begin(), body.end()));
  };
  std::set<std::pair<Item, std::vector<Item>>> passed;
  for (std::size_t row = 0; row < tested.size(); ++row) passed.insert(key(tested, row));
  Buffer<Count> flags;
  for (std::size_t row = 0; row < rules.size(); ++row) {
    flags.push_back(passed.count(key(rules, row)));
  }
  return flags;
}

}  // namespace

std::size_t Sections::max_size() const {
  return std::max<std::size_t>(source_.stored_max_size(), 2);
}

void Sections::measure(Frame& findings) const {
  if (has_values(source_) && findings.find("value") == nullptr) {
    Valuer(source_, context_).add_column(findings);
  }
  if (options_.check == nullptr) return;
  Checker({source_.dictionary(), source_.basket_count()}, *options_.check, context_)
      .add_columns(findings);
}

Json Sections::bundles() {
  Bundles found = find_bundles(
      source_,
      {.threshold = options_.threshold, .without = options_.without, .chance = options_.chance},
      context_);
  report_.bundles = found.found;
  if (has_values(source_)) Valuer(source_, context_).add_column(found.bundles);
  const Rows rows = bundles_to_show(found.bundles);
  Frame shown = pick_rows(found.bundles, rows);
  measure(shown);
  shown.columns.push_back({"place", Buffer<Count>(rows.begin(), rows.end())});

  Rows links;
  for (std::uint32_t link = 0; link < found.links.size() && links.size() < kMostLinks; ++link) {
    const auto is_shown = [&](const char* end) {
      return std::ranges::binary_search(rows, found.links.get<Buffer<Count>>(end)[link]);
    };
    if (is_shown("first") && is_shown("second")) links.push_back(link);
  }
  return json_object(
      {{"found", json_count(found.found)},
       {"minCount", json_count(found.min_count)},
       {"chance", json_string(found.chance == Chance::kSizes ? "sizes" : "independent")},
       {"explainedBySize", json_count(found.explained_by_size)},
       {"list", records(shown, {"items", "place", "count", "expected", "expected_for_size", "all",
                                "pair_lift", "value", "check_count", "check_expected",
                                "check_expected_for_size", "check_result"})},
       {"links",
        records(pick_rows(found.links, links), {"first", "second", "pairs", "strength"})}});
}

Json Sections::rules() {
  // With a threshold the page lists what was asked for, and marks what passes the test.
  const bool targeted = !options_.then_any.empty();
  const bool lists_all = !report_.threshold_chosen && !targeted;
  const Prune test = source_.data() != nullptr ? Prune::kCovered : Prune::kInsignificant;
  RuleOptions options{.threshold = options_.threshold, .without = options_.without};
  options.then_any = options_.then_any;
  options.max_size = max_size();
  options.by = Measure::kChi2;
  options.measures = {Measure::kIfCount};
  options.prune = lists_all ? Prune::kRedundant : test;
  if (lists_all) {
    options.top = kMostRules;
    options.count_all = true;
  } else {
    options.chance = options_.chance;
  }
  options.min_confidence = options_.min_confidence;
  rules::RuleFinder finder = open_finder(source_, options, context_);
  FoundRules found;
  for (const double confidence : kConfidences) {
    FoundRules more =
        search_rules(finder, options_.min_confidence.value_or(targeted ? 0 : confidence));
    if (confidence == kConfidences[0] || more.stats.found > found.stats.found) {
      found = std::move(more);
    }
    if (options_.min_confidence || targeted || found.stats.found >= kEnoughRules) break;
  }
  report_.rules = found.stats.found;
  measure(found.frame);
  keep_nearer_expectation(found.frame);
  if (lists_all) {
    options.prune = Prune::kInsignificant;
    options.chance = options_.chance;
    options.count_all = false;
    rules::RuleFinder testing = open_finder(source_, options, context_);
    const Frame tested = search_rules(testing, found.stats.min_confidence).frame;
    found.frame.columns.push_back({"strong", membership(found.frame, tested)});
  }
  return json_object(
      {{"found", json_count(found.stats.found)},
       {"minCount", json_count(found.stats.min_count)},
       {"minConfidence", json_real(found.stats.min_confidence)},
       {"prune", json_string(prune_name(found.stats.prune))},
       {"list",
        records(found.frame, {"if", "then", "count", "if_count", "strong", "expected", "new_count",
                              "value", "check_count", "check_confidence", "check_result"})}});
}

Json Sections::dependences() {
  // The border holds the items that avoid each other.
  const Dependences found = find_dependences(source_,
                                             {.threshold = {.min_count = report_.min_count},
                                              .border = sees_infrequent(),
                                              .max_size = max_size(),
                                              .without = options_.without,
                                              .chance = options_.chance,
                                              .set_aside = report_.threshold_chosen},
                                             context_);
  report_.dependences = found.found;
  Rows rows;
  Words directions;
  std::map<std::string_view, Count> seen;
  for (std::uint32_t row = 0; row < found.sets.size(); ++row) {
    const std::string_view way = direction(found.sets, row);
    if (++seen[way] > kMostDependences) continue;
    rows.push_back(row);
    directions.emplace_back(way);
  }
  Frame sets = pick_rows(found.sets, rows);
  measure(sets);
  add_tables(sets, source_, context_);
  Frame fair = pick_rows(found.sets, rows);
  keep_nearer_expectation(fair);
  sets.columns.push_back({"by_chance", std::move(fair.find("expected")->values)});
  sets.columns.push_back({"direction", std::move(directions)});
  return json_object(
      {{"found", json_count(found.found)},
       {"mostOfAKind", json_count(kMostDependences)},
       {"tested", json_count(found.tested)},
       {"explainedBySize", json_count(found.explained_by_size)},
       {"border", json_flag(sees_infrequent())},
       {"list", records(sets, {"items", "count", "expected", "expected_for_size", "by_chance",
                               "direction", "chi2", "log10_p", "estimate", "lower", "upper",
                               "cells", "expected_cells", "value", "check_count", "check_expected",
                               "check_expected_for_size", "check_result"})}});
}

}  // namespace tallyset::report
