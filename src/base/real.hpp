#pragma once

#include "tallyset/types.hpp"

namespace tallyset {

/// Exact up to 2^53.
inline double real(Count count) { return static_cast<double>(count); }

}  // namespace tallyset
