#pragma once

#include "read/row_parser.hpp"

namespace tallyset::reading {

/// Looks over a file that was read as baskets for signs that it is something else. Throws
/// a Doubt when no separator split anything, and otherwise adds warnings.
void check_baskets(const TextFile& file, const FilePlan& plan, const ParsedBaskets& parsed,
                   ReadReport& report);

/// Throws a Doubt if every column of an ARFF file is Boolean, and warns if nearly all are.
void check_for_flags(const TextFile& file, std::span<const CodedColumn> columns,
                     ReadReport& report);

}  // namespace tallyset::reading
