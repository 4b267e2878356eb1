#include <memory>
#include <string>

#include "base/text.hpp"
#include "base/whole_file.hpp"
#include "platform/output_file.hpp"
#include "sources/index/stored_index.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"

namespace tallyset {

// A mapping would show whatever is later written to the file, after the checksum has passed.
std::shared_ptr<const Index> open_index(const std::string& path, Context& context) {
  context.begin_phase("opening the index");
  const std::string name = quote(path);
  const auto bytes = std::make_shared<const Buffer<char>>(
      read_whole_file(path == "-" ? "./-" : path, name, context));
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
