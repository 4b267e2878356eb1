#pragma once

#include "read/row_parser.hpp"

namespace tallyset::reading {

/// Looks over a file that was read as baskets for signs that it is something else. Throws
/// UsageError when no separator split anything, and otherwise adds warnings.
void check_baskets(const TextFile& file, const FilePlan& plan, const ParsedBaskets& parsed,
                   ReadReport& report);

}  // namespace tallyset::reading
