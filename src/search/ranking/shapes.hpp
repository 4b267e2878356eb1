#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "tallyset/mine.hpp"

namespace tallyset {

/// A number of families of one shape.
struct ShapeCount {
  std::size_t required = 0;
  std::size_t optional = 0;
  Count families = 0;
};

struct Shapes {
  std::vector<ShapeCount> counts;
  SearchStats stats;
};

/// Where to give up counting.
struct CountLimits {
  double seconds = std::numeric_limits<double>::infinity();
  /// Before the size filter's lower end.
  double sets = std::numeric_limits<double>::infinity();
};

/// Runs a search and tallies the shapes of its families, or gives nothing once past a limit.
std::optional<Shapes> tally_shapes(const Source& source, const SearchOptions& options,
                                   CountLimits limits, Context& context);

/// The same for any search that sends sets of up to `max_size` items to the sink it is given.
std::optional<Shapes> tally_shapes(std::size_t max_size, CountLimits limits,
                                   const std::function<SearchStats(Sink&)>& search);

/// The number of sets of these shapes within the size filter of `options`, in closed form.
SetCounts sum_shapes(const Shapes& shapes, const SearchOptions& options, Detail detail,
                     Context& context);

}  // namespace tallyset
