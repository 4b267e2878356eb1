#pragma once

#include <memory>
#include <span>

#include "tallyset/context.hpp"
#include "tallyset/dataset.hpp"

namespace tallyset::reading {

/// The baskets of all the parts, as if they had been read at once with `settings`. Items are
/// matched by their keys, in any letter case if `ignore_case`. Values are dropped.
Dataset join_parts(std::span<const std::shared_ptr<const Dataset>> parts,
                   const ReadSettings& settings, bool ignore_case, Context& context);

}  // namespace tallyset::reading
