#include <cmath>
#include <limits>
#include <string>

#include "analyses/rules/lattice.hpp"
#include "analyses/rules/measures.hpp"
#include "analyses/rules/tasks.hpp"
#include "base/frames.hpp"
#include "base/tuning.hpp"
#include "baskets/items.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace rules {
namespace {

/// A set of this size has a billion rules.
constexpr std::size_t kMaxGivenSize = 30;

/// Rules before their measures are computed.
struct Splits {
  Buffer<Margins> margins;
  Buffer<Count> body_sets;
  Buffer<Count> head_sets;
  ItemLists bodies;
  ItemLists heads;
};

void append_subset(ItemLists& lists, std::span<const Literal> set, Mask kept, ItemSpan items) {
  for (std::size_t j = 0; j < set.size(); ++j) {
    if (((kept >> j) & 1U) != 0) lists.items.push_back(items[set[j]]);
  }
  lists.offsets.push_back(lists.items.size());
}

class GivenSplitter {
 public:
  GivenSplitter(const GivenSets& given, const GivenRuleOptions& options, Context& context)
      : given_(given), options_(options), items_(given.sets.items.begin(), given.sets.items.end()) {
    // Literals are the items themselves, unless their numbers are too far apart to sort by.
    const Item largest = items_.empty() ? 0 : std::ranges::max(items_);
    compacted_ = largest >= items_.size();
    if (compacted_) {
      sort_distinct(items_);
    } else {
      items_.resize(largest + 1);
      for (Item item = 0; item <= largest; ++item) items_[item] = item;
    }
    const auto only_support = [](Measure measure) {
      return measure == Measure::kSupport || measure == Measure::kCount;
    };
    linked_ = !options.sides_as_items || !only_support(options.filter) ||
              !std::ranges::all_of(options.measures, only_support);
    floor_ = options.floor;
    if (given.total == 1 && std::isfinite(floor_)) floor_ -= std::abs(floor_) * kShareTolerance;

    SetPile pile;
    std::vector<Literal> set;
    for (std::size_t position = 0; position < given.sets.size(); ++position) {
      read(position, set);
      // The lattice carries each set's position in place of its count.
      if (linked_ && !set.empty()) pile.add(set, position);
    }
    lattice_ = build_lattice(std::move(pile), 0, context);
  }

  void split(Run run, Splits& splits, Context& context) const {
    std::vector<Literal> set;
    std::vector<Node> nodes;
    std::vector<Count> positions;
    for (std::size_t position = run.first; position < run.end; ++position) {
      read(position, set);
      if (set.size() < 2) continue;
      if (linked_) find_subsets(set, nodes, positions);
      const Mask whole = whole_set(set.size());
      for (Mask body = whole - 1; body > 0; --body) {
        if (body % tuning::kRulesPerTask == 0) context.checkpoint();
        const Count body_set = linked_ ? positions[body] : position;
        const Count head_set = linked_ ? positions[whole ^ body] : position;
        const Margins margins{given_.total, given_.supports[body_set], given_.supports[head_set],
                              given_.supports[position]};
        if (!(measure_value(options_.filter, margins) >= floor_)) continue;
        splits.margins.push_back(margins);
        if (options_.sides_as_items) {
          append_subset(splits.bodies, set, body, items_);
          append_subset(splits.heads, set, whole ^ body, items_);
        } else {
          splits.body_sets.push_back(body_set);
          splits.head_sets.push_back(head_set);
        }
      }
    }
  }

 private:
  void read(std::size_t position, std::vector<Literal>& set) const {
    set.clear();
    for (const Item item : given_.sets[position]) {
      set.push_back(
          compacted_ ? static_cast<Literal>(std::ranges::lower_bound(items_, item) - items_.begin())
                     : item);
    }
    sort_distinct(set);
    if (set.size() > kMaxGivenSize) {
      throw LimitError("an itemset of " + std::to_string(set.size()) +
                       " items has too many rules to list; the limit is " +
                       std::to_string(kMaxGivenSize));
    }
  }

  /// The position among the given sets of each subset, indexed by mask.
  void find_subsets(std::span<const Literal> set, std::vector<Node>& nodes,
                    std::vector<Count>& positions) const {
    const Mask whole = whole_set(set.size());
    nodes.resize(whole + 1);
    positions.resize(whole + 1);
    nodes[whole] = 0;
    for (std::size_t j = 0; j < set.size(); ++j) {
      ChildCursor cursor(lattice_, j, nodes[whole]);
      cursor.seek(set[j]);
      nodes[whole] = cursor.node();
    }
    for (Mask kept = whole - 1; kept > 0; --kept) {
      // All the literals before the first gap are kept, so the gap has the same position in the
      // subset that fills it.
      const auto gap = static_cast<std::size_t>(std::countr_one(kept));
      const auto size = static_cast<std::size_t>(std::popcount(kept));
      nodes[kept] = lattice_.without(size + 1, nodes[kept | (Mask{1} << gap)], gap);
      positions[kept] = lattice_.levels[size].counts[nodes[kept]];
    }
  }

  const GivenSets& given_;
  const GivenRuleOptions& options_;
  /// Each literal's item.
  std::vector<Item> items_;
  bool compacted_ = false;
  /// Whether the sides are looked up.
  bool linked_ = true;
  double floor_ = 0;
  Lattice lattice_;
};

void check_given(const GivenSets& given, const GivenRuleOptions& options) {
  if (given.supports.size() != given.sets.size())
    throw UsageError("each itemset needs one support");
  if (!std::ranges::all_of(
          given.supports, [&](double support) { return support >= 0 && support <= given.total; })) {
    throw UsageError("an itemset's support is negative, missing or above the total");
  }
  if (given.total == 1 &&
      (needs_counts(options.filter) || std::ranges::any_of(options.measures, needs_counts))) {
    throw UsageError("counts, chi-squared and p-values need the itemsets' counts, not shares");
  }
}

}  // namespace
}  // namespace rules

Frame rules_from_sets(const GivenSets& given, const GivenRuleOptions& options, Context& context) {
  rules::check_given(given, options);
  context.begin_phase("deriving rules");
  const rules::GivenSplitter splitter(given, options, context);
  const auto split = [&](Run run, unsigned /*worker*/) {
    rules::Splits splits;
    splitter.split(run, splits, context);
    Frame frame;
    if (options.sides_as_items) {
      frame.columns.push_back({"if", std::move(splits.bodies)});
      frame.columns.push_back({"then", std::move(splits.heads)});
    } else {
      frame.columns.push_back({"if_set", std::move(splits.body_sets)});
      frame.columns.push_back({"then_set", std::move(splits.head_sets)});
    }
    for (const Measure measure : options.measures) {
      frame.columns.push_back(rules::measure_column(measure, splits.margins));
    }
    return frame;
  };
  Frame whole = split({0, 0}, 0);
  rules::map_runs_in_order(given.sets.size(), tuning::kRuleLookupsPerTask, context, split,
                           [&](const Frame& part) { append_frame(whole, part); });
  return whole;
}

}  // namespace tallyset
