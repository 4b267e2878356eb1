
#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>

#include "search/ranking/shapes.hpp"

namespace tallyset {
namespace {

using Big = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                          boost::multiprecision::et_off>;

/// Calls `visit(size, sets)` for each size of the shape's members, up to `max_size`.
template <typename Visit>
void for_each_size(const ShapeCount& shape, std::size_t max_size, Context& context,
                   const Visit& visit) {
  Big sets = shape.families;
  for (std::size_t taken = 0; taken <= shape.optional && shape.required + taken <= max_size;
       ++taken) {
    context.checkpoint();
    visit(shape.required + taken, sets);
    sets *= shape.optional - taken;
    sets /= taken + 1;
  }
}

Big members_up_to(const ShapeCount& shape, std::size_t max_size, Context& context) {
  if (shape.required + shape.optional <= max_size) return Big(shape.families) << shape.optional;
  Big sum;
  for_each_size(shape, max_size, context, [&](std::size_t, const Big& sets) { sum += sets; });
  return sum;
}

std::vector<std::string> counts_by_size(const Shapes& shapes, const SearchOptions& options,
                                        Context& context) {
  std::vector<Big> sums;
  for (const ShapeCount& shape : shapes.counts) {
    for_each_size(shape, options.max_size, context, [&](std::size_t size, const Big& sets) {
      if (size < options.min_size) return;
      if (sums.size() <= size) sums.resize(size + 1);
      sums[size] += sets;
    });
  }
  std::vector<std::string> texts;
  for (const Big& sum : sums) {
    context.checkpoint();
    texts.push_back(sum.str());
  }
  return texts;
}

}  // namespace

SetCounts sum_shapes(const Shapes& shapes, const SearchOptions& options, Detail detail,
                     Context& context) {
  Big total;
  for (const ShapeCount& shape : shapes.counts) {
    if (options.min_size > options.max_size) break;
    total += members_up_to(shape, options.max_size, context);
    if (options.min_size > 0) total -= members_up_to(shape, options.min_size - 1, context);
  }
  SetCounts counts{.total = total.str(), .stats = shapes.stats};
  if (detail == Detail::kBySize) counts.by_size = counts_by_size(shapes, options, context);
  return counts;
}

}  // namespace tallyset
