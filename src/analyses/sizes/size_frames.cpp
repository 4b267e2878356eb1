#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>

#include "analyses/sizes/representations.hpp"
#include "tallyset/sizes.hpp"

namespace tallyset {
namespace {

constexpr double kLikely = 0.95;

/// Adds the column of `value(record)`.
template <typename Records, typename Value>
void add_column(Frame& frame, std::string name, const Records& records, Value value) {
  using Cell = std::decay_t<std::invoke_result_t<Value, typename Records::value_type>>;
  std::conditional_t<std::is_integral_v<Cell>, Buffer<Count>,
                     std::conditional_t<std::is_floating_point_v<Cell>, Buffer<double>, Words>>
      values;
  values.reserve(records.size());
  for (const auto& record : records) values.emplace_back(std::invoke(value, record));
  frame.columns.push_back({std::move(name), std::move(values)});
}

std::string depth_text(const DepthSizes& sizes) { return depth_name(sizes.depth); }

/// A record about the sets of one size at one depth.
struct Level {
  const DepthSizes* at;
  std::size_t size;
};

/// For each depth, the sizes from 1 to `largest(depth)`. Starts the frame with those two columns.
template <typename Largest>
std::vector<Level> list_levels(const Sizes& sizes, Largest largest, Frame& frame) {
  std::vector<Level> levels;
  for (const DepthSizes& depth : sizes.depths) {
    for (std::size_t size = 1; size <= largest(depth); ++size) levels.push_back({&depth, size});
  }
  add_column(frame, "depth", levels, [](Level level) { return depth_text(*level.at); });
  add_column(frame, "size", levels, &Level::size);
  return levels;
}

std::size_t reached_free(const DepthSizes& sizes) {
  return std::max<std::size_t>(sizes.free_sets.size(), 1) - 1;
}

}  // namespace

Frame bounds_frame(const Sizes& sizes) {
  const std::vector<DepthSizes>& depths = sizes.depths;
  Frame frame;
  add_column(frame, "depth", depths, depth_text);
  add_column(frame, "largest_free", depths, &DepthSizes::largest_free);
  add_column(frame, "largest_stored", depths, &DepthSizes::largest_stored);
  add_column(frame, "approximation", depths, &DepthSizes::approximation);
  add_column(frame, "zero_support", depths, &DepthSizes::largest_free_zero_support);
  if (!depths.empty() && !depths[0].chances.empty()) {
    add_column(frame, "likely_free", depths, [](const DepthSizes& depth) {
      const auto doubtful = [](ChanceBounds chance) { return chance.lower < kLikely; };
      return std::ranges::find_if(depth.chances, doubtful) - depth.chances.begin();
    });
  }
  if (!depths.empty() && !depths[0].free_sets.empty()) {
    add_column(frame, "reached_free", depths, reached_free);
    add_column(frame, "reached_stored", depths, &DepthSizes::reached_stored);
  }
  return frame;
}

Frame representations_frame(const Sizes& sizes, const Spelling& spelling) {
  const std::vector<Representation>& all = sizes.representations;
  Frame frame;
  add_column(frame, "representation", all, &Representation::name);
  add_column(frame, "sets", all, [](const Representation& one) { return one.counts.total; });
  add_column(frame, "largest", all,
             [](const Representation& one) { return largest_size(one.counts); });
  add_column(frame, "lossless", all,
             [](const Representation& one) { return one.lossless ? "yes" : "no"; });
  add_column(frame, "options", all,
             [&](const Representation& one) { return spelling.options(one.options); });
  add_column(frame, "by_size", all, [](const Representation& one) {
    std::string list = "[";
    for (std::size_t size = 1; size <= largest_size(one.counts); ++size) {
      list.append(size == 1 ? "" : ",").append(one.counts.by_size[size]);
    }
    return list + "]";
  });
  return frame;
}

Frame levels_frame(const Sizes& sizes) {
  Frame frame;
  const std::vector<Level> levels = list_levels(sizes, reached_free, frame);
  const auto sets = [](Level level) { return level.at->free_sets[level.size]; };
  add_column(frame, "free_sets", levels, sets);
  add_column(frame, "next_candidates", levels,
             [&](Level level) { return kruskal_katona_bound(sets(level), level.size); });
  add_column(frame, "later_candidates", levels, [&](Level level) {
    const Count total = kruskal_katona_total(sets(level), level.size);
    return total == std::numeric_limits<Count>::max() ? HUGE_VAL : static_cast<double>(total);
  });
  return frame;
}

Frame chances_frame(const Sizes& sizes) {
  Frame frame;
  const std::vector<Level> levels = list_levels(
      sizes, [](const DepthSizes& depth) { return depth.chances.size(); }, frame);
  const auto chance = [](Level level) { return level.at->chances[level.size - 1]; };
  add_column(frame, "lower", levels, [&](Level level) { return chance(level).lower; });
  add_column(frame, "upper", levels, [&](Level level) { return chance(level).upper; });
  return frame;
}

}  // namespace tallyset
