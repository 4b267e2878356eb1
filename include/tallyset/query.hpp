#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/frame.hpp"
#include "tallyset/source.hpp"

namespace tallyset {

/// A longer formula, or one whose parentheses nest deeper, is a LimitError.
inline constexpr std::size_t kMaxFormulaBytes = std::size_t{1} << 20U;
inline constexpr std::size_t kMaxFormulaNesting = 256;

/// On an index, a formula other than a conjunction of items goes through a decision diagram when it
/// has over ten items. Past either of these it gets wide bounds, or a LimitError if its items are
/// frequent together.
inline constexpr std::size_t kMaxDerivedFormulaItems = 4096;
inline constexpr std::size_t kMaxDiagramSteps = std::size_t{1} << 20U;

/// Names the formula at a position of a batch, as in "queries.txt, line 3", for error messages.
using FormulaNamer = std::function<std::string(std::size_t position)>;

/// Counts the baskets that satisfy each formula, on all threads. docs/queries.md has the grammar.
///
/// Every interval holds the truth. It is exact when the source has its data, and on an index
/// whenever the formula's items together are frequent; a conjunction without negation is exact or
/// bounded below the threshold. The first formula that is malformed or names an unknown label is
/// a UsageError.
std::vector<Interval> query(const Source& source, std::span<const std::string_view> formulas,
                            Context& context, const FormulaNamer& name = {});

Interval query(const Source& source, std::string_view formula, Context& context);

struct Answer {
  Interval bounds;
  /// The count of most entropy under what an index knows. It lies within the bounds, so it equals
  /// an exact count.
  double estimate = 0;
};

/// As query, with an estimate of each count.
std::vector<Answer> estimate(const Source& source, std::span<const std::string_view> formulas,
                             Context& context, const FormulaNamer& name = {});

/// Formulas and their answers as the columns `query`, `lower`, `upper` and `estimate`.
Frame query_frame(std::span<const std::string_view> formulas, std::span<const Answer> answers);

/// The positions, from 0 and rising, of the rows that satisfy the formula. A source without its
/// data is a UsageError.
Buffer<std::uint64_t> matching_baskets(const Source& source, std::string_view formula,
                                       Context& context);

}  // namespace tallyset
