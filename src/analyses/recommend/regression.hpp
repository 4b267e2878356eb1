#pragma once

#include <vector>

#include "analyses/recommend/evidence.hpp"

namespace tallyset::recommend {

/// A basket that holds `item`, and `partner` too, adds `weight` to the score of `head`. For a body
/// of one item the two are the same; otherwise `item` is the rarer.
struct Term {
  Item item;
  Item partner;
  Item head;
  float weight;
  /// Whether the head is known to be likelier with the body, so that the rule may be a reason.
  bool attracts;
};

/// Learns how the chance of each item depends on the rest of a basket.
///
/// Each item is regressed on its neighbours, with a ridge, and a lasso that follows the noise.
/// So items that say the same share their weight, and independent evidence adds up. That is
/// EASE (Steck, 2019) on a sparse graph, at a cost that follows the pairs that occur.
///
/// The exact solution for all items at once is one symmetric matrix, each column divided by its
/// diagonal. So the weight of a on b also gives that of b on a, in the ratio of what the two
/// regressions leave unexplained. That is how a rare item speaks of a common one, among whose
/// neighbours it has no place.
///
/// With `pair_bodies`, two neighbours also form a term where the head follows them significantly
/// more often than their two confidences added up. No sum of single items can express that.
std::vector<Term> fit_terms(const Evidence& evidence, bool pair_bodies, Context& context);

}  // namespace tallyset::recommend
