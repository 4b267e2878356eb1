#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "analyses/chance/size_model.hpp"
#include "analyses/rules/rule.hpp"
#include "analyses/rules/rule_plan.hpp"

namespace tallyset::rules {

/// The logarithm of the level at which each rule of `size` items, two or more, is tested. That size
/// gets 1 / 2^(size - 1) of alpha, shared among all the rules that the `frequent` items could form,
/// met in the data or not (Webb's layered critical values).
double log_test_level(const RulePlan& plan, std::size_t frequent, std::size_t size);

/// Whether Fisher's one-sided p-value is at most e^log_level.
bool passes_fisher(const Margins& margins, double log_level);

/// Decides whether rules beat chance. Immutable, and safe to share between threads.
///
/// A real rule still passes a test of the whole when any common item, or the absence of any rare
/// one, is tacked on. So each item must also pass among the baskets that meet the rest of its side.
/// To pass is to pass Fisher's test and, under Chance::kSizes, the test among baskets of one size.
class RuleTest {
 public:
  enum class Verdict { kFails, kOnlyBySize, kPasses };

  /// The baskets that meet some of a rule's literals.
  using CountPart = std::function<double(Mask)>;

  /// For a plan that tests its rules. The plan and the alphabet must outlive it.
  RuleTest(const Source& source, const RulePlan& plan, const Alphabet& alphabet, Context& context);

  [[nodiscard]] Verdict judge(Literals set, const Rule& rule, const CountPart& count) const;

  /// Whether a rule that has passed does so as a whole among some of the baskets, which `within`
  /// counts. Basket size is taken to raise its count there by as much as it does overall.
  [[nodiscard]] bool passes_within(Literals set, const Rule& rule, const Margins& within) const;

  /// Whether an item could pass in a rule of `size` or more items, when it keeps at most `hits`
  /// baskets where the rule is right and removes at most `misses` where it is wrong.
  [[nodiscard]] bool could_pass(Count hits, Count misses, std::size_t size) const;

  /// The rule's count if its sides were unrelated among baskets of one size.
  [[nodiscard]] Expectation expected_for_size(Literals set, const Rule& rule) const;

 private:
  /// Whether `first` makes `second` likelier among the baskets that meet `given`.
  struct Question {
    Mask first;
    Mask second;
    Mask given;
    Margins table;
  };

  [[nodiscard]] Expectation expected_for_size(Literals set, const Question& question) const;

  const Alphabet* alphabet_;
  std::optional<SizeModel> model_;
  /// By size: the level, and the highest level of that size or a larger one.
  std::vector<double> log_levels_;
  std::vector<double> loosest_log_levels_;
};

}  // namespace tallyset::rules
