#pragma once

#include <cstdint>

#include "analyses/rules/set_pile.hpp"
#include "sets/linked_lattice.hpp"

/// The lattices that rules are drawn from. Their keys are literals, and their last level is empty.
namespace tallyset::rules {

using Node = Lattice::Node;
using Level = Lattice::Level;

/// Some of a set's literals: bit j stands for the j-th. A lattice holds all 2^k subsets of a set
/// of k literals, so k stays far below 64.
using Mask = std::uint64_t;
inline constexpr std::size_t kMaxRuleSize = 62;

[[nodiscard]] inline Mask whole_set(std::size_t size) { return (Mask{1} << size) - 1; }

/// Sorts and links the sets of `pile`. Of equal sets the later one stays. Throws UsageError when a
/// subset is missing.
Lattice build_lattice(SetPile pile, Count total, Context& context);

/// The frequent sets that are at most `max_extra` items larger than a generator (a set without a
/// subset of the same count), up to `max_size`. `stored` holds the frequent generators and their
/// frequent border.
Lattice grow_from_generators(const Lattice& stored, std::size_t max_extra, std::size_t max_size,
                             Context& context);

}  // namespace tallyset::rules
