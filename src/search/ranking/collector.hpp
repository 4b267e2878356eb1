#pragma once

#include <cstddef>
#include <memory>

#include "search/ranking/held_sets.hpp"

namespace tallyset {

/// Holds a whole result.
class Collector final : public Sink {
 public:
  /// Thrown as soon as the expanded sets would not fit in memory.
  struct TooLarge {
    std::size_t sets_so_far;
  };

  /// `spare_bytes_per_set` must fit as well, for what the caller does next.
  Collector(bool with_bounds, std::size_t spare_bytes_per_set, Context& context)
      : with_bounds_(with_bounds), spare_bytes_per_set_(spare_bytes_per_set), context_(context) {}

  std::unique_ptr<Lane> open_lane() override;

  HeldSets take() &&;

 private:
  class CopyLane;

  void check_memory();

  bool with_bounds_;
  std::size_t spare_bytes_per_set_;
  Context& context_;
  HeldSets held_;
  std::size_t checked_bytes_ = 0;
};

}  // namespace tallyset
