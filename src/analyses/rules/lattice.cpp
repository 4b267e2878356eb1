#include "analyses/rules/lattice.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "analyses/rules/tasks.hpp"
#include "base/tuning.hpp"
#include "platform/compiler.hpp"
#include "tallyset/error.hpp"

namespace tallyset::rules {
namespace {

[[noreturn]] void fail_for_missing_subset() {
  throw UsageError(
      "the itemsets lack a subset of one of them, whose support a rule needs; give all the "
      "frequent itemsets, not only maximal, closed or filtered ones");
}

/// The positions of the sets in lexicographic order, by a stable radix sort from the last literal.
Buffer<Node> sorted_order(const SetPile::Group& group, std::size_t size, Context& context) {
  const std::size_t sets = group.counts.size();
  Lattice::require_node_range(sets);
  Buffer<Node> order(sets);
  if (sets == 0) return order;
  std::iota(order.begin(), order.end(), Node{0});
  const std::size_t bits = std::bit_width(std::ranges::max(group.literals) | 1U);
  const std::size_t digit_bits =
      std::min<std::size_t>(tuning::kRuleDigitBits, std::bit_width(sets));
  const std::size_t columns = std::max<std::size_t>(1, digit_bits / bits);
  Buffer<Node> moved(sets);
  Buffer<std::uint32_t> digits(sets);
  std::vector<Node> starts;
  for (std::size_t end = size; end > 0; end -= std::min(end, columns)) {
    context.checkpoint();
    const std::size_t begin = end - std::min(end, columns);
    starts.assign(std::size_t{1} << (bits * (end - begin)), 0);
    for (std::size_t set = 0; set < sets; ++set) {
      std::uint64_t digit = 0;
      for (std::size_t j = begin; j < end; ++j)
        digit = (digit << bits) | group.literals[set * size + j];
      digits[set] = static_cast<std::uint32_t>(digit);
      ++starts[digit];
    }
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), Node{0});
    for (const Node set : order) moved[starts[digits[set]]++] = set;
    order.swap(moved);
  }
  return order;
}

/// Appends a level without its links.
void add_level(Lattice& lattice, const SetPile::Group& group, std::span<const Node> order) {
  const std::size_t size = lattice.levels.size();
  Level& level = lattice.levels.emplace_back();
  level.last.reserve(order.size());
  level.counts.reserve(order.size());
  Buffer<Node> children(lattice.levels[size - 1].size() + 1, 0);
  // path[j] is the node of the first j literals of the previous set.
  std::vector<Node> path(size, 0);
  const Literal* previous = nullptr;
  for (std::size_t place = 0; place < order.size(); ++place) {
    constexpr std::size_t kAhead = 8;
    const std::size_t coming = order[std::min(place + kAhead, order.size() - 1)];
    prefetch_read(&group.literals[coming * size]);
    prefetch_read(&group.counts[coming]);
    const Literal* set = &group.literals[order[place] * size];
    std::size_t shared = 0;
    while (previous != nullptr && shared < size && set[shared] == previous[shared]) ++shared;
    previous = set;
    if (shared == size) {
      level.counts.back() = group.counts[order[place]];
      continue;
    }
    for (std::size_t j = shared; j + 1 < size; ++j) {
      ChildCursor cursor(lattice, j, path[j]);
      if (!cursor.seek(set[j])) fail_for_missing_subset();
      path[j + 1] = cursor.node();
    }
    ++children[path.back() + 1];
    level.last.push_back(set[size - 1]);
    level.counts.push_back(group.counts[order[place]]);
  }
  std::partial_sum(children.begin(), children.end(), children.begin());
  lattice.levels[size - 1].children = std::move(children);
}

/// The set P + y without the j-th literal of P is the child y of P's j-th link.
void link_children(Lattice& lattice, std::size_t size, Node parent) {
  const Level& parents = lattice.levels[size - 1];
  Level& level = lattice.levels[size];
  const std::size_t first = parents.children[parent];
  const std::size_t end = parents.children[parent + 1];
  if (first == end) return;
  for (std::size_t j = 0; j + 1 < size; ++j) {
    ChildCursor cursor(lattice, size - 2, lattice.without(size - 1, parent, j));
    for (std::size_t node = first; node < end; ++node) {
      if (!cursor.seek(level.last[node])) fail_for_missing_subset();
      level.links[node * size + j] = cursor.node();
    }
  }
  for (std::size_t node = first; node < end; ++node) level.links[node * size + size - 1] = parent;
}

}  // namespace

Lattice build_lattice(SetPile pile, Count total, Context& context) {
  std::vector<SetPile::Group>& groups = pile.groups();
  groups.resize(std::max<std::size_t>(groups.size(), 1) + 1);
  std::vector<Buffer<Node>> orders(groups.size());
  for_each_run(groups.size(), pile.size() < tuning::kRuleSetsPerTask ? groups.size() : 1, context,
               [&](Run run, unsigned /*worker*/) {
                 for (std::size_t size = run.first; size < run.end; ++size) {
                   orders[size] = sorted_order(groups[size], size, context);
                 }
               });
  Lattice lattice(total);
  for (std::size_t size = 1; size < groups.size(); ++size) {
    add_level(lattice, groups[size], orders[size]);
    // The literals have served, and the links need as much room.
    lattice.levels[size].links = std::move(groups[size].literals);
    groups[size] = {};
    orders[size] = Buffer<Node>();
    for_each_run(lattice.levels[size - 1].size(), tuning::kRuleSetsPerTask, context,
                 [&](Run run, unsigned /*worker*/) {
                   for (std::size_t parent = run.first; parent < run.end; ++parent) {
                     link_children(lattice, size, static_cast<Node>(parent));
                   }
                 });
  }
  return lattice;
}

}  // namespace tallyset::rules
