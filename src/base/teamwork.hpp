#pragma once

#include <cstdint>

namespace tallyset {

/// Measures for how long two or more of the process's threads are at work. The rest of a job's
/// time is what more cores cannot shorten.
class Teamwork {
 public:
  /// Counts a new thread as at work, or a waiting one as not, for as long as it lives.
  class Change {
   public:
    enum Kind : std::int8_t { kJoins = 1, kWaits = -1 };
    explicit Change(Kind kind);
    ~Change();
    Change(const Change&) = delete;
    Change& operator=(const Change&) = delete;

   private:
    Kind kind_;
  };

  /// Call it while the caller's is the only thread. Until then a Change costs nothing.
  static void start_measuring();
  static double seconds();
};

}  // namespace tallyset
