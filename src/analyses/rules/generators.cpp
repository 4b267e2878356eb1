// The body of a rule that is not redundant is a generator, so on dense data all but a sliver of
// the frequent sets can be passed over. The rest need no counting: a set with a subset that is no
// generator is none itself, and so has the count of its rarest immediate subset.

#include <algorithm>
#include <iterator>
#include <utility>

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

/// Consecutive sets of a new level.
struct Piece {
  Level level;
  Buffer<Standing> standings;
};

class Grower {
 public:
  Grower(const Lattice& stored, std::size_t max_extra)
      : stored_(stored), max_extra_(max_extra), lattice_(stored.total()) {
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
      Piece whole;
      if (lattice_.levels.size() <= max_size) {
        map_runs_in_order(
            lattice_.levels.back().size(), tuning::kRuleSetsPerTask, context,
            [&](Run run, unsigned /*worker*/) { return extend(run); },
            [&](const Piece& piece) {
              whole.level.append(piece.level);
              whole.standings.insert(whole.standings.end(), piece.standings.begin(),
                                     piece.standings.end());
            });
      }
      lattice_.add_level(std::move(whole.level));
      standings_ = std::move(whole.standings);
    }
    return std::move(lattice_);
  }

 private:
  /// The size of the sets being extended.
  [[nodiscard]] std::size_t size() const { return lattice_.levels.size() - 1; }

  [[nodiscard]] ChildCursor stored_children(Node parent) const {
    return {stored_, size(), standings_[parent].stored};
  }

  [[nodiscard]] Piece extend(Run run) const {
    Piece piece;
    LatticeJoin join(lattice_);
    std::vector<Literal> partners;
    for (auto parent = static_cast<Node>(run.first); parent < run.end; ++parent) {
      const auto add = [&](Literal literal, std::span<const Node> links) {
        add_child(literal, links, piece);
      };
      if (size() > 1 || standings_[parent].extra > 0) {
        join.extend(parent, add);
        continue;
      }
      // Trying every pair of items would be quadratic.
      partners.clear();
      const auto later = std::ranges::upper_bound(universal_, lattice_.levels[1].last[parent]);
      std::ranges::merge(stored_children(parent).rest(), std::span(later, universal_.end()),
                         std::back_inserter(partners));
      join.extend(parent, partners, add);
    }
    return piece;
  }

  void add_child(Literal literal, std::span<const Node> links, Piece& piece) const {
    const Level& level = lattice_.levels.back();
    const Node parent = links.back();
    Count count = level.counts[parent];
    std::uint32_t least_extra = standings_[parent].extra;
    std::uint32_t most_extra = least_extra;
    for (const Node subset : links.first(size())) {
      count = std::min(count, level.counts[subset]);
      least_extra = std::min(least_extra, standings_[subset].extra);
      most_extra = std::max(most_extra, standings_[subset].extra);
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
    piece.level.add(literal, count, links);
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
