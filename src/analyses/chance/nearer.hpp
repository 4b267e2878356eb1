#pragma once

#include <string_view>

#include "tallyset/frame.hpp"

namespace tallyset {

/// Of the two expectations, the one to show people: that which is nearer the count.
double nearer_expectation(double count, double independent, double for_size);

/// Does that for each record, in the column `prefix` + "expected". It changes nothing in a frame
/// without `prefix` + "expected_for_size". Where the count is open, the higher one is shown.
void keep_nearer_expectation(Frame& findings, std::string_view prefix = "");

}  // namespace tallyset
