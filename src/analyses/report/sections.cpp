#include "analyses/report/sections.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "analyses/rules/significance.hpp"
#include "base/frames.hpp"
#include "tallyset/deduce.hpp"
#include "tallyset/dependence.hpp"
#include "tallyset/read.hpp"
#include "tallyset/sizes.hpp"

namespace tallyset::report {
namespace {

/// What a page holds at most, which keeps it near a megabyte and quick to filter. Dependences are
/// limited for each direction.
constexpr std::size_t kMostRules = 20'000;
constexpr std::size_t kMostDependences = 500;
constexpr std::size_t kMostItems = 200;
constexpr std::size_t kLargestTable = 6;

/// Every pair of frequent items is tested and counted with the border: three million here.
constexpr std::size_t kMostItemsForBorder = 2500;

/// Unless a confidence is given, the first of these that leaves enough rules to explore.
constexpr std::array kConfidences{0.5, 0.25, 0.1, 0.0};
constexpr Count kEnoughRules = 20;

template <typename Values>
const Values& column(const Frame& frame, std::string_view name) {
  return std::get<Values>(std::ranges::find(frame.columns, name, &Column::name)->values);
}

template <typename Number>
std::vector<Number> first_numbers(std::size_t count) {
  std::vector<Number> numbers(count);
  std::iota(numbers.begin(), numbers.end(), Number{0});
  return numbers;
}

/// Three or more items can depend on each other without their meeting being what stands out.
std::string_view direction(const Frame& sets, std::size_t row) {
  const bool is_pair = column<ItemLists>(sets, "items")[row].size() == 2;
  if (!is_pair && !column<ItemLists>(sets, "cell_absent")[row].empty()) return "mixed";
  const auto count = static_cast<double>(column<Buffer<Count>>(sets, "count")[row]);
  return count >= column<Buffer<double>>(sets, "expected")[row] ? "together" : "apart";
}

struct FoundRules {
  rules::RulePlan plan;
  RuleStats stats;
  Frame frame;
};

FoundRules search_rules(const Source& source, const RuleOptions& options, Context& context) {
  FoundRules found{rules::plan_rules(source, options, 0, context)};
  found.stats = rules::run_plan(
      source, found.plan, [&](Frame&& more) { append_frame(found.frame, more); }, context);
  return found;
}

}  // namespace

Sections::Sections(const Source& source, const ReportOptions& options, Report& report,
                   Context& context)
    : source_(source), options_(options), report_(report), context_(context) {}

bool Sections::is_table() const {
  return with_settings({}, source_.settings()).layout == Layout::kTable;
}

bool Sections::sees_infrequent() const {
  return source_.data() != nullptr &&
         source_.dictionary().frequent_size(report_.min_count) <= kMostItemsForBorder;
}

Json Sections::refer_to(ItemSpan items) {
  mentioned_.insert(items.begin(), items.end());
  return json_array(items, json_count);
}

Json Sections::rules() {
  RuleOptions options{.threshold = {.min_count = report_.min_count},
                      .without = options_.without,
                      .max_size = std::max<std::size_t>(source_.stored_max_size(), 2),
                      .top = kMostRules,
                      .by = Measure::kChi2,
                      .measures = {Measure::kIfCount, Measure::kThenCount}};
  FoundRules found;
  for (const double confidence : kConfidences) {
    options.min_confidence = options_.min_confidence.value_or(confidence);
    FoundRules more = search_rules(source_, options, context_);
    if (confidence == kConfidences[0] || more.stats.found > found.stats.found)
      found = std::move(more);
    if (options_.min_confidence || found.stats.found >= kEnoughRules) break;
  }
  report_.rules = found.stats.found;

  const std::size_t frequent = source_.dictionary().frequent_size(report_.min_count);
  const auto rule = [&](std::size_t row) {
    const auto count = [&](const char* name) {
      return column<Buffer<Count>>(found.frame, name)[row];
    };
    const auto real = [&](const char* name) { return static_cast<double>(count(name)); };
    const ItemSpan body = column<ItemLists>(found.frame, "if")[row];
    const rules::Margins margins{static_cast<double>(source_.basket_count()), real("if_count"),
                                 real("then_count"), real("count")};
    const bool significant =
        rules::passes_fisher(margins, rules::log_test_level(found.plan, frequent, body.size() + 1));
    return Json("[").append(refer_to(body)) + "," +
           refer_to(column<ItemLists>(found.frame, "then")[row]) + "," +
           json_count(count("count")) + "," + json_count(count("if_count")) + "," +
           json_flag(significant) + "]";
  };
  return json_object({{"found", json_count(found.stats.found)},
                      {"minConfidence", json_real(found.stats.min_confidence)},
                      {"list", json_array(first_numbers<std::size_t>(found.frame.size()), rule)}});
}

Json Sections::dependence(const Frame& sets, std::size_t row, SupportReader& reader) {
  const ItemSpan items = column<ItemLists>(sets, "items")[row];
  const auto real = [&](const char* name) {
    return json_real(column<Buffer<double>>(sets, name)[row]);
  };
  std::vector<Count> cells;
  std::vector<double> expected;
  if (items.size() <= kLargestTable) {
    for (const Interval cell : reader.table(items)) cells.push_back(cell.lower);
    std::vector<Count> counts;
    for (const Item item : items) counts.push_back(source_.dictionary().counts()[item]);
    expect_independent(counts, source_.basket_count(), expected);
  }
  const Interval bounds = reader.bounds(items, kUnlimited);
  return json_object({{"items", refer_to(items)},
                      {"count", json_count(column<Buffer<Count>>(sets, "count")[row])},
                      {"expected", real("expected")},
                      {"direction", json_string(direction(sets, row))},
                      {"chi2", real("chi2")},
                      {"log10p", real("log10_p")},
                      {"estimate", real("estimate")},
                      {"lower", json_count(bounds.lower)},
                      {"upper", json_count(bounds.upper)},
                      {"cells", json_array(cells, json_count)},
                      {"expectedCells", json_array(expected, json_real)}});
}

Json Sections::dependences() {
  // The border holds items that avoid each other. In a table, those would be led by the values of
  // one column, which exclude each other by construction.
  const bool border = sees_infrequent() && !is_table();
  const Dependences found =
      find_dependences(source_,
                       {.threshold = {.min_count = report_.min_count},
                        .border = border,
                        .max_size = std::max<std::size_t>(source_.stored_max_size(), 2),
                        .without = options_.without},
                       context_);
  report_.dependences = found.found;
  std::vector<std::size_t> rows;
  std::map<std::string_view, Count> seen;
  for (std::size_t row = 0; row < found.sets.size(); ++row) {
    if (++seen[direction(found.sets, row)] <= kMostDependences) rows.push_back(row);
  }
  const auto reader = source_.open_reader(context_);
  return json_object({{"found", json_count(found.found)},
                      {"mostOfAKind", json_count(kMostDependences)},
                      {"tested", json_count(found.tested)},
                      {"border", json_flag(border)},
                      {"list", json_array(rows, [&](std::size_t row) {
                         return dependence(found.sets, row, *reader);
                       })}});
}

Json Sections::common_items() {
  return refer_to(first_numbers<Item>(std::min(kMostItems, source_.dictionary().size())));
}

Json Sections::basket_sizes() const {
  if (source_.data() == nullptr) return kNull;
  const ItemLists& baskets = source_.data()->baskets();
  std::map<std::size_t, Count> sizes;
  for (std::size_t basket = 0; basket < baskets.size(); ++basket) ++sizes[baskets[basket].size()];
  return json_array(sizes, [](const auto& entry) {
    return json_array(std::array<Count, 2>{entry.first, entry.second}, json_count);
  });
}

Json Sections::representations() const {
  const auto infrequent = sees_infrequent() ? InfrequentSets::kInclude : InfrequentSets::kLeaveOut;
  return json_array(
      compare_representations(source_, report_.min_count, context_, infrequent),
      [&](const Representation& each) {
        const Json bound =
            each.depth
                ? json_count(
                      largest_free_size(source_.basket_count(), report_.min_count, *each.depth) + 1)
                : kNull;
        return json_object({{"name", json_string(each.name)},
                            {"options", json_string(Spelling().options(each.options))},
                            {"lossless", json_flag(each.lossless)},
                            {"total", json_string(each.counts.total)},
                            {"bySize", json_array(each.counts.by_size, json_string)},
                            {"bound", bound}});
      });
}

Json Sections::dictionary() const {
  const Dictionary& dictionary = source_.dictionary();
  return json_array(mentioned_, [&](Item item) {
    return Json("[").append(json_count(item)) + "," + json_string(dictionary.label(item)) + "," +
           json_count(dictionary.counts()[item]) + "]";
  });
}

}  // namespace tallyset::report
