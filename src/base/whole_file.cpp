#include "base/whole_file.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>

#include "platform/input_file.hpp"
#include "platform/pages.hpp"

namespace tallyset {
namespace {

Buffer<char> read_in_parallel(const InputFile& file, std::size_t size, Context& context) {
  context.require_memory(size, file.name());
  Buffer<char> bytes(size);
  context.parallel_for((size + kHugePage - 1) / kHugePage, [&](std::size_t piece, unsigned) {
    const std::size_t offset = piece * kHugePage;
    file.read_at(offset, std::span(bytes).subspan(offset, std::min(kHugePage, size - offset)));
  });
  return bytes;
}

Buffer<char> read_to_end(InputFile& file, Context& context) {
  constexpr std::size_t kFirstRoom = std::size_t{1} << 16U;
  Buffer<char> bytes(kFirstRoom);
  std::size_t size = 0;
  for (std::optional<std::size_t> got; got != std::size_t{0}; size += got.value_or(0)) {
    context.checkpoint();
    if (size == bytes.size()) {
      context.require_memory(size, file.name());
      bytes.resize(2 * size);
    }
    got = file.read_next(std::span(bytes).subspan(size));
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace

Buffer<char> read_whole_file(const std::string& path, const std::string& name, Context& context) {
  InputFile file(path, name);
  const auto size = file.size();
  return size ? read_in_parallel(file, *size, context) : read_to_end(file, context);
}

}  // namespace tallyset
