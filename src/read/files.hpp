#pragma once

#include <memory>
#include <span>
#include <string>

#include "read/input.hpp"
#include "tallyset/read.hpp"

namespace tallyset::reading {

/// Opens and decompresses a path.
std::unique_ptr<Input> open_data(const std::string& path, Context& context);

/// Whether the content is that of an index.
bool holds_index(Input& input);

/// Reads `first` and then the other paths as one data set.
ReadResult read_inputs(std::unique_ptr<Input> first, std::span<const std::string> other_paths,
                       const ReadOptions& options, Context& context);

/// The checks that need no file.
void check_request(std::span<const std::string> paths, const ReadOptions& options);

}  // namespace tallyset::reading
