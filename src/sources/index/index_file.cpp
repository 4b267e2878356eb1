#include <memory>
#include <string>
#include <utility>

#include "base/whole_file.hpp"
#include "platform/output_file.hpp"
#include "sources/index/basket_store.hpp"
#include "sources/index/build.hpp"
#include "sources/index/stored_index.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"

namespace tallyset {

namespace {

template <typename Bytes>
std::shared_ptr<const Index> open_bytes(Bytes bytes, std::string_view name, Context& context,
                                        Origin origin = Origin::kOutside) {
  const auto owner = std::make_shared<const Bytes>(std::move(bytes));
  const CheckedFile file = check_file({owner->data(), owner->size()}, name, origin);
  if (file.header.info.holds_baskets) return open_store(owner, file, context);
  return std::make_shared<StoredIndex>(std::make_shared<StoredSets>(owner, file, context));
}

}  // namespace

// A mapping would show whatever is later written to the file, after the checksum has passed.
std::shared_ptr<const Index> open_index(const std::string& path, Context& context) {
  context.begin_phase("opening the index");
  return open_bytes(read_whole_file(path == "-" ? "./-" : path, path, context), path, context);
}

std::shared_ptr<const Index> index_from_bytes(std::string bytes, Context& context,
                                              std::string_view name) {
  return open_bytes(std::move(bytes), name, context);
}

std::shared_ptr<const Index> open_new_index(Buffer<char> bytes, Context& context) {
  return open_bytes(std::move(bytes), "the new index", context, Origin::kJustEncoded);
}

void Index::save(const std::string& path, Context& context) const {
  save_index(info(), path, context);
}

void save_index(const IndexInfo& index, const std::string& path, Context& context,
                std::string_view stamp) {
  if (path.empty()) throw UsageError("an index needs a path to be saved at");
  OutputFile file(path);
  if (!stamp.empty()) file.expect_stamp(std::string(stamp));
  file.write(index.bytes);
  file.sync();
  context.checkpoint();
  file.commit();
}

}  // namespace tallyset
