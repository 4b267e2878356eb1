#include "platform/file_calls.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <system_error>

namespace tallyset::file_calls {
namespace {

using FileStatus = struct stat;

/// macOS refuses to move 2 GB or more in one call.
constexpr std::size_t kLargestTransfer = std::size_t{1} << 30U;

[[noreturn]] void fail(int error = errno) {
  throw std::system_error(error, std::generic_category());
}

int checked(int result) {
  if (result < 0) fail();
  return result;
}

std::optional<Identity> identity_if_regular(const FileStatus& file) {
  if (!S_ISREG(file.st_mode)) return std::nullopt;
  return Identity(file.st_dev, file.st_ino);
}

/// Where `path` leads, even if nothing is there yet.
std::string follow_links(std::string path) {
  constexpr int kMaxLinks = 40;
  std::array<char, PATH_MAX> target{};
  for (int hop = 0; hop < kMaxLinks; ++hop) {
    const ssize_t length = readlink(path.c_str(), target.data(), target.size());
    if (length <= 0) break;
    path.resize(target[0] == '/' ? 0 : folder_of(path).size());
    path.append(target.data(), static_cast<std::size_t>(length));
  }
  return path;
}

}  // namespace

std::optional<Identity> identity_of(int descriptor) {
  FileStatus file{};
  return fstat(descriptor, &file) == 0 ? identity_if_regular(file) : std::nullopt;
}

std::optional<Identity> identity_of(const std::string& path) {
  FileStatus file{};
  return stat(path.c_str(), &file) == 0 ? identity_if_regular(file) : std::nullopt;
}

int descriptor_of(StandardStream stream) { return static_cast<int>(stream); }

void require_open(int descriptor) { checked(fcntl(descriptor, F_GETFD)); }

bool is_terminal(int descriptor) { return isatty(descriptor) != 0; }

int open_to_read(const std::string& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer, deaf to cancellation.
  const int descriptor =
      checked(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                          : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (FileStatus file{}; fstat(descriptor, &file) == 0 && S_ISDIR(file.st_mode)) {
    close(descriptor);
    fail(EISDIR);
  }
  return descriptor;
}

std::uint64_t size_from_start(int descriptor) {
  FileStatus file{};
  const bool regular = fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode);
  return regular && lseek(descriptor, 0, SEEK_CUR) == 0 ? file.st_size : 0;
}

std::size_t read_at(int descriptor, std::uint64_t offset, std::span<char> bytes) {
  while (true) {
    const ssize_t got = pread(descriptor, bytes.data(), std::min(bytes.size(), kLargestTransfer),
                              static_cast<off_t>(offset));
    if (got >= 0) return static_cast<std::size_t>(got);
    if (errno != EINTR) fail();
  }
}

std::optional<std::size_t> read_next(int descriptor, std::span<char> bytes) {
  constexpr int kWaitMilliseconds = 50;
  pollfd request{descriptor, POLLIN, 0};
  const int ready = poll(&request, 1, kWaitMilliseconds);
  if (ready == 0) return std::nullopt;
  const ssize_t got =
      ready < 0 ? -1 : read(descriptor, bytes.data(), std::min(bytes.size(), kLargestTransfer));
  if (got >= 0) return static_cast<std::size_t>(got);
  if (errno != EINTR && errno != EAGAIN) fail();
  return std::nullopt;
}

Destination find_destination(const std::string& path) {
  FileStatus file{};
  if (stat(path.c_str(), &file) != 0) {
    if (errno != ENOENT) fail();
    return {.kind = Destination::Kind::kReplaced, .target = follow_links(path)};
  }
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    FileStatus stream{};
    if (fstat(descriptor, &stream) == 0 && stream.st_dev == file.st_dev &&
        stream.st_ino == file.st_ino) {
      return {Destination::Kind::kStandardStream, descriptor};
    }
  }
  if (!S_ISREG(file.st_mode)) {
    return {Destination::Kind::kInPlace,
            checked(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY))};
  }
  checked(access(path.c_str(), W_OK));
  return {.kind = Destination::Kind::kReplaced, .target = follow_links(path)};
}

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

int create_like(const std::string& name, const std::string& target) {
  constexpr mode_t kNewFileMode = 0666;
  constexpr mode_t kPermissionBits = 0777;
  FileStatus old{};
  const bool exists = stat(target.c_str(), &old) == 0;
  const int descriptor = checked(open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                      exists ? S_IRUSR | S_IWUSR : kNewFileMode));
  if (exists) {
    // The old group's rights pass only to that same group.
    const bool same_group = fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                            fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
    fchmod(descriptor, old.st_mode & kPermissionBits & ~(same_group ? 0U : S_IRWXG));
  }
  return descriptor;
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written =
        write(descriptor, bytes.data(), std::min(bytes.size(), kLargestTransfer));
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      // The program that started us left the stream non-blocking.
      pollfd room{.fd = descriptor, .events = POLLOUT};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      fail();
    }
  }
}

void widen_pipe([[maybe_unused]] int descriptor) {
#ifdef F_SETPIPE_SZ
  constexpr int kWidePipeBytes = 1 << 20;
  fcntl(descriptor, F_SETPIPE_SZ, kWidePipeBytes);
#endif
}

void sync(int descriptor) {
#ifdef F_FULLFSYNC
  // On macOS, fsync leaves the bytes in the drive's cache.
  if (fcntl(descriptor, F_FULLFSYNC) == 0) return;
#endif
  if (fsync(descriptor) != 0 && errno != EINVAL) fail();
}

std::optional<int> try_lock_beside(const std::string& target) {
  const int folder = open((folder_of(target) + ".").c_str(), O_RDONLY | O_CLOEXEC);
  if (folder < 0) return std::nullopt;
  if (flock(folder, LOCK_EX | LOCK_NB) == 0) return folder;
  ::close(folder);
  return std::nullopt;
}

void replace(const std::string& target, const std::string& name) {
  checked(std::rename(name.c_str(), target.c_str()));
}

void remove(const char* name) noexcept { unlink(name); }

void close_written(int descriptor) { checked(::close(descriptor)); }

void close(int descriptor) noexcept { ::close(descriptor); }

}  // namespace tallyset::file_calls
