// The body of a rule that is not redundant is a generator, so on dense data all but a sliver of
// the frequent sets can be passed over. The rest need no counting: a set with a subset that is no
// generator is none itself, and so has the count of its rarest immediate subset.

#include <iterator>
#include <numeric>

#include "analyses/rules/lattice.hpp"
#include "analyses/rules/tasks.hpp"
#include "base/tuning.hpp"

namespace tallyset::rules {
namespace {

struct Standing {
  /// The fewest items whose removal leaves a generator.
  std::uint32_t extra;
  /// For a generator, its node among the stored sets.
  Node stored;
};

/// Consecutive sets of a new level. `level.children` holds how many each parent has.
struct Piece {
  Level level;
  Buffer<Standing> standings;
};

template <typename T>
void append(Buffer<T>& to, const Buffer<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

class Grower {
 public:
  Grower(const Lattice& stored, std::size_t max_extra)
      : stored_(stored), max_extra_(max_extra), lattice_(start_lattice(stored.total())) {
    lattice_.levels[0].children = stored.levels[0].children;
    const Level& items = lattice_.levels.emplace_back(stored.levels[1]);
    for (Node node = 0; node < items.size(); ++node) {
      const bool everywhere = items.counts[node] == stored.total();
      standings_.push_back({everywhere ? 1U : 0U, node});
      if (everywhere) universal_.push_back(items.last[node]);
    }
  }

  Lattice grow(std::size_t max_size, Context& context) && {
    while (lattice_.levels.back().size() > 0) {
      const std::size_t parents = lattice_.levels.back().size();
      Piece whole;
      whole.level.children.push_back(0);
      if (lattice_.levels.size() <= max_size) {
        map_runs_in_order(
            parents, tuning::kRuleSetsPerTask, context,
            [&](Run run, unsigned /*worker*/) { return extend(run); },
            [&](const Piece& piece) { join(whole, piece); });
      }
      require_node_range(whole.level.size());
      Buffer<Node> children = std::move(whole.level.children);
      children.resize(parents + 1, 0);
      std::partial_sum(children.begin(), children.end(), children.begin());
      lattice_.levels.back().children = std::move(children);
      lattice_.levels.push_back(std::move(whole.level));
      standings_ = std::move(whole.standings);
    }
    return std::move(lattice_);
  }

 private:
  static void join(Piece& whole, const Piece& piece) {
    append(whole.level.last, piece.level.last);
    append(whole.level.counts, piece.level.counts);
    append(whole.level.links, piece.level.links);
    append(whole.level.children, piece.level.children);
    append(whole.standings, piece.standings);
  }

  /// The size of the sets being extended.
  [[nodiscard]] std::size_t size() const { return lattice_.levels.size() - 1; }

  [[nodiscard]] ChildCursor stored_children(Node parent) const {
    return {stored_.levels[size()], stored_.levels[size() + 1], standings_[parent].stored};
  }

  [[nodiscard]] Piece extend(Run run) const {
    Piece piece;
    std::vector<ChildCursor> subsets;
    std::vector<Literal> partners;
    const Level& level = lattice_.levels.back();
    for (auto parent = static_cast<Node>(run.first); parent < run.end; ++parent) {
      // A child's last literal extends each of the parent's subsets: try the shortest such list.
      subsets.clear();
      std::span<const Literal> candidates = level.last;
      for (std::size_t j = size(); j-- > 0 && !candidates.empty();) {
        ChildCursor& cursor = subsets.emplace_back(lattice_.levels[size() - 1], level,
                                                   lattice_.without(size(), parent, j));
        cursor.seek(level.last[parent] + 1);
        if (cursor.rest().size() < candidates.size()) candidates = cursor.rest();
      }
      if (size() == 1 && standings_[parent].extra == 0) {
        // Trying every pair of items would be quadratic.
        partners.clear();
        const auto later = std::ranges::upper_bound(universal_, level.last[parent]);
        std::ranges::merge(stored_children(parent).rest(), std::span(later, universal_.end()),
                           std::back_inserter(partners));
        candidates = partners;
      }
      const std::size_t before = piece.level.size();
      for (const Literal literal : candidates) {
        if (std::ranges::all_of(subsets, [&](ChildCursor& each) { return each.seek(literal); })) {
          add_child(parent, literal, subsets, piece);
        }
      }
      piece.level.children.push_back(static_cast<Node>(piece.level.size() - before));
    }
    return piece;
  }

  /// `subsets` stand on the child's other immediate subsets, in reverse order of its links.
  void add_child(Node parent, Literal literal, std::span<const ChildCursor> subsets,
                 Piece& piece) const {
    const Level& level = lattice_.levels.back();
    Count count = level.counts[parent];
    std::uint32_t least_extra = standings_[parent].extra;
    std::uint32_t most_extra = least_extra;
    for (const ChildCursor& subset : subsets) {
      count = std::min(count, level.counts[subset.node()]);
      least_extra = std::min(least_extra, standings_[subset.node()].extra);
      most_extra = std::max(most_extra, standings_[subset.node()].extra);
    }
    if (least_extra >= max_extra_) return;
    Standing standing{least_extra + 1, 0};
    if (most_extra == 0) {
      ChildCursor stored = stored_children(parent);
      if (!stored.seek(literal)) return;
      const Count stored_count = stored_.levels[size() + 1].counts[stored.node()];
      if (stored_count < count) standing = {0, stored.node()};
      count = stored_count;
    }
    piece.level.last.push_back(literal);
    piece.level.counts.push_back(count);
    for (std::size_t j = subsets.size(); j-- > 0;) piece.level.links.push_back(subsets[j].node());
    piece.level.links.push_back(parent);
    piece.standings.push_back(standing);
  }

  const Lattice& stored_;
  std::size_t max_extra_;
  Lattice lattice_;
  /// Of the last level's sets.
  Buffer<Standing> standings_;
  /// The items that are in every basket, rising.
  std::vector<Literal> universal_;
};

}  // namespace

Lattice grow_from_generators(const Lattice& stored, std::size_t max_extra, std::size_t max_size,
                             Context& context) {
  return Grower(stored, max_extra).grow(max_size, context);
}

}  // namespace tallyset::rules
