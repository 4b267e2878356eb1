#pragma once

#include <memory>

#include "baskets/covers.hpp"
#include "tallyset/source.hpp"

namespace tallyset {

/// A reader whose answers are all exact. The arguments must outlive it.
std::unique_ptr<SupportReader> make_data_reader(const Covers& covers, Context& context);

}  // namespace tallyset
