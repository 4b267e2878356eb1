#pragma once

#include <cstddef>
#include <vector>

#include "analyses/chance/size_model.hpp"
#include "tallyset/bundles.hpp"

namespace tallyset {

/// Two items that go together.
struct Link {
  Item first;
  Item second;
  Count count;
  /// The higher of the expectations that the count had to beat.
  double expected;
  /// The excess over the geometric mean of the items' counts: 1 for rare items that always meet.
  double strength;
};

struct Links {
  /// Strongest first, and by their items where strengths are equal.
  std::vector<Link> links;
  Count tested = 0;
  Count explained_by_size = 0;
};

/// The linked pairs among those with `min_count`. `sizes` is null when only
/// independence is to be beaten.
Links find_links(const Source& source, Count min_count, ItemSpan without,
                 std::optional<double> alpha, const SizeModel* sizes, Context& context);

/// Complete linkage: goes down the links, and joins two groups as soon as every pair between them
/// has been met. Gives each of the first `item_count` items the lowest item of its group.
std::vector<Item> group_items(std::span<const Link> links, std::size_t item_count,
                              Context& context);

}  // namespace tallyset
