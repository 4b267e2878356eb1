#include "base/text.hpp"
#include "read/files.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"

namespace tallyset {
namespace {

std::shared_ptr<const Index> read_index(reading::Input& input, Context& context) {
  constexpr std::size_t kStep = std::size_t{1} << 20U;
  std::string bytes;
  while (bytes.size() < input.end() || !input.complete()) {
    const std::size_t start = bytes.size();
    input.load(start, start + kStep);
    if (input.end() > bytes.capacity()) context.require_memory(input.end(), "the index");
    bytes.resize(input.end());
    input.copy(start, std::span(bytes).subspan(start));
  }
  return index_from_bytes(std::move(bytes), context, input.name());
}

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
    return {mappable ? open_index(paths[0], context) : read_index(*first, context), {}};
  }
  ReadResult read = reading::read_inputs(std::move(first), paths.subspan(1), options, context);
  return {make_source(read.data), std::move(read)};
}

}  // namespace tallyset
