#include "base/text.hpp"
#include "read/files.hpp"
#include "read/stores.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"

namespace tallyset {
namespace {

bool named_as_index(const std::string& path) { return fold_case(path).ends_with(".tally"); }

}  // namespace

OpenedSource open_source(std::span<const std::string> paths, const ReadOptions& options,
                         Context& context) {
  reading::check_request(paths, options);
  std::unique_ptr<reading::Input> first = reading::open_data(paths[0], context);
  const bool index = named_as_index(paths[0]) || reading::holds_index(*first);
  for (const std::string& path : paths) {
    if (paths.size() > 1 && (index || named_as_index(path))) {
      throw UsageError(path + " is an index, which cannot be read together with other files");
    }
  }
  if (index) {
    const bool mappable = first->is_regular_file() && paths[0] != "-";
    return reading::opened_index(mappable ? open_index(paths[0], context)
                                          : reading::read_index(*first, context));
  }
  ReadResult read = reading::read_inputs(std::move(first), paths.subspan(1), options, context);
  return {make_source(read.data), std::move(read)};
}

}  // namespace tallyset
