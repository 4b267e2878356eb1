#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <memory>
#include <string>
#include <system_error>

#include "base/text.hpp"
#include "platform/output_file.hpp"
#include "sources/index/stored_index.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"

namespace tallyset {
namespace {

class IndexFile {
 public:
  explicit IndexFile(const std::string& path)
      : name_(quote(path)), descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail();
  }
  IndexFile(const IndexFile&) = delete;
  IndexFile& operator=(const IndexFile&) = delete;
  ~IndexFile() { close(descriptor_); }

  std::shared_ptr<const Index> load(Context& context) const {
    struct stat status {};
    if (fstat(descriptor_, &status) != 0) fail();
    const auto size = static_cast<std::size_t>(status.st_size);
    if (!S_ISREG(status.st_mode) || size == 0) {
      return index_from_bytes(read_all(context), context, name_);
    }
    context.require_memory(size, "the index " + name_);
    void* const memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor_, 0);
    if (memory == MAP_FAILED) fail();
    const std::shared_ptr<void> mapping(memory, [size](void* mapped) { munmap(mapped, size); });
    const std::string_view bytes(static_cast<const char*>(memory), size);
    return std::make_shared<StoredIndex>(
        std::make_shared<StoredSets>(mapping, bytes, name_, context));
  }

 private:
  [[noreturn]] void fail() const {
    throw DataError("cannot read " + name_ + ": " + std::generic_category().message(errno));
  }

  std::string read_all(Context& context) const {
    std::string bytes;
    std::array<char, std::size_t{1} << 16U> piece{};
    while (true) {
      context.checkpoint();
      const ssize_t got = read(descriptor_, piece.data(), piece.size());
      if (got == 0) return bytes;
      if (got < 0 && errno != EINTR) fail();
      if (got > 0) bytes.append(piece.data(), got);
    }
  }

  std::string name_;
  int descriptor_;
};

}  // namespace

std::shared_ptr<const Index> open_index(const std::string& path, Context& context) {
  context.begin_phase("opening the index");
  return IndexFile(path).load(context);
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
