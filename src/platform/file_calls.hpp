#pragma once

// The calls that InputFile and OutputFile are made of, which each system has in its own way. A
// descriptor is a handle on Windows. A call that fails throws std::system_error.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "platform/console.hpp"

namespace tallyset::file_calls {

/// A regular file's device, and its number there.
using Identity = std::pair<std::uint64_t, std::uint64_t>;

/// Nothing for anything but a regular file. These two do not throw.
std::optional<Identity> identity_of(int descriptor);
std::optional<Identity> identity_of(const std::string& path);

int descriptor_of(StandardStream stream);
void require_open(int descriptor);
bool is_terminal(int descriptor);

/// Gives a descriptor to be closed, also for "-", which is standard input. It refuses a folder.
int open_to_read(const std::string& path);
/// The size of a regular file that stands at its start, and else 0.
std::uint64_t size_from_start(int descriptor);
/// Both give 0 at the end. The second gives nothing if no byte came within some 50 ms.
std::size_t read_at(int descriptor, std::uint64_t offset, std::span<char> bytes);
std::optional<std::size_t> read_next(int descriptor, std::span<char> bytes);

/// How to write to a path.
struct Destination {
  enum class Kind {
    /// The file that standard output or error is open on, as /dev/stdout is.
    kStandardStream,
    /// A pipe or device.
    kInPlace,
    /// A regular file, or none yet.
    kReplaced,
  };
  Kind kind;
  /// Open, unless the file is to be replaced.
  int descriptor = -1;
  /// Then the path after following its links.
  std::string target;
};

/// It refuses a file that may not be written, since renaming would get around that protection.
Destination find_destination(const std::string& path);
/// With its trailing separator, or empty for the working directory.
std::string folder_of(const std::string& path);
/// Creates the file `name`, with the permissions of `target` if that exists.
int create_like(const std::string& name, const std::string& target);
void write_all(int descriptor, std::string_view bytes);
/// A wider pipe wakes its reader less often. On anything but a Linux pipe this does nothing.
void widen_pipe(int descriptor);
void sync(int descriptor);
/// In one step, so that `target` is always either the old file or the new.
void replace(const std::string& target, const std::string& name);
/// Takes a lock that all who replace `target` can share, and gives a descriptor whose closing frees
/// it. Gives nothing if another holds it, or if the file system has no locks. It does not throw.
std::optional<int> try_lock_beside(const std::string& target);
/// Safe in a signal handler, and on a file that is still open.
void remove(const char* name) noexcept;

/// Closes a file that was written. Some file systems report a full disk only now.
void close_written(int descriptor);
void close(int descriptor) noexcept;

}  // namespace tallyset::file_calls
