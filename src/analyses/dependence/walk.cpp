#include "analyses/dependence/walk.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <utility>

#include "base/stopwatch.hpp"
#include "base/tuning.hpp"
#include "sets/linked_lattice.hpp"
#include "tallyset/deduce.hpp"

namespace tallyset {
namespace {

using Node = Lattice::Node;

constexpr std::size_t kCellsPerCheckpoint = 1U << 16U;

/// A counter wants items to fall within a set, and the lattice wants keys to rise. The same
/// function turns a key back into its item.
constexpr std::uint32_t flipped(std::uint32_t item) {
  return std::numeric_limits<Item>::max() - 1 - item;
}

/// One task's share of a level.
struct Part {
  Lattice::Level extended;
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
  Walk(Count basket_count, Counter& counter, const WalkOptions& options, const WalkVisitor& visit,
       Context& context)
      : counter_(&counter),
        options_(&options),
        visit_(&visit),
        context_(&context),
        lattice_(basket_count) {}

  SearchStats run(std::span<const Count> item_counts) {
    add_items(item_counts);
    SearchStats stats;
    Stopwatch stopwatch;
    while (lattice_.levels.back().size() > 1 && next_size() <= options_->max_size) {
      if (next_size() == 2) {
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

  [[nodiscard]] std::size_t next_size() const { return lattice_.levels.size(); }

  void add_items(std::span<const Count> item_counts) {
    const auto frequent = std::ranges::partition_point(
        item_counts, [&](Count count) { return count >= options_->min_count; });
    node_of_item_.resize(frequent - item_counts.begin());
    for (const Item item : options_->without) {
      if (item < node_of_item_.size()) node_of_item_[item] = kNoNode;
    }
    Lattice::Level items;
    for (auto item = static_cast<Item>(node_of_item_.size()); item-- > 0;) {
      if (node_of_item_[item] == kNoNode) continue;
      node_of_item_[item] = static_cast<Node>(items.size());
      items.add(flipped(item), item_counts[item], std::array<Node, 1>{0});
    }
    lattice_.add_level(std::move(items));
  }

  LevelStats add_level() {
    // A remote counter may be called only on the thread that began the search.
    const bool remote = next_size() > 2 && counter_->remote_batch_size() != 0;
    const std::size_t prefixes = lattice_.levels.back().size();
    std::vector<Part> parts(
        remote ? 1 : std::min(prefixes, tuning::kDependenceTasksPerThread * context_->threads()));
    const auto extend = [&](std::size_t task, unsigned worker) {
      const auto first = static_cast<Node>(prefixes * task / parts.size());
      const auto last = static_cast<Node>(prefixes * (task + 1) / parts.size());
      context_->set_fraction(static_cast<double>(task) / static_cast<double>(parts.size()));
      Part part;
      if (next_size() == 2) {
        for (Node node = first; node < last; ++node) extend_item(node, part, worker);
      } else {
        extend_sets(first, last, part, worker);
      }
      parts[task] = std::move(part);
    };
    if (remote) {
      extend(0, 0);
    } else {
      context_->parallel_for(parts.size(), extend);
    }
    return join(parts);
  }

  LevelStats join(std::vector<Part>& parts) {
    LevelStats stats{.size = next_size()};
    for (const Part& part : parts) {
      stats.candidates += part.stats.candidates;
      stats.counted += part.stats.counted;
      stats.free += part.extended.size();
    }
    Lattice::require_node_range(stats.free);
    context_->require_memory(stats.free * (stats.size + 4) * sizeof(Node), "a level of the search");
    Lattice::Level level;
    level.last.reserve(stats.free);
    level.counts.reserve(stats.free);
    level.links.reserve(stats.free * stats.size);
    for (Part& part : parts) level.append(std::exchange(part.extended, {}));
    lattice_.add_level(std::move(level));
    return stats;
  }

  void extend_item(Node node, Part& part, unsigned worker) {
    const Lattice::Level& items = lattice_.levels[1];
    const Item item = flipped(items.last[node]);
    const auto visit_pair = [&](Node other, Count support) {
      visit(std::array{item, flipped(items.last[other])}, support, std::array{other, node}, part,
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
      if (!options_->visits_empty_pair(items.counts[node], items.counts[other])) break;
      if (!std::ranges::binary_search(partners, flipped(items.last[other]), std::greater{})) {
        visit_pair(other, 0);
      }
    }
  }

  void extend_sets(Node first, Node last, Part& part, unsigned worker) {
    const std::size_t remote_size = counter_->remote_batch_size();
    const std::size_t enough =
        remote_size != 0 ? remote_size : tuning::kDependenceCandidatesPerBatch;
    LatticeJoin join(lattice_);
    Batch batch;
    for (Node node = first; node < last; ++node) {
      if (node % 256 == 0) context_->checkpoint();
      add_candidates(node, join, batch);
      if (batch.extensions.size() >= enough || node + 1 == last) {
        count_and_visit(std::exchange(batch, {}), part, worker);
      }
    }
  }

  void add_candidates(Node node, LatticeJoin& join, Batch& batch) const {
    join.extend(node, [&](Lattice::Key key, std::span<const Node> subsets) {
      batch.extensions.push_back(flipped(key));
      batch.subsets.insert(batch.subsets.end(), subsets.begin(), subsets.end());
    });
    if (batch.extensions.size() == batch.offsets.back()) return;
    batch.offsets.push_back(static_cast<std::uint32_t>(batch.extensions.size()));
    batch.prefixes.resize(batch.prefixes.size() + next_size() - 1);
    const std::span<Item> prefix = std::span(batch.prefixes).last(next_size() - 1);
    lattice_.read(node, prefix);
    std::ranges::transform(prefix, prefix.begin(), flipped);
  }

  void count_and_visit(const Batch& batch, Part& part, unsigned worker) {
    if (batch.extensions.empty()) return;
    const std::size_t size = next_size();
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
      lattice_.subset_counts(items.size() - 1, subsets[j], j, &part.supports[std::size_t{1} << j]);
    }
    ++part.stats.candidates;
    if ((*visit_)(items, part.supports, worker) && frequent && items.size() < options_->max_size) {
      part.extended.add(flipped(items.back()), support, subsets);
    }
    part.cells_since_checkpoint += part.supports.size();
    if (part.cells_since_checkpoint >= kCellsPerCheckpoint) {
      part.cells_since_checkpoint = 0;
      context_->checkpoint();
    }
  }

  Counter* counter_;
  const WalkOptions* options_;
  const WalkVisitor* visit_;
  Context* context_;
  /// The sets that were extended.
  Lattice lattice_;
  std::vector<Node> node_of_item_;
  PairCounts pairs_;
};

}  // namespace

SearchStats walk_sets(std::span<const Count> item_counts, Count basket_count, Counter& counter,
                      const WalkOptions& options, const WalkVisitor& visit, Context& context) {
  return Walk(basket_count, counter, options, visit, context).run(item_counts);
}

}  // namespace tallyset
