#include "analyses/rules/significance.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "base/real.hpp"
#include "theory/tails.hpp"

namespace tallyset::rules {
namespace {

/// ln C(n, k), also for k above n.
double log_ways(std::size_t n, std::size_t k) {
  return k > n ? -HUGE_VAL : statistics::log_choose(real(n), real(k));
}

/// The items of some literals, in the form that the size model takes.
struct EventItems {
  std::vector<Item> present;
  std::vector<Item> absent;

  EventItems(const Alphabet& alphabet, Literals set, Mask part) {
    for (const Literal literal : select_literals(set, part)) {
      (is_negated(literal) ? absent : present).push_back(alphabet.item(literal));
    }
  }
  [[nodiscard]] Event event() const { return {present, absent}; }
};

}  // namespace

bool passes_fisher(const Margins& margins, double log_level) {
  if (margins.both * margins.total <= margins.body * margins.head) return false;
  // By Stirling's formula ln p >= -chi2 - ln(2 pi n) / 2 - 5 / 12, which settles most tables.
  const double slack = 1.4 + 0.35 * std::bit_width(static_cast<Count>(margins.total));
  if (measure_value(Measure::kChi2, margins) + slack < -log_level) return false;
  return merit(Measure::kFisherP, margins) >= -log_level;
}

double log_test_level(const RulePlan& plan, std::size_t frequent, std::size_t size) {
  const auto left_out = std::ranges::lower_bound(plan.without, frequent) - plan.without.begin();
  const std::size_t items = frequent - static_cast<std::size_t>(left_out);
  const auto choices = [&](std::size_t fewest, std::size_t most) {
    double sum = 0;
    for (std::size_t chosen = fewest; chosen <= most; ++chosen)
      sum += std::exp(log_ways(size, chosen));
    return sum;
  };
  double log_rules =
      log_ways(items, size) + std::log(choices(1, std::min(plan.max_then, size - 1)));
  if (plan.threshold_chosen && plan.max_then == 1 && size <= items) {
    // A question about a few heads or a few causes is not charged for the rules of all the others.
    std::size_t heads = 0;
    std::size_t causes = 0;
    for (Item item = 0; item < frequent; ++item) {
      heads += plan.allows_in_head(item) ? 1 : 0;
      causes += plan.allows_in_body(item) ? 1 : 0;
    }
    log_rules = std::log(real(heads)) + log_ways(std::min(causes, items - 1), size - 1);
  }
  if (std::isinf(log_rules)) return -HUGE_VAL;
  return std::log(plan.alpha / choices(0, std::min(plan.max_negated, size))) -
         real(size - 1) * std::numbers::ln2 - log_rules;
}

RuleTest::RuleTest(const Source& source, const RulePlan& plan, const Alphabet& alphabet,
                   Context& context)
    : alphabet_(&alphabet),
      model_(open_size_model(plan.chance, source, alphabet.item_count(), context)),
      log_levels_(kMaxRuleSize + 2, -HUGE_VAL),
      loosest_log_levels_(log_levels_) {
  for (std::size_t size = std::min(plan.max_size, kMaxRuleSize); size >= 2; --size) {
    log_levels_[size] = log_test_level(plan, alphabet.item_count(), size);
    loosest_log_levels_[size] = std::max(log_levels_[size], loosest_log_levels_[size + 1]);
  }
}

RuleTest::Verdict RuleTest::judge(Literals set, const Rule& rule, const CountPart& count) const {
  const double log_level = log_levels_[rule.size];
  if (!passes_fisher(rule.margins, log_level)) return Verdict::kFails;
  const Mask whole = whole_set(rule.size);
  std::vector<Question> questions{{whole ^ rule.head, rule.head, 0, rule.margins}};
  for (Mask item = 1; item < whole; item <<= 1U) {
    const Mask side = (rule.head & item) != 0 ? rule.head : whole ^ rule.head;
    if (side == item) continue;
    const double side_count = side == rule.head ? rule.margins.head : rule.margins.body;
    const Margins table{count(side ^ item), side_count, count(whole ^ item), rule.margins.both};
    if (!passes_fisher(table, log_level)) return Verdict::kFails;
    questions.push_back({item, whole ^ side, side ^ item, table});
  }
  const auto beats_size = [&](const Question& question) {
    return log_p_above(two_by_two(question.table), expected_for_size(set, question)) <= log_level;
  };
  return !model_ || std::ranges::all_of(questions, beats_size) ? Verdict::kPasses
                                                               : Verdict::kOnlyBySize;
}

bool RuleTest::passes_within(Literals set, const Rule& rule, const Margins& within) const {
  const double log_level = log_levels_[rule.size];
  if (!passes_fisher(within, log_level)) return false;
  if (!model_ || within.total == rule.margins.total) return true;
  const Expectation overall = expected_for_size(set, rule);
  if (overall.count + overall.error <= expected_count(rule.margins)) return true;
  const double share = expected_count(within) / expected_count(rule.margins);
  const Expectation expected{overall.count * share, overall.error * share};
  return expected.count < within.both && log_p_above(two_by_two(within), expected) <= log_level;
}

// Fisher's p is least when the item keeps every hit and removes every miss, and it is then one in
// C(hits + misses, hits).
bool RuleTest::could_pass(Count hits, Count misses, std::size_t size) const {
  constexpr double kRounding = 1e-6;
  const double needed = -loosest_log_levels_[size] - kRounding;
  // C(a + b, a) is at least 2^min(a, b), which settles most cases.
  const auto [fewer, more] = std::minmax(hits, misses);
  if (real(fewer) * std::numbers::ln2 >= needed) return true;
  // A difference of log-factorials would lose its digits on weighted baskets.
  double ways = 1;
  const double enough = std::exp(std::min(needed, 600.0));
  for (Count step = 1; step <= fewer && ways < enough; ++step)
    ways *= real(more + step) / real(step);
  return ways >= enough && std::isfinite(needed);
}

Expectation RuleTest::expected_for_size(Literals set, const Rule& rule) const {
  return expected_for_size(set, {whole_set(rule.size) ^ rule.head, rule.head, 0, rule.margins});
}

Expectation RuleTest::expected_for_size(Literals set, const Question& question) const {
  if (!model_) return {expected_count(question.table)};
  const EventItems first(*alphabet_, set, question.first);
  const EventItems second(*alphabet_, set, question.second);
  const EventItems given(*alphabet_, set, question.given);
  return model_->expected(first.event(), second.event(), two_by_two(question.table), given.event());
}

}  // namespace tallyset::rules
