#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/types.hpp"

namespace tallyset {

/// Estimates a contingency table from what is known of its supports, by iterative proportional
/// fitting. Of the tables that have the exact supports, that finds the one of most entropy relative
/// to where it starts (Csiszar, "I-divergence geometry of probability distributions").
///
/// Bit j of a position, of a cell or of a support, says that item j is present.
class CellFitter {
 public:
  explicit CellFitter(Context& context) : context_(&context) {}

  /// What the data as a whole says about the sets whose supports are only bounded.
  struct OpenSets {
    /// How far estimates stray. The more they do, the further below its bound a support is put.
    double spread = 0;
    /// For each item: how many times commoner its open pairs are than the starting point says.
    std::span<const double> lifts;
  };

  /// `cells` hold the starting point, in which a 0 stays 0. Only the supports of at most
  /// `most_items` are used.
  void fit(std::span<double> cells, std::span<const Interval> supports, std::size_t most_items,
           OpenSets open_sets);

 private:
  using Mask = std::uint32_t;

  /// The table of a subset of the items, which the cells are to add up to. Its own cells start at
  /// `first_target`, by rising position.
  struct Margin {
    Mask items;
    std::size_t first_target;
  };

  void classify(std::size_t most_items);
  /// For a set whose strict subsets are all known.
  void append_margin(Mask items, double support);
  /// Adds a margin for an open set if its likeliest support is not what the cells give it.
  bool hold_below_bound(Mask items);
  /// Returns the largest error that it found, as a share of the target.
  double scale_to(const Margin& margin);
  void scale_to_all();

  Context* context_;
  std::span<double> cells_;
  std::span<const Interval> supports_;
  OpenSets open_sets_;
  /// For each set, whether it and all its subsets have exact supports.
  std::vector<std::uint8_t> known_;
  /// The sets that are not known although all their strict subsets are, by rising size.
  std::vector<Mask> open_;
  std::vector<Margin> margins_;
  std::vector<double> targets_;
};

}  // namespace tallyset
