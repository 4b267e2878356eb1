#pragma once

#include <cmath>
#include <string>

#include "tallyset/message.hpp"
#include "tallyset/types.hpp"

namespace tallyset {

/// For people: "79", or "about 81 (between 5 and 103)".
inline std::string answer_text(Interval bounds, double estimate) {
  if (bounds.exact()) return std::to_string(bounds.lower);
  return compose("about {} (between {} and {})", std::llround(estimate), bounds.lower, bounds.upper)
      .text();
}

}  // namespace tallyset
