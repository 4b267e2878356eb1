#pragma once

#include <cstddef>
#include <cstdint>

#include "tallyset/types.hpp"

// The rules that graph_from_rules keeps with the lists of a SupportGraph.
namespace tallyset {

/// A generator of this many items has 2^31 subsets that are generators, which no graph holds.
inline constexpr std::size_t kMostGeneratorItems = 31;

/// The note of a list: its set's rule, or that the set is free. The list of a free set has a rule
/// or 0 as the note of each edge, unless they are all 0.
class ListNote {
 public:
  explicit ListNote(std::uint32_t bits) : bits_(bits) {}
  static std::uint32_t of_free_set(Item ruled_end) { return kFree | ruled_end; }

  [[nodiscard]] std::uint32_t rule() const { return bits_ < kFree ? bits_ : 0; }
  /// One past the last item whose edge has a rule as its note.
  [[nodiscard]] Item ruled_end() const { return bits_ < kFree ? 0 : bits_ - kFree; }

 private:
  static constexpr std::uint32_t kFree = 1U << kMostGeneratorItems;
  std::uint32_t bits_;
};

/// As std::has_single_bit, which some libraries leave to a call that counts the bits.
inline bool is_one_item(std::uint32_t rule) { return (rule ^ (rule - 1)) > rule - 1; }

/// A rule of the set without its item j, in the positions of the whole set.
inline std::uint32_t widen_rule(std::uint32_t rule, std::size_t j) {
  return rule + (rule >> j << j);
}

}  // namespace tallyset
