#include "theory/diagram.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/pair_map.hpp"

namespace tallyset {
namespace {

class DiagramBuilder {
 public:
  using Id = Diagram::Id;
  using Op = Formula::Op;

  DiagramBuilder(const Formula& formula, std::size_t most_steps)
      : formula_(&formula), steps_left_(most_steps), known_tests_(formula.items.size()) {
    const auto end = static_cast<std::uint32_t>(formula.items.size());
    diagram_.tests = {{end, Diagram::kFalse, Diagram::kFalse},
                      {end, Diagram::kTrue, Diagram::kTrue}};
  }

  std::optional<Diagram> build() && {
    std::vector<Id> stack;
    diagram_.root = formula_->evaluate(*this, stack);
    if (steps_left_ == 0) return std::nullopt;
    return std::move(diagram_);
  }

  Id item(Item item) {
    return test(static_cast<std::uint32_t>(formula_->position(item)), Diagram::kFalse,
                Diagram::kTrue);
  }

  Id negate(Id id) { return apply(Op::kXor, Diagram::kTrue, id); }

  Id apply(Op op, Id left, Id right) {
    if (left > right) std::swap(left, right);
    if (left == right) return op == Op::kXor ? Diagram::kFalse : left;
    if (left == Diagram::kFalse) return op == Op::kAnd ? left : right;
    if (left == Diagram::kTrue && op != Op::kXor) return op == Op::kAnd ? right : left;
    PairMap& known = known_results_[static_cast<std::size_t>(op)];
    if (const Id result = known.find(left, right); result != PairMap::kAbsent) return result;
    if (steps_left_ == 0) return Diagram::kFalse;
    --steps_left_;

    const std::uint32_t position =
        std::min(diagram_.tests[left].position, diagram_.tests[right].position);
    const auto split = [&](Id id) {
      return diagram_.tests[id].position == position ? diagram_.tests[id]
                                                     : Diagram::Test{position, id, id};
    };
    const Diagram::Test first = split(left);
    const Diagram::Test second = split(right);
    const Id absent = apply(op, first.absent, second.absent);
    return known.insert(left, right,
                        test(position, absent, apply(op, first.present, second.present)));
  }

 private:
  Id test(std::uint32_t position, Id absent, Id present) {
    if (absent == present) return absent;
    const auto next = static_cast<Id>(diagram_.tests.size());
    const Id id = known_tests_[position].insert(absent, present, next);
    if (id == next) diagram_.tests.push_back({position, absent, present});
    return id;
  }

  const Formula* formula_;
  std::size_t steps_left_;
  Diagram diagram_;
  std::vector<PairMap> known_tests_;
  std::array<PairMap, 3> known_results_;
};

}  // namespace

std::optional<Diagram> make_diagram(const Formula& formula, std::size_t most_steps) {
  return DiagramBuilder(formula, most_steps).build();
}

}  // namespace tallyset
