#include "analyses/dependence/lattice.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <utility>

#include "base/stopwatch.hpp"
#include "base/tuning.hpp"
#include "tallyset/deduce.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

/// A set's place in its level.
using Node = std::uint32_t;

constexpr std::size_t kCellsPerCheckpoint = 1U << 16U;

/// The extended sets of one size, in falling lexicographic order.
struct Level {
  Buffer<Item> last_items;
  Buffer<Count> supports;
  /// For each set and each of its items, the subset without that item. The last is its prefix.
  Buffer<Node> subsets;
  /// Where the sets that each is the prefix of begin in the next level.
  Buffer<Node> first_child;

  [[nodiscard]] std::size_t size() const { return supports.size(); }

  void add(Item last_item, Count support, std::span<const Node> its_subsets) {
    last_items.push_back(last_item);
    supports.push_back(support);
    subsets.insert(subsets.end(), its_subsets.begin(), its_subsets.end());
  }
};

/// One task's share of a level.
struct Part {
  Level extended;
  LevelStats stats;
  std::vector<Count> supports;
  std::size_t cells_since_checkpoint = 0;
};

/// Candidates waiting to be counted.
struct Batch {
  std::vector<Item> prefixes;
  std::vector<std::uint32_t> offsets{0};
  std::vector<Item> extensions;
  std::vector<Node> subsets;
};

class Walk {
 public:
  Walk(Counter& counter, const LatticeOptions& options, const LatticeVisitor& visit,
       Context& context)
      : counter_(&counter), options_(&options), visit_(&visit), context_(&context) {}

  SearchStats run(std::span<const Count> item_counts, Count basket_count) {
    add_items(item_counts, basket_count);
    SearchStats stats;
    Stopwatch stopwatch;
    while (levels_.back().size() > 1 && levels_.size() <= options_->max_size) {
      if (levels_.size() == 2) {
        pairs_ = counter_->count_pairs(node_of_item_.size(),
                                       options_->infrequent_border ? 1 : options_->min_count);
      }
      stats.levels.push_back(add_level());
      stats.levels.back().seconds = stopwatch.lap();
      pairs_ = {};
    }
    return stats;
  }

 private:
  static constexpr Node kNoNode = std::numeric_limits<Node>::max();

  void add_items(std::span<const Count> item_counts, Count basket_count) {
    levels_.resize(2);
    levels_[0].add(0, basket_count, {});
    const auto frequent = std::ranges::partition_point(
        item_counts, [&](Count count) { return count >= options_->min_count; });
    node_of_item_.resize(frequent - item_counts.begin());
    for (const Item item : options_->without) {
      if (item < node_of_item_.size()) node_of_item_[item] = kNoNode;
    }
    for (auto item = static_cast<Item>(node_of_item_.size()); item-- > 0;) {
      if (node_of_item_[item] == kNoNode) continue;
      node_of_item_[item] = static_cast<Node>(levels_[1].size());
      levels_[1].add(item, item_counts[item], std::array<Node, 1>{0});
    }
  }

  LevelStats add_level() {
    const std::size_t prefixes = levels_.back().size();
    std::vector<Part> parts(
        std::min(prefixes, tuning::kDependenceTasksPerThread * context_->threads()));
    context_->parallel_for(parts.size(), [&](std::size_t task, unsigned worker) {
      const auto first = static_cast<Node>(prefixes * task / parts.size());
      const auto last = static_cast<Node>(prefixes * (task + 1) / parts.size());
      context_->set_fraction(static_cast<double>(task) / static_cast<double>(parts.size()));
      Part part;
      if (levels_.size() == 2) {
        for (Node node = first; node < last; ++node) extend_item(node, part, worker);
      } else {
        extend_sets(first, last, part, worker);
      }
      parts[task] = std::move(part);
    });
    return join(parts);
  }

  LevelStats join(std::vector<Part>& parts) {
    const std::size_t size = levels_.size();
    LevelStats stats{.size = size};
    for (const Part& part : parts) {
      stats.candidates += part.stats.candidates;
      stats.counted += part.stats.counted;
      stats.free += part.extended.size();
    }
    if (stats.free >= kNoNode) {
      throw LimitError("a level holds more than four billion sets; raise the threshold");
    }
    context_->require_memory(stats.free * (size + 4) * sizeof(Node), "a level of the search");
    Level level;
    level.last_items.reserve(stats.free);
    level.supports.reserve(stats.free);
    level.subsets.reserve(stats.free * size);
    Buffer<Node>& first_child = levels_.back().first_child;
    first_child.resize(levels_.back().size() + 1, 0);
    for (Part& part : parts) {
      const Level sets = std::move(part.extended);
      for (std::size_t node = 0; node < sets.size(); ++node) {
        const auto subsets = std::span(sets.subsets).subspan(node * size, size);
        level.add(sets.last_items[node], sets.supports[node], subsets);
        ++first_child[subsets.back() + 1];
      }
    }
    std::partial_sum(first_child.begin(), first_child.end(), first_child.begin());
    levels_.push_back(std::move(level));
    return stats;
  }

