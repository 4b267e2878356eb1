#include "platform/output_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <climits>
#include <cstdio>
#include <system_error>

namespace tallyset {
namespace {

using FileStatus = struct stat;

constexpr int kMaxLinks = 40;
constexpr mode_t kNewFileMode = 0666;
constexpr mode_t kPermissionBits = 0777;
constexpr int kDefaultPipeBytes = 1 << 16;
constexpr int kWidePipeBytes = 1 << 20;

/// The names that remove_unfinished_files sees. Only the command has a signal handler, and it
/// writes one file at a time, so a name that finds no free slot loses nothing.
std::array<std::atomic<const char*>, 8>& unfinished_names() noexcept {
  static std::array<std::atomic<const char*>, 8> names{};
  return names;
}

void swap_unfinished_name(const char* from, const char* to) {
  for (std::atomic<const char*>& slot : unfinished_names()) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

/// With its trailing slash, or empty for the working directory.
std::string directory_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

/// Where `path` leads, even if nothing is there yet.
std::string follow_links(std::string path) {
  std::array<char, PATH_MAX> target{};
  for (int hop = 0; hop < kMaxLinks; ++hop) {
    const ssize_t length = readlink(path.c_str(), target.data(), target.size());
    if (length <= 0) break;
    path.resize(target[0] == '/' ? 0 : directory_of(path).size());
    path.append(target.data(), static_cast<std::size_t>(length));
  }
  return path;
}

/// Standard output or error if `file` is what it writes to, as with /dev/stdout, and else -1.
int standard_stream_of(const FileStatus& file) {
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    FileStatus stream{};
    if (fstat(descriptor, &stream) == 0 && stream.st_dev == file.st_dev &&
        stream.st_ino == file.st_ino) {
      return descriptor;
    }
  }
  return -1;
}

/// A wider pipe wakes its reader less often. On anything but a Linux pipe this does nothing.
void widen_pipe([[maybe_unused]] int descriptor) {
#ifdef F_SETPIPE_SZ
  fcntl(descriptor, F_SETPIPE_SZ, kWidePipeBytes);
#endif
}

}  // namespace

/// A fresh name beside a file. Whatever still has the name at the end is removed.
class OutputFile::Temporary {
 public:
  explicit Temporary(const std::string& target)
      : name_(directory_of(target) + ".tallyset-" + std::to_string(getpid()) + "-" +
              std::to_string(next_serial()) + "-" +
              std::to_string(std::chrono::system_clock::now().time_since_epoch().count()) +
              ".tmp") {
    swap_unfinished_name(nullptr, name());
  }
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary() {
    unlink(name());
    swap_unfinished_name(name(), nullptr);
  }

  [[nodiscard]] const char* name() const { return name_.c_str(); }

 private:
  static std::uint64_t next_serial() {
    static std::atomic<std::uint64_t> serial{0};
    return serial++;
  }

  std::string name_;
};

OutputFile::OutputFile(const std::string& path) {
  if (path.empty() || path == "-") {
    descriptor_ = STDOUT_FILENO;
    FileStatus file{};
    if (fstat(descriptor_, &file) != 0) fail(errno);
    if (S_ISREG(file.st_mode)) identity_ = {file.st_dev, file.st_ino};
  } else {
    name_ = path;
    open_path(path);
  }
  terminal_ = isatty(descriptor_) != 0;
}

void OutputFile::open_path(const std::string& path) {
  FileStatus file{};
  const bool exists = stat(path.c_str(), &file) == 0;
  if (!exists && errno != ENOENT) fail(errno);
  if (exists) {
    if (S_ISREG(file.st_mode)) identity_ = {file.st_dev, file.st_ino};
    descriptor_ = standard_stream_of(file);
    if (descriptor_ >= 0) return;
  }
  if (exists && !S_ISREG(file.st_mode)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY);
  } else {
    // Renaming would get around the protection of a read-only file.
    if (exists && access(path.c_str(), W_OK) != 0) fail(errno);
    target_ = follow_links(path);
    temporary_ = std::make_unique<Temporary>(target_);
    descriptor_ = open(temporary_->name(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                       exists ? S_IRUSR | S_IWUSR : kNewFileMode);
  }
  if (descriptor_ < 0) fail(errno);
  owns_descriptor_ = true;
  if (exists && temporary_) {
    // The old group's rights pass only to that same group.
    const bool same_group = fchown(descriptor_, file.st_uid, file.st_gid) == 0 ||
                            fchown(descriptor_, static_cast<uid_t>(-1), file.st_gid) == 0;
    fchmod(descriptor_, file.st_mode & kPermissionBits & ~(same_group ? 0U : S_IRWXG));
  }
}

OutputFile::~OutputFile() {
  if (owns_descriptor_) close(descriptor_);
}

void OutputFile::refuse_input(const std::string& input) const {
  FileStatus file{};
  const bool exists = (input == "-" ? fstat(STDIN_FILENO, &file) : stat(input.c_str(), &file)) == 0;
  if (exists && identity_ == Identity(file.st_dev, file.st_ino)) {
    throw UsageError(name_ + " is also an input, which would be lost; write to another file");
  }
}

void OutputFile::write(std::string_view bytes) {
  if (bytes.empty()) return;
  if (before_first_write_) std::exchange(before_first_write_, nullptr)();
  if (bytes.size() >= kDefaultPipeBytes / 2 && !std::exchange(pipe_widened_, true)) {
    widen_pipe(descriptor_);
  }
  writing_.store(true, std::memory_order_relaxed);
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      // The program that started us left the stream non-blocking.
      pollfd room{.fd = descriptor_, .events = POLLOUT};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      fail(errno);
    }
  }
  writing_.store(false, std::memory_order_relaxed);
}

void OutputFile::sync() {
  if (temporary_ && fsync(descriptor_) != 0 && errno != EINVAL) fail(errno);
}

void OutputFile::commit() {
  // Some file systems report a full disk only on closing.
  if (std::exchange(owns_descriptor_, false) && close(std::exchange(descriptor_, -1)) != 0) {
    fail(errno);
  }
  if (temporary_ && std::rename(temporary_->name(), target_.c_str()) != 0) fail(errno);
  temporary_.reset();
}

void OutputFile::fail(int error) const {
  if (error == EPIPE && descriptor_ == STDOUT_FILENO) throw ReaderGone();
  std::string message = "cannot write " + name_ + ": " + std::generic_category().message(error);
  if (error == ENOSPC || error == EDQUOT || error == EFBIG) {
    message += "; free some space or write elsewhere";
  } else if (error == ENOENT) {
    message += "; create its folder first";
  } else if (error != EPIPE) {
    message += "; choose another path";
  }
  throw DataError(message);
}

void remove_unfinished_files() noexcept {
  for (const std::atomic<const char*>& slot : unfinished_names()) {
    if (const char* const name = slot.load()) unlink(name);
  }
}

}  // namespace tallyset
