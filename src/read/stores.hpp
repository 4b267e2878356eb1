#pragma once

#include <memory>
#include <span>
#include <string>

#include "read/input.hpp"
#include "tallyset/index.hpp"
#include "tallyset/read.hpp"

namespace tallyset::reading {

/// Whether the content is that of a basket store.
bool holds_store(Input& input);

/// Whether `path` names a regular file that holds one.
bool is_store_file(const std::string& path, Context& context);

/// An index as open_source gives it. A basket store is its own data.
OpenedSource opened_index(std::shared_ptr<const Source> index);

/// Whether a store gave some of the baskets, which then have no ids and no order.
bool comes_from_store(const ReadReport& report);

/// Opens an index of any kind from all of `input`.
std::shared_ptr<const Index> read_index(Input& input, Context& context);

/// As read_inputs, but any of the inputs may be a basket store. The data files are then read in the
/// way of the first store, and a part that was read otherwise is a UsageError.
OpenedSource read_parts(std::unique_ptr<Input> first, std::span<const std::string> other_paths,
                        const ReadOptions& options, Context& context);

}  // namespace tallyset::reading