  void extend_item(Node node, Part& part, unsigned worker) {
    const Level& items = levels_[1];
    const Item item = items.last_items[node];
    const auto visit_pair = [&](Node other, Count support) {
      visit(std::array{item, items.last_items[other]}, support, std::array{other, node}, part,
            worker);
    };
    const ItemSpan partners = pairs_.partners[item];
    for (std::size_t at = 0; at < partners.size(); ++at) {
      const Node other = node_of_item_[partners[at]];
      if (other != kNoNode) visit_pair(other, pairs_.counts[pairs_.partners.offsets[item] + at]);
    }
    part.stats.counted += partners.size();
    if (!options_->infrequent_border) return;
    for (auto other = static_cast<Node>(items.size() - 1); other > node; --other) {
      if (!options_->visits_empty_pair(items.supports[node], items.supports[other])) break;
      if (!std::ranges::binary_search(partners, items.last_items[other], std::greater{})) {
        visit_pair(other, 0);
      }
    }
  }

  void extend_sets(Node first, Node last, Part& part, unsigned worker) {
    Batch batch;
    for (Node node = first; node < last; ++node) {
      if (node % 256 == 0) context_->checkpoint();
      add_candidates(node, batch);
      if (batch.extensions.size() >= tuning::kDependenceCandidatesPerBatch || node + 1 == last) {
        count_and_visit(std::exchange(batch, {}), part, worker);
      }
    }
  }

  /// An item extends a set when it extends each subset that is one item smaller, so the candidates
  /// are the intersection of those subsets' children. The places where they meet are the
  /// candidate's own subsets.
  void add_candidates(Node node, Batch& batch) const {
    const std::size_t size = levels_.size() - 1;
    const Buffer<Item>& items = levels_[size].last_items;
    const Buffer<Node>& first_child = levels_[size - 1].first_child;
    const auto subsets = std::span(levels_[size].subsets).subspan(node * size, size);
    std::array<Node, kMaxTableItems + 1> places;  // NOLINT(*-member-init): set before use.
    for (std::size_t j = 0; j < size; ++j) places[j] = first_child[subsets[j]];
    places[size] = node;

    const auto extends = [&](std::size_t j, Item item) {
      const Node end = first_child[subsets[j] + 1];
      while (places[j] < end && items[places[j]] > item) ++places[j];
      return places[j] < end && items[places[j]] == item;
    };
    for (Node sibling = node + 1; sibling < first_child[subsets.back() + 1]; ++sibling) {
      std::size_t j = 0;
      while (j + 1 < size && extends(j, items[sibling])) ++j;
      if (j + 1 < size) continue;
      places[size - 1] = sibling;
      batch.extensions.push_back(items[sibling]);
      batch.subsets.insert(batch.subsets.end(), places.begin(), places.begin() + size + 1);
    }
    if (batch.extensions.size() == batch.offsets.back()) return;
    batch.offsets.push_back(static_cast<std::uint32_t>(batch.extensions.size()));
    batch.prefixes.resize(batch.prefixes.size() + size);
    auto item = batch.prefixes.rbegin();
    for (std::size_t level = size; level > 0; --level) {
      *item++ = levels_[level].last_items[node];
      node = levels_[level].subsets[node * level + level - 1];
    }
  }

  void count_and_visit(const Batch& batch, Part& part, unsigned worker) {
    if (batch.extensions.empty()) return;
    const std::size_t size = levels_.size();
    require_table_size(size);
    std::vector<Count> supports(batch.extensions.size());
    counter_->count({size - 1, batch.prefixes, batch.offsets, batch.extensions}, supports, worker);
    part.stats.counted += supports.size();
    std::vector<Item> items(size);
    for (std::size_t group = 0; group + 1 < batch.offsets.size(); ++group) {
      std::copy_n(&batch.prefixes[group * (size - 1)], size - 1, items.begin());
      for (std::size_t at = batch.offsets[group]; at < batch.offsets[group + 1]; ++at) {
        items.back() = batch.extensions[at];
        visit(items, supports[at], std::span(batch.subsets).subspan(at * size, size), part, worker);
      }
    }
  }

  void visit(ItemSpan items, Count support, std::span<const Node> subsets, Part& part,
             unsigned worker) {
    const bool frequent = support >= options_->min_count;
    if (!frequent && !options_->infrequent_border) return;
    part.supports.resize(std::size_t{1} << items.size());
    part.supports[0] = support;
    for (std::size_t j = 0; j < items.size(); ++j) {
      fetch(items.size() - 1, subsets[j], j, &part.supports[std::size_t{1} << j]);
    }
    ++part.stats.candidates;
    if ((*visit_)(items, part.supports, worker) && frequent && items.size() < options_->max_size) {
      part.extended.add(items.back(), support, subsets);
    }
    part.cells_since_checkpoint += part.supports.size();
    if (part.cells_since_checkpoint >= kCellsPerCheckpoint) {
      part.cells_since_checkpoint = 0;
      context_->checkpoint();
    }
  }

  /// Writes the supports of the set at `node` without each subset of its first `items` items.
  void fetch(std::size_t size, Node node, std::size_t items, Count* supports) const {
    supports[0] = levels_[size].supports[node];
    for (std::size_t j = 0; j < items; ++j) {
      fetch(size - 1, levels_[size].subsets[node * size + j], j, supports + (std::size_t{1} << j));
    }
  }

  Counter* counter_;
  const LatticeOptions* options_;
  const LatticeVisitor* visit_;
  Context* context_;
  /// By size, from the empty set.
  std::vector<Level> levels_;
  std::vector<Node> node_of_item_;
  PairCounts pairs_;
};

}  // namespace

SearchStats walk_lattice(std::span<const Count> item_counts, Count basket_count, Counter& counter,
                         const LatticeOptions& options, const LatticeVisitor& visit,
                         Context& context) {
  return Walk(counter, options, visit, context).run(item_counts, basket_count);
}

}  // namespace tallyset
