#include "sources/index/wide_formulas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "sources/index/signed_total.hpp"
#include "tallyset/error.hpp"
#include "tallyset/query.hpp"
#include "theory/diagram.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kTermsPerCheckpoint = std::size_t{1} << 14U;
/// About a second of work. Past it, a formula that need not be exact gets the rough bounds.
constexpr std::size_t kMaxBoundingTerms = std::size_t{1} << 22U;

/// The Boole-Frechet inequalities, which need only each item's own count.
struct FrechetAlgebra {
  std::span<const Count> item_counts;
  Count total;

  [[nodiscard]] Interval item(Item item) const { return {item_counts[item], item_counts[item]}; }
  [[nodiscard]] Interval negate(Interval of) const { return {total - of.upper, total - of.lower}; }

  [[nodiscard]] Interval apply(Formula::Op op, Interval left, Interval right) const {
    if (op == Formula::Op::kAnd) {
      return {std::max(left.lower + right.lower, total) - total, std::min(left.upper, right.upper)};
    }
    if (op == Formula::Op::kOr)
      return negate(apply(Formula::Op::kAnd, negate(left), negate(right)));
    return intersect({0, total}, plus(apply(Formula::Op::kAnd, left, negate(right)),
                                      apply(Formula::Op::kAnd, negate(left), right)));
  }
};

/// Sends the baskets down a diagram as sums of stored sets: those with a test's item go one way,
/// and the whole less those go the other. What reaches "true" is the answer.
class DiagramWalk {
 public:
  DiagramWalk(const Formula& formula, const Diagram& diagram, Rewriter& rewriter, Context& context)
      : formula_(&formula),
        diagram_(&diagram),
        rewriter_(&rewriter),
        context_(&context),
        sums_(diagram.tests.size()),
        waiting_(formula.items.size() + 1) {}

  /// Nothing if that takes more than `most_terms`, or if its bounds cannot be trusted.
  std::optional<Interval> count(Count basket_count, std::size_t most_terms) {
    send(diagram_->root, {SetTrie::root()});
    for (std::size_t position = 0; position < formula_->items.size(); ++position) {
      for (const Diagram::Id id : waiting_[position]) {
        split(diagram_->tests[id], std::exchange(sums_[id], {}));
        if (terms_ > most_terms) return std::nullopt;
      }
    }
    Sum& satisfying = sums_[Diagram::kTrue];
    if (exact_) {
      const Count count = std::min(rewriter_->count(satisfying), basket_count);
      return Interval{count, count};
    }
    rewriter_->combine(satisfying);
    if (rewriter_->weights_unreliable()) return std::nullopt;
    for (const Term& term : satisfying) {
      const Count count = rewriter_->count(std::array{Term{term.node}});
      total_.add(static_cast<std::int64_t>(term.weight), {count, count});
    }
    return total_.within(basket_count);
  }

 private:
  void send(Diagram::Id id, Term term) {
    if (id == Diagram::kFalse) return;
    if (sums_[id].empty()) waiting_[diagram_->tests[id].position].push_back(id);
    sums_[id].push_back(term);
    if (++terms_ % kTermsPerCheckpoint == 0) context_->checkpoint();
  }

  void split(const Diagram::Test& test, Sum sum) {
    rewriter_->combine(sum);
    for (const Term& term : sum) {
      send(test.absent, term);
      with_item_.clear();
      if (const auto bound =
              rewriter_->restrict(term, formula_->items[test.position], with_item_)) {
        allow_for(test, static_cast<std::int64_t>(term.weight), *bound);
      }
      for (const Term& part : with_item_) {
        send(test.present, part);
        send(test.absent, {part.node, -part.weight});
      }
    }
  }

  /// Up to `bound` baskets went the way of those that lack the item, although they hold it. Each
  /// may gain or lose one, unless a constant on either way rules that out.
  void allow_for(const Diagram::Test& test, std::int64_t weight, Count bound) {
    exact_ = false;
    if (rewriter_->weights_unreliable()) return;
    if (test.absent != Diagram::kTrue && test.present != Diagram::kFalse) {
      total_.add(weight, {0, bound});
    }
    if (test.absent != Diagram::kFalse && test.present != Diagram::kTrue) {
      total_.add(-weight, {0, bound});
    }
  }

  const Formula* formula_;
  const Diagram* diagram_;
  Rewriter* rewriter_;
  Context* context_;
  /// By test: the baskets that have reached it.
  std::vector<Sum> sums_;
  /// By position: the tests that some have reached.
  std::vector<std::vector<Diagram::Id>> waiting_;
  Sum with_item_;
  SignedTotal total_;
  std::size_t terms_ = 0;
  bool exact_ = true;
};

}  // namespace

Interval count_wide_formula(const Formula& formula, const StoredSets& sets, IndexReader& reader,
                            Context& context) {
  std::vector<Interval> stack;
  const Interval rough =
      formula.evaluate(FrechetAlgebra{sets.item_counts(), sets.basket_count()}, stack);
  if (rough.exact()) return rough;
  const Interval together = reader.rough_support(formula.items);
  const bool promised = together.exact() && together.lower >= sets.min_count();

  const std::optional<Diagram> diagram = formula.items.size() <= kMaxDerivedFormulaItems
                                             ? make_diagram(formula, kMaxDiagramSteps)
                                             : std::nullopt;
  if (!diagram) {
    if (!promised) return rough;
    throw LimitError(fmt::format(
        "the formula is too intricate to derive from an index (the limits are {} items and {} "
        "steps in its decision diagram); query the data",
        kMaxDerivedFormulaItems, kMaxDiagramSteps));
  }
  reader.rewriter().trim();
  const std::optional<Interval> derived =
      DiagramWalk(formula, *diagram, reader.rewriter(), context)
          .count(sets.basket_count(), promised ? kUnlimited : kMaxBoundingTerms);
  return derived ? intersect(rough, *derived) : rough;
}

}  // namespace tallyset
