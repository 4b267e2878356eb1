#include "sources/index/size_mix.hpp"

#include <algorithm>
#include <optional>

#include "tallyset/query.hpp"
#include "theory/diagram.hpp"

namespace tallyset {
namespace {

/// A formula that repeats an item goes through a diagram of at most so many steps.
constexpr std::size_t kMostDiagramSteps = std::size_t{1} << 16U;
constexpr std::size_t kCellsPerCheckpoint = std::size_t{1} << 14U;

/// The chance of a formula that names each of its independent items once.
struct ChanceAlgebra {
  const Formula* formula;
  const double* rates;

  [[nodiscard]] double item(Item item) const { return rates[formula->position(item)]; }
  static double negate(double chance) { return 1 - chance; }
  static double apply(Formula::Op op, double left, double right) {
    if (op == Formula::Op::kAnd) return left * right;
    return left + right - (op == Formula::Op::kXor ? 2 : 1) * left * right;
  }
};

/// A test comes after those that it leads to.
double chance_of(const Diagram& diagram, const double* rates, std::vector<double>& chances) {
  chances.assign({0, 1});
  for (const Diagram::Test& test : std::span(diagram.tests).subspan(chances.size())) {
    const double rate = rates[test.position];
    chances.push_back(rate * chances[test.present] + (1 - rate) * chances[test.absent]);
  }
  return chances[diagram.root];
}

}  // namespace

SizeMix::SizeMix(const IndexHead& head, Context& context) : head_(&head), context_(&context) {
  if (head.sizes) {
    for (const SizeStep& step : head.sizes->steps) {
      classes_.resize(step.size_class + 1);
      const auto baskets = static_cast<double>(step.baskets);
      const auto entries = static_cast<double>(step.entries);
      SizeClass& own = classes_.back();
      own = {own.baskets + baskets, own.entries + entries, entries / baskets};
      entries_ += entries;
    }
  }
  if (classes_.size() < 2 || entries_ == 0) {
    classes_.assign(1, {std::max(1.0, static_cast<double>(head.basket_count))});
  }
}

void SizeMix::find_rates(ItemSpan items) {
  context_->require_memory(items.size() * classes_.size() * sizeof(double), "an estimate");
  rates_.assign(items.size() * classes_.size(), 0);
  for (std::size_t j = 0; j < items.size(); ++j) {
    const auto count = static_cast<double>(head_->dictionary.counts()[items[j]]);
    const auto set_rate = [&](std::size_t size_class, double holders) {
      rates_[size_class * items.size() + j] = std::min(1.0, holders / classes_[size_class].baskets);
    };
    if (classes_.size() == 1) {
      set_rate(0, count);
    } else if (const ItemLists& lists = head_->sizes->classes; items[j] < lists.size()) {
      for (std::size_t at = lists.offsets[items[j]]; at < lists.offsets[items[j] + 1]; ++at) {
        set_rate(lists.items[at], static_cast<double>(head_->sizes->counts[at]));
      }
    } else {
      // An infrequent item has no classes, and is taken to be spread as all items are.
      for (std::size_t at = 0; at < classes_.size(); ++at) {
        set_rate(at, count * classes_[at].entries / entries_);
      }
    }
  }
}

// Within a class the size is given, so each item that is present leaves less room for the others.
// If the rest of a basket of s items is a Poisson count of mean r, a cell with m of these items
// weighs s (s - 1) ... (s - m + 1) / r^m times what independence gives it.
void SizeMix::expect_cells(ItemSpan items, std::vector<double>& cells) {
  constexpr double kLeastRoom = 0.05;
  find_rates(items);
  const std::size_t size = std::size_t{1} << items.size();
  const auto takes_room = [&](Item item) {
    return classes_.size() > 1 && !head_->dictionary.is_tag(item) &&
           head_->dictionary.counts()[item] != head_->basket_count;
  };
  cells.assign(size, 0);
  own_cells_.resize(size);
  taken_.assign(size, 0);
  room_.resize(items.size() + 1);
  std::size_t sized = 0;
  for (std::size_t j = 0, bit = 1; j < items.size(); ++j, bit *= 2) {
    const unsigned takes = takes_room(items[j]) ? 1 : 0;
    sized |= bit * takes;
    for (std::size_t cell = 0; cell < bit; ++cell) {
      taken_[bit + cell] = static_cast<std::uint8_t>(taken_[cell] + takes);
    }
  }
  const double* rates = rates_.data();
  for (const SizeClass& own : classes_) {
    if (size >= kCellsPerCheckpoint) context_->checkpoint();
    double rest = own.largest;
    own_cells_[0] = 1;
    for (std::size_t bit = 1; bit < size; bit *= 2) {
      const double rate = *rates++;
      if ((sized & bit) != 0) rest -= rate;
      for (std::size_t cell = 0; cell < bit; ++cell) {
        own_cells_[bit + cell] = own_cells_[cell] * rate;
        own_cells_[cell] *= 1 - rate;
      }
    }
    room_[0] = 1;
    for (std::size_t taken = 0; taken < items.size(); ++taken) {
      const double left = std::max(own.largest - static_cast<double>(taken), kLeastRoom);
      room_[taken + 1] = room_[taken] * left / std::max(rest, kLeastRoom);
    }
    double total = 0;
    for (std::size_t cell = 0; cell < size; ++cell) {
      own_cells_[cell] *= room_[taken_[cell]];
      total += own_cells_[cell];
    }
    const double scale = own.baskets / total;
    for (std::size_t cell = 0; cell < size; ++cell) cells[cell] += scale * own_cells_[cell];
  }
}

double SizeMix::expect_count(const Formula& formula) {
  find_rates(formula.items);
  const bool repeats_item = formula.steps.size() != 2 * formula.items.size() - 1;
  const std::optional<Diagram> diagram =
      repeats_item && formula.items.size() <= kMaxDerivedFormulaItems
          ? make_diagram(formula, kMostDiagramSteps)
          : std::nullopt;
  double count = 0;
  for (std::size_t at = 0; at < classes_.size(); ++at) {
    context_->checkpoint();
    const double* const rates = &rates_[at * formula.items.size()];
    count += classes_[at].baskets *
             (diagram ? chance_of(*diagram, rates, own_cells_)
                      : formula.evaluate(ChanceAlgebra{&formula, rates}, own_cells_));
  }
  return count;
}

}  // namespace tallyset
