#pragma once

#include <string_view>

namespace tallyset::report {

/// Where the page takes its data, as JSON.
inline constexpr std::string_view kDataMarker = "/* data */";

/// The files of page/ as one document, which the build embeds.
std::string_view page();

}  // namespace tallyset::report
