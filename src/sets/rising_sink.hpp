#pragma once

#include "tallyset/sink.hpp"

namespace tallyset {

/// A sink that wants ever fewer sets, so that a search can raise its threshold as it goes.
class RisingSink : public Sink {
 public:
  /// No set of a lower count is wanted from now on. Called only while no lane is at work.
  virtual Count least_count() = 0;
};

}  // namespace tallyset
