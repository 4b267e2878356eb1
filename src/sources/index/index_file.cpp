#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/runs.hpp"
#include "base/text.hpp"
#include "platform/input_file.hpp"
#include "platform/output_file.hpp"
#include "sources/index/stored_index.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{4} << 20U;

Buffer<char> read_whole(InputFile file, Context& context) {
  const std::string purpose = "the index " + file.name();
  Buffer<char> bytes;
  if (const std::optional<std::uint64_t> size = file.size()) {
    context.require_memory(*size, purpose);
    bytes.resize(*size);
    for_each_run(*size, kPieceBytes, context, [&](Run run, unsigned /*worker*/) {
      file.read_at(run.first, std::span(bytes).subspan(run.first, run.end - run.first));
    });
    return bytes;
  }
  std::size_t filled = 0;
  for (std::optional<std::size_t> got; got != 0U; filled += got.value_or(0)) {
    context.checkpoint();
    if (filled == bytes.size()) {
      context.require_memory(2 * filled + kPieceBytes, purpose);
      bytes.resize(2 * filled + kPieceBytes);
    }
    got = file.read_next(std::span(bytes).subspan(filled));
  }
  bytes.resize(filled);
  return bytes;
}

}  // namespace

// A mapping would show whatever is later written to the file, after the checksum has passed.
std::shared_ptr<const Index> open_index(const std::string& path, Context& context) {
  context.begin_phase("opening the index");
  const std::string name = quote(path);
  const auto bytes = std::make_shared<const Buffer<char>>(
      read_whole(InputFile(path == "-" ? "./-" : path, name), context));
  return std::make_shared<StoredIndex>(std::make_shared<StoredSets>(
      bytes, std::string_view(bytes->data(), bytes->size()), name, context));
}

void Index::save(const std::string& path, Context& context) const {
  save_index(info(), path, context);
}

void save_index(const IndexInfo& index, const std::string& path, Context& context) {
  if (path.empty()) throw UsageError("an index needs a path to be saved at");
  OutputFile file(path);
  file.write(index.bytes);
  file.sync();
  context.checkpoint();
  file.commit();
}

}  // namespace tallyset
