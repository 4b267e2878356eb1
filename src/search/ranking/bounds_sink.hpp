#pragma once

#include <cstddef>
#include <memory>

#include "sets/reader_pool.hpp"
#include "tallyset/sink.hpp"

namespace tallyset {

/// Passes every set on with its deduction bounds, working out those that a batch lacks.
class BoundsSink final : public Sink {
 public:
  BoundsSink(Sink& next, const Source& source, std::size_t depth, Context& context)
      : next_(next), readers_(source, context), depth_(depth), context_(context) {}

  std::unique_ptr<Lane> open_lane() override;

 private:
  class BoundsLane;

  Sink& next_;
  ReaderPool readers_;
  std::size_t depth_;
  Context& context_;
};

}  // namespace tallyset
