#include <utility>

#include "base/text.hpp"
#include "platform/input_file.hpp"
#include "read/files.hpp"
#include "read/stores.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"

namespace tallyset {
namespace {

/// Whether the file is an index of sets, or else must be refused for not being one.
bool is_index_of_sets(const std::string& path, reading::Input& input) {
  return (fold_case(path).ends_with(".tally") || reading::holds_index(input)) &&
         !reading::holds_store(input);
}

/// Opening the file first reports one that is damaged or is no index at all.
[[noreturn]] void refuse_merging(reading::Input& index, Context& context) {
  reading::read_index(index, context);
  throw UsageError(compose(
      "{} is an index of sets, which cannot be merged with other files: it lacks the counts below "
      "its threshold, which the others may lift above it; store each part with {@kind=baskets}, "
      "which can be, or index all the data at once",
      index.name()));
}

}  // namespace

OpenedSource open_source(std::span<const std::string> paths, const ReadOptions& options,
                         Context& context) {
  reading::check_request(paths, options);
  std::unique_ptr<reading::Input> first = reading::open_data(paths[0], context);
  if (is_index_of_sets(paths[0], *first)) {
    if (paths.size() > 1) refuse_merging(*first, context);
    const bool plain_file = first->is_regular_file() && paths[0] != "-";
    return reading::opened_index(plain_file ? open_index(paths[0], context)
                                            : reading::read_index(*first, context));
  }
  for (const std::string& path : paths.subspan(1)) {
    // A pipe can be read only once.
    if (!is_regular_file(path)) continue;
    const std::unique_ptr<reading::Input> input = reading::open_data(path, context);
    if (is_index_of_sets(path, *input)) refuse_merging(*input, context);
  }
  return reading::read_parts(std::move(first), paths.subspan(1), options, context);
}

}  // namespace tallyset
