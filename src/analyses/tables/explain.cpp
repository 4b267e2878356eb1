#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <unordered_map>
#include <utility>

#include "analyses/tables/named_set.hpp"
#include "baskets/items.hpp"
#include "tallyset/error.hpp"
#include "tallyset/tables.hpp"

namespace tallyset {
namespace {

bool gives_lower_bound(const DeductionRule& rule) { return std::popcount(rule.absent) % 2 == 0; }

/// A rule of depth d has 2^d - 1 terms, and there are C(size, d) of them.
void require_few_terms(std::size_t size, std::size_t depth) {
  if (size > kMaxExplainedItems) {
    throw LimitError(fmt::format("a set of {} items is too long to explain; the limit is {}", size,
                                 kMaxExplainedItems));
  }
  Count rules = 1;
  Count terms = 0;
  for (std::size_t absent = 1; absent <= depth; ++absent) {
    rules = rules * (size - absent + 1) / absent;
    terms += rules * ((Count{1} << absent) - 1);
    if (terms > kMaxExplainedTerms) {
      throw LimitError(
          fmt::format("the rules of {} items have more than {} terms; give a depth of "
                      "{} or less",
                      size, kMaxExplainedTerms, absent - 1));
    }
  }
}

/// The cells of at most `depth`, by rising depth.
std::vector<DeductionRule> list_rules(std::size_t size, std::size_t depth) {
  std::vector<DeductionRule> rules(1);
  for (std::size_t next = 0; next < rules.size(); ++next) {
    const std::uint64_t absent = rules[next].absent;
    if (std::cmp_equal(std::popcount(absent), depth)) break;
    // Negating the last items first lists the items that stay present in label order.
    for (auto j = std::min<std::size_t>(size, std::countr_zero(absent)); j-- > 0;) {
      rules.push_back({.absent = absent | std::uint64_t{1} << j});
    }
  }
  return rules;
}

/// Marks the tight rules of one side, and returns the bound that they are sure to give.
std::int64_t mark_tight_rules(std::span<DeductionRule> rules, bool lower_side) {
  // Negating upper bounds makes higher better on both sides.
  const auto worst = [&](const DeductionRule& rule) {
    return lower_side ? rule.lowest : -rule.highest;
  };
  const auto best = [&](const DeductionRule& rule) {
    return lower_side ? rule.highest : -rule.lowest;
  };
  std::int64_t sure = std::numeric_limits<std::int64_t>::min();
  std::int64_t first = sure;
  std::int64_t second = sure;
  for (const DeductionRule& rule : rules) {
    if (gives_lower_bound(rule) != lower_side) continue;
    sure = std::max(sure, worst(rule));
    second = std::max(second, std::min(first, best(rule)));
    first = std::max(first, best(rule));
  }
  for (DeductionRule& rule : rules) {
    if (gives_lower_bound(rule) != lower_side) continue;
    const std::int64_t best_rival = best(rule) == first ? second : first;
    if (worst(rule) >= best_rival) rule.tight = true;
    if (best(rule) < sure) rule.tight = false;
  }
  return lower_side ? sure : -sure;
}

/// Quotes a label that could be taken for part of the sum.
std::string term_label(std::string_view label) {
  if (label.find_first_of(",()\"") == std::string_view::npos) return std::string(label);
  std::string text = "\"";
  for (const char byte : label) text.append(byte == '"' ? 2 : 1, byte);
  return text + '"';
}

std::string terms_text(const DeductionRule& rule, ItemSpan items, const Dictionary& dictionary) {
  std::string text;
  for (const RuleTerm& term : rule_terms(rule)) {
    if (!text.empty()) text += term.sign > 0 ? " + " : " - ";
    const std::vector<Item> subset = subset_without(items, term.left_out);
    for (const Item item : subset) {
      text += item == subset.front() ? "s(" : ", ";
      text += term_label(dictionary.label(item));
    }
    text += subset.empty() ? "n" : ")";
  }
  return text.empty() ? "0" : text;
}

}  // namespace

std::vector<RuleTerm> rule_terms(const DeductionRule& rule) {
  std::vector<RuleTerm> terms;
  for (std::uint64_t left_out = rule.absent; left_out != 0;
       left_out = (left_out - 1) & rule.absent) {
    terms.push_back({left_out, std::popcount(left_out) % 2 == 1 ? 1 : -1});
  }
  std::ranges::stable_sort(terms, {}, [](RuleTerm term) { return std::popcount(term.left_out); });
  return terms;
}

Explanation explain(const Source& source, std::span<const std::string> labels,
                    std::optional<std::size_t> depth, Context& context) {
  if (depth == 0U) throw UsageError("the depth must be 1 or more");
  const std::size_t deepest = std::min(depth.value_or(kUnlimited), labels.size());
  require_few_terms(labels.size(), deepest);
  Explanation explanation{.items = named_set(source.dictionary(), labels),
                          .rules = list_rules(labels.size(), deepest)};

  // A rule's terms are the smallest subsets of itself and of rules before it.
  const auto reader = source.open_reader(context);
  std::unordered_map<std::uint64_t, Interval> supports;
  for (DeductionRule& rule : explanation.rules) {
    context.checkpoint();
    supports[rule.absent] = reader->support(subset_without(explanation.items, rule.absent));
    for (const auto [left_out, sign] : rule_terms(rule)) {
      const auto [lower, upper] = supports.at(left_out);
      rule.lowest += sign * static_cast<std::int64_t>(sign > 0 ? lower : upper);
      rule.highest += sign * static_cast<std::int64_t>(sign > 0 ? upper : lower);
    }
  }
  explanation.support = supports.at(0);
  explanation.bounds = {static_cast<Count>(mark_tight_rules(explanation.rules, true)),
                        static_cast<Count>(mark_tight_rules(explanation.rules, false))};
  return explanation;
}

Frame rules_frame(const Explanation& explanation, const Dictionary& dictionary) {
  Buffer<Count> depths;
  Words sides;
  ItemLists present;
  ItemLists absent;
  std::vector<std::string> terms;
  Buffer<std::int64_t> values;
  Buffer<std::int64_t> tight;
  Buffer<std::int64_t> lowest;
  Buffer<std::int64_t> highest;
  for (const DeductionRule& rule : explanation.rules) {
    depths.push_back(std::popcount(rule.absent));
    sides.emplace_back(gives_lower_bound(rule) ? "lower" : "upper");
    push_selected(explanation.items, ~rule.absent, present);
    push_selected(explanation.items, rule.absent, absent);
    terms.push_back(terms_text(rule, explanation.items, dictionary));
    lowest.push_back(rule.lowest);
    highest.push_back(rule.highest);
    values.push_back(rule.lowest == rule.highest ? rule.lowest : kNoInteger);
    tight.push_back(rule.tight ? std::int64_t{*rule.tight} : kNoInteger);
  }
  Frame frame;
  frame.columns.push_back({"depth", std::move(depths)});
  frame.columns.push_back({"bound", std::move(sides)});
  frame.columns.push_back({"present", std::move(present)});
  frame.columns.push_back({"absent", std::move(absent)});
  frame.columns.push_back({"terms", std::move(terms)});
  frame.columns.push_back({"value", std::move(values)});
  frame.columns.push_back({"tight", std::move(tight)});
  if (lowest != highest) {
    frame.columns.push_back({"lowest", std::move(lowest)});
    frame.columns.push_back({"highest", std::move(highest)});
  }
  return frame;
}

}  // namespace tallyset
