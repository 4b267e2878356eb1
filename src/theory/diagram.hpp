#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "theory/formula.hpp"

namespace tallyset {

/// A formula as a reduced ordered binary decision diagram (Bryant), which tests its items in the
/// order of Formula::items.
struct Diagram {
  using Id = std::uint32_t;
  static constexpr Id kFalse = 0;
  static constexpr Id kTrue = 1;

  struct Test {
    /// Into Formula::items; past its end for the two constants.
    std::uint32_t position;
    Id absent;
    Id present;
  };

  /// Includes tests that the root does not reach.
  std::vector<Test> tests;
  Id root = kFalse;
};

/// Nothing when it takes more than `most_steps`. Recurses as deep as the formula has items.
std::optional<Diagram> make_diagram(const Formula& formula, std::size_t most_steps);

}  // namespace tallyset
