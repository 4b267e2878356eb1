#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tallyset/dictionary.hpp"

namespace tallyset {

/// A Boolean formula over items, in postfix order. A chain of one operator is a balanced tree, so
/// the stack that evaluates it stays low.
struct Formula {
  /// The binary ones by rising precedence.
  enum class Op : std::uint8_t { kOr, kXor, kAnd, kItem };

  struct Step {
    Op op = Op::kItem;
    /// Applies to the step's result.
    bool negated = false;
    Item item = 0;
  };

  std::vector<Step> steps;
  /// Distinct and falling.
  std::vector<Item> items;

  /// Replaces the content. Throws UsageError for bad syntax or an unknown label, and LimitError
  /// past kMaxFormulaBytes or kMaxFormulaNesting.
  void parse(std::string_view text, const Dictionary& dictionary);

  /// The place of `item` in `items`.
  [[nodiscard]] std::size_t position(Item item) const;

  /// Computes `algebra.item(item)` for each item, `algebra.apply(op, left, right)` for each binary
  /// operator and `algebra.negate(value)`. `stack` is scratch space.
  template <typename Algebra, typename Value>
  Value evaluate(Algebra&& algebra, std::vector<Value>& stack) const {
    if (stack.size() < steps.size()) stack.resize(steps.size());
    Value* top = stack.data();
    for (const Step& step : steps) {
      if (step.op == Op::kItem) {
        *top++ = algebra.item(step.item);
      } else {
        --top;
        top[-1] = algebra.apply(step.op, top[-1], top[0]);
      }
      if (step.negated) top[-1] = algebra.negate(top[-1]);
    }
    return stack[0];
  }

 private:
  class Parser;
  /// An operator that waits for its right side, after this many `operands` of its chain; or, with
  /// none, an open group.
  struct Pending {
    std::uint32_t operands = 0;
    Op op = Op::kItem;
    bool negated = false;
  };
  /// The parser's stack, kept for its memory.
  std::vector<Pending> pending_;
};

}  // namespace tallyset
