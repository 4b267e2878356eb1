#include "sources/index/size_mix.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "tallyset/query.hpp"
#include "theory/diagram.hpp"

namespace tallyset {
namespace {

/// A formula that repeats an item goes through a diagram of at most so many steps.
constexpr std::size_t kMostDiagramSteps = std::size_t{1} << 16U;
/// Stands for a size, or room in a basket, of 0. A step has only a mean size, so nothing is
/// impossible.
constexpr double kLeastRoom = 0.05;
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
      if (step.size_class == class_starts_.size()) class_starts_.push_back(steps_.size());
      const auto baskets = static_cast<double>(step.baskets);
      const double size = static_cast<double>(step.entries) / baskets;
      steps_.push_back({baskets, size, std::max(size * size, kLeastRoom)});
      entries_ += baskets * size;
    }
  }
  if (class_starts_.size() < 2 || entries_ == 0) {
    const double baskets = std::max(1.0, static_cast<double>(head.basket_count));
    steps_.assign(1, {baskets, entries_ / baskets});
    class_starts_.assign(1, 0);
  }
  class_starts_.push_back(steps_.size());
}

// The holders that the steps get are concave in the odds, so Newton's steps rise to them from 0.
void SizeMix::share_out(std::size_t size_class, double holders, double* rates,
                        std::size_t stride) const {
  constexpr int kMostRounds = 40;
  constexpr double kSettled = 1e-3;
  const std::size_t first = class_starts_[size_class];
  const std::size_t end = class_starts_[size_class + 1];
  if (first + 1 == end) {
    rates[first * stride] = std::min(1.0, holders / steps_[first].baskets);
    return;
  }
  double odds = 0;
  for (int round = 0; round < kMostRounds; ++round) {
    double missing = holders;
    double slope = 0;
    for (std::size_t at = first; at < end; ++at) {
      const double lacking = 1 / (1 + odds * steps_[at].tilt);
      rates[at * stride] = 1 - lacking;
      missing -= steps_[at].baskets * (1 - lacking);
      slope += steps_[at].baskets * steps_[at].tilt * lacking * lacking;
    }
    if (missing <= kSettled * holders) return;
    odds += missing / slope;
  }
}

void SizeMix::find_rates(ItemSpan items) {
  context_->require_memory(items.size() * steps_.size() * sizeof(double), "an estimate");
  rates_.assign(items.size() * steps_.size(), 0);
  for (std::size_t j = 0; j < items.size(); ++j) {
    const auto count = static_cast<double>(head_->dictionary.counts()[items[j]]);
    if (steps_.size() == 1) {
      share_out(0, count, &rates_[j], items.size());
    } else if (const ItemLists& lists = head_->sizes->classes; items[j] < lists.size()) {
      for (std::size_t at = lists.offsets[items[j]]; at < lists.offsets[items[j] + 1]; ++at) {
        share_out(lists.items[at], static_cast<double>(head_->sizes->counts[at]), &rates_[j],
                  items.size());
      }
    } else {
      // An infrequent item has no classes, and is taken to be spread as all items are.
      for (std::size_t at = 0; at < steps_.size(); ++at) {
        rates_[at * items.size() + j] = std::min(1.0, count * steps_[at].mean_size / entries_);
      }
    }
  }
}

bool SizeMix::takes_room(Item item) const {
  return !head_->dictionary.is_tag(item) && head_->dictionary.counts()[item] != head_->basket_count;
}

double SizeMix::infrequent_lift(Item item, const std::function<Interval(Item)>& pair_support) {
  constexpr double kLeastLift = 0.05;
  if (entries_ == 0 || !takes_room(item)) return 1;
  find_rates({&item, 1});
  // What a step gives to a pair with the item, for each unit of the other item's rate.
  std::vector<double> shares(steps_.size());
  double seen = 0;
  for (std::size_t at = 0; at < steps_.size(); ++at) {
    const double others = steps_[at].baskets * rates_[at] * std::max(0.0, steps_[at].mean_size - 1);
    shares[at] = others / std::max(kLeastRoom, steps_[at].mean_size - rates_[at]);
    seen += others;
  }
  double expected = seen;
  for (Item other = 0; other < head_->dictionary.frequent_size(head_->info.min_count); ++other) {
    if (other == item || !takes_room(other)) continue;
    const Interval support = pair_support(other);
    if (!support.exact()) continue;
    find_rates({&other, 1});
    seen -= static_cast<double>(support.lower);
    expected -= std::inner_product(shares.begin(), shares.end(), rates_.begin(), 0.0);
  }
  return expected < 1 ? 1 : std::clamp(seen / expected, kLeastLift, 1 / kLeastLift);
}

// Within a step the size is given, so each item that is present leaves less room for the others.
// If the rest of a basket of s items is a Poisson count of mean r, a cell with m of these items
// weighs s (s - 1) ... (s - m + 1) / r^m times what independence gives it.
void SizeMix::expect_cells(ItemSpan items, std::vector<double>& cells) {
  find_rates(items);
  const std::size_t size = std::size_t{1} << items.size();
  cells.assign(size, 0);
  own_cells_.resize(size);
  taken_.assign(size, 0);
  room_.resize(items.size() + 1);
  std::size_t sized = 0;
  for (std::size_t j = 0, bit = 1; j < items.size(); ++j, bit *= 2) {
    const unsigned takes = steps_.size() > 1 && takes_room(items[j]) ? 1 : 0;
    sized |= bit * takes;
    for (std::size_t cell = 0; cell < bit; ++cell) {
      taken_[bit + cell] = static_cast<std::uint8_t>(taken_[cell] + takes);
    }
  }
  const double* rates = rates_.data();
  for (const Step& own : steps_) {
    if (size >= kCellsPerCheckpoint) context_->checkpoint();
    double rest = own.mean_size;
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
      const double left = std::max(own.mean_size - static_cast<double>(taken), kLeastRoom);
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
  for (std::size_t at = 0; at < steps_.size(); ++at) {
    context_->checkpoint();
    const double* const rates = &rates_[at * formula.items.size()];
    count += steps_[at].baskets *
             (diagram ? chance_of(*diagram, rates, own_cells_)
                      : formula.evaluate(ChanceAlgebra{&formula, rates}, own_cells_));
  }
  return count;
}

}  // namespace tallyset
