#include "platform/input_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "tallyset/error.hpp"

namespace tallyset {
namespace {

[[noreturn]] void fail_to_read(const std::string& name, int error) {
  const char* const remedy = error == ENOENT   ? "; check the path"
                             : error == EISDIR ? "; name the files in it"
                                               : "";
  throw DataError("cannot read " + name + ": " + std::generic_category().message(error) + remedy);
}

}  // namespace

InputFile::InputFile(const std::string& path, std::string name)
    : name_(std::move(name)),
      descriptor_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) fail_to_read(name_, errno);
  struct stat status {};
  const int error = fstat(descriptor_, &status) != 0 ? errno : S_ISDIR(status.st_mode) ? EISDIR : 0;
  if (error != 0) {
    close(descriptor_);
    fail_to_read(name_, error);
  }
  if (S_ISREG(status.st_mode) && status.st_size > 0 && lseek(descriptor_, 0, SEEK_CUR) == 0) {
    size_ = status.st_size;
  }
}

InputFile::InputFile(InputFile&& other) noexcept
    : name_(std::move(other.name_)),
      descriptor_(std::exchange(other.descriptor_, -1)),
      size_(other.size_) {}

InputFile::~InputFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void InputFile::read_at(std::uint64_t offset, std::span<char> bytes) const {
  while (!bytes.empty()) {
    const ssize_t got = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) fail_to_read(name_, errno);
    if (got == 0) throw DataError(name_ + " got shorter while it was read; try again");
    offset += static_cast<std::size_t>(got);
    bytes = bytes.subspan(static_cast<std::size_t>(got));
  }
}

std::optional<std::size_t> InputFile::read_next(std::span<char> bytes) {
  constexpr int kWaitMilliseconds = 50;
  pollfd request{descriptor_, POLLIN, 0};
  const int ready = poll(&request, 1, kWaitMilliseconds);
  if (ready == 0) return std::nullopt;
  const ssize_t got = ready < 0 ? -1 : read(descriptor_, bytes.data(), bytes.size());
  if (got >= 0) return static_cast<std::size_t>(got);
  if (errno != EINTR && errno != EAGAIN) fail_to_read(name_, errno);
  return std::nullopt;
}

bool is_regular_file(const std::string& path) {
  struct stat status {};
  return path != "-" && stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

}  // namespace tallyset
