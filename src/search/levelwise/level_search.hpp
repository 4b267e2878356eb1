#pragma once

#include <cstddef>
#include <span>

#include "tallyset/counter.hpp"

namespace tallyset {

/// What a level-wise search keeps and reports.
struct LevelRequest {
  SearchOptions options;
  /// A set is extended only if its supersets' bounds can be this far apart.
  Count min_width = 1;
  /// Also tests the infrequent candidates.
  bool infrequent = false;
  /// When given, it gets the tables whose bounds are `min_width` apart, and the sink gets nothing.
  const TableVisitor* visitor = nullptr;

  /// Whether it needs more of a table than which cells are zero.
  [[nodiscard]] bool reads_tables() const {
    return (options.bounds && !options.rules) || visitor != nullptr;
  }
};

SearchStats run_level_search(std::span<const Count> item_counts, Count basket_count,
                             Counter& counter, const LevelRequest& request, Sink& sink,
                             Context& context);

}  // namespace tallyset
