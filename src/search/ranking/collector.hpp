#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "search/ranking/itemsets.hpp"

namespace tallyset {

/// Holds a result in its compact form, and expands it at the end, on every thread and into
/// arrays of the exact size.
class Collector final : public Sink {
 public:
  /// Thrown from the search as soon as the expanded sets would not fit in memory.
  struct TooLarge {
    std::size_t sets_so_far;
  };

  /// `spare_bytes_per_set` must fit as well, for what the caller does next.
  Collector(bool with_bounds, std::size_t spare_bytes_per_set, Context& context)
      : with_bounds_(with_bounds), spare_bytes_per_set_(spare_bytes_per_set), context_(context) {}

  std::unique_ptr<Lane> open_lane() override;

  Itemsets expand(LabelRanks& ranks);

 private:
  class CopyLane;

  struct Held {
    std::vector<Family> families;
    std::vector<Item> items;
    std::vector<Interval> bounds;
    Extent place;
  };

  void add(Held batch, Extent extent);
  void check_memory();

  bool with_bounds_;
  std::size_t spare_bytes_per_set_;
  Context& context_;
  std::vector<Held> batches_;
  Extent total_;
  std::size_t checked_bytes_ = 0;
};

}  // namespace tallyset
