#pragma once

#include <optional>

#include "analyses/rules/covering.hpp"

namespace tallyset::rules {

/// Runs a plan, at one confidence after another if need be. The runs share the sets and the test.
class RuleFinder {
 public:
  /// The source and the context must outlive it.
  RuleFinder(const Source& source, RulePlan plan, Context& context);
  RuleFinder(const RuleFinder&) = delete;
  RuleFinder& operator=(const RuleFinder&) = delete;

  [[nodiscard]] const RulePlan& plan() const { return plan_; }

  /// `min_confidence` takes the place of the plan's.
  RuleStats run(double min_confidence, const FrameSink& sink);

 private:
  const Source* source_;
  RulePlan plan_;
  Context* context_;
  Alphabet alphabet_;
  std::optional<RuleTest> test_;
  std::optional<Lattice> lattice_;
};

}  // namespace tallyset::rules
