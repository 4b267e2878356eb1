#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/dataset.hpp"
#include "tallyset/sink.hpp"
#include "tallyset/types.hpp"

namespace tallyset {

/// A cell of a set I counts the baskets that hold all of X and none of I \ X; its depth is
/// |I \ X|. I is l-free when no cell of depth at most l is zero. Every kind lists frequent sets.
enum class Kind {
  /// All strict subsets are l-free, and the bounds they imply differ. The empty set belongs.
  kNdi,
  /// l-free: generators at depth 1, disjunction-free sets at depth 2.
  kFree,
  /// No superset has the same support.
  kClosed,
  /// No superset is frequent.
  kMaximal,
  kFrequent,
};

/// The border holds the sets that are not frequent and l-free although all their strict subsets
/// are. Its generators are those with no strict subset of the same support.
enum class Border { kNone, kFrequent, kInfrequent, kGenerators, kAll };

inline bool has_infrequent_sets(Border border) {
  return border != Border::kNone && border != Border::kFrequent;
}

/// One search, with every default resolved.
struct SearchOptions {
  Kind kind = Kind::kNdi;
  /// At least 1.
  Count min_count = 1;
  /// The l of kNdi and kFree, at least 1.
  std::size_t depth = kUnlimited;
  /// For kFree only.
  Border border = Border::kNone;
  std::size_t min_size = 1;
  std::size_t max_size = kUnlimited;
  /// Keeps the sets of the result that hold all of these.
  std::vector<Item> with;
  /// Removed from the data before the search.
  std::vector<Item> without;
  /// Asks for SetBatch::bounds at `depth`. A search that has them at no cost supplies them.
  bool bounds = false;
  /// Asks kNdi or kFree for SetBatch::rules, in place of bounds. kNdi then also says which sets
  /// have a frequent derivable extension whose strict subsets are all l-free: it lists at least one
  /// such extension of each.
  bool rules = false;
};

struct LevelStats {
  std::size_t size = 0;
  /// Sets that were tested: all their strict subsets are frequent and l-free, and they are frequent
  /// too unless the search lists infrequent sets.
  Count candidates = 0;
  /// Supports counted. Where counting is cheap it comes before the test of the subsets.
  Count counted = 0;
  /// Frequent l-free sets, which the next level is built from.
  Count free = 0;
  /// Frequent l-free sets dropped because their bounds were too close.
  Count pruned_by_width = 0;
  double seconds = 0;
};

struct PhaseStats {
  std::string name;
  double seconds = 0;
};

struct SearchStats {
  /// Empty for a depth-first search.
  std::vector<LevelStats> levels;
  std::vector<PhaseStats> phases;
};

/// Sends the sets that `options` describe to `sink`.
SearchStats search(const Dataset& data, const SearchOptions& options, Sink& sink, Context& context);

}  // namespace tallyset
