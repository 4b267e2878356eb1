#include "platform/file_calls.hpp"

#include <algorithm>
#include <memory>
#include <system_error>
#include <vector>

#include "platform/windows/win32.hpp"

namespace tallyset::file_calls {
namespace {

/// As on other systems, others may read, change, rename and remove a file that is open here.
constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr std::size_t kLargestRead = std::size_t{1} << 24U;

// Only the lower 32 bits of a handle count, which Windows documents.
HANDLE handle_of(int descriptor) { return LongToHandle(descriptor); }

[[noreturn]] void fail(std::errc error) { throw std::system_error(std::make_error_code(error)); }

/// The failures that have a remedy get the same words as on other systems.
[[noreturn]] void fail(DWORD error = GetLastError()) {
  switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
      fail(std::errc::no_such_file_or_directory);
    case ERROR_ACCESS_DENIED:
      fail(std::errc::permission_denied);
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
      fail(std::errc::device_or_resource_busy);
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
      fail(std::errc::no_space_on_device);
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
    case ERROR_PIPE_NOT_CONNECTED:
      fail(std::errc::broken_pipe);
    default:
      throw std::system_error(static_cast<int>(error), std::system_category());
  }
}

int checked(HANDLE handle) {
  if (handle == INVALID_HANDLE_VALUE) fail();
  return HandleToLong(handle);
}

/// A path of any length. Past 260 characters, Windows takes only a whole path with a prefix.
std::wstring wide_path(const std::string& path) {
  std::wstring given = win32::widen(path);
  std::wstring whole(GetFullPathNameW(given.c_str(), 0, nullptr, nullptr), L'\0');
  if (whole.size() < MAX_PATH || given.starts_with(LR"(\\?\)")) return given;
  whole.resize(GetFullPathNameW(given.c_str(), whole.size(), whole.data(), nullptr));
  return whole.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + whole.substr(1) : LR"(\\?\)" + whole;
}

HANDLE open_existing(const std::string& path, DWORD access) {
  const std::wstring wide = wide_path(path);
  HANDLE file = CreateFileW(wide.c_str(), access, kShareAll, nullptr, OPEN_EXISTING, 0, nullptr);
  if (file != INVALID_HANDLE_VALUE || GetLastError() != ERROR_ACCESS_DENIED) return file;
  const DWORD attributes = GetFileAttributesW(wide.c_str());
  const bool is_folder =
      attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  fail(is_folder ? std::errc::is_a_directory : std::errc::permission_denied);
}

/// Gives nothing for a read that was cancelled.
std::optional<std::size_t> read_some(HANDLE file, std::span<char> bytes, OVERLAPPED* position) {
  DWORD got = 0;
  const auto size = static_cast<DWORD>(std::min(bytes.size(), kLargestRead));
  if (ReadFile(file, bytes.data(), size, &got, position) != 0) return got;
  const DWORD error = GetLastError();
  if (error == ERROR_OPERATION_ABORTED) return std::nullopt;
  if (error != ERROR_HANDLE_EOF && error != ERROR_BROKEN_PIPE && error != ERROR_MORE_DATA)
    fail(error);
  return got;
}

/// What is typed, as UTF-8. Ctrl-Z at the start of a line ends it.
std::size_t read_console(HANDLE console, std::span<char> bytes) {
  std::wstring typed(std::min<std::size_t>(bytes.size() / 3, 4096), L'\0');
  DWORD got = 0;
  if (ReadConsoleW(console, typed.data(), typed.size(), &got, nullptr) == 0) fail();
  typed.resize(got);
  return typed.starts_with(L'\x1a') ? 0 : win32::narrow(typed).copy(bytes.data(), bytes.size());
}

/// The file's own path, past any link.
std::string final_path(HANDLE file, const std::string& opened_as) {
  std::wstring path(GetFinalPathNameByHandleW(file, nullptr, 0, 0) + 1, L'\0');
  path.resize(GetFinalPathNameByHandleW(file, path.data(), path.size(), 0));
  // Some drives, such as those in memory, cannot tell.
  return path.empty() ? opened_as : win32::narrow(path);
}

}  // namespace

std::optional<Identity> identity_of(int descriptor) {
  BY_HANDLE_FILE_INFORMATION file{};
  if (GetFileType(handle_of(descriptor)) != FILE_TYPE_DISK ||
      GetFileInformationByHandle(handle_of(descriptor), &file) == 0) {
    return std::nullopt;
  }
  return Identity(file.dwVolumeSerialNumber,
                  std::uint64_t{file.nFileIndexHigh} << 32U | file.nFileIndexLow);
}

std::optional<Identity> identity_of(const std::string& path) {
  // Opening a named pipe would use up its connection.
  if (path.starts_with(R"(\\.\)")) return std::nullopt;
  HANDLE file = CreateFileW(wide_path(path).c_str(), FILE_READ_ATTRIBUTES, kShareAll, nullptr,
                            OPEN_EXISTING, 0, nullptr);
  if (file == INVALID_HANDLE_VALUE) return std::nullopt;
  const auto identity = identity_of(HandleToLong(file));
  CloseHandle(file);
  return identity;
}

int descriptor_of(StandardStream stream) { return HandleToLong(win32::handle_of(stream)); }

void require_open(int descriptor) {
  if (descriptor == 0 || descriptor == -1) fail(std::errc::bad_file_descriptor);
}

bool is_terminal(int descriptor) { return win32::is_console(handle_of(descriptor)); }

int open_to_read(const std::string& path) {
  if (path != "-") return checked(open_existing(path, GENERIC_READ));
  HANDLE copy = nullptr;
  if (DuplicateHandle(GetCurrentProcess(), win32::handle_of(StandardStream::kInput),
                      GetCurrentProcess(), &copy, 0, FALSE, DUPLICATE_SAME_ACCESS) == 0) {
    fail();
  }
  return HandleToLong(copy);
}

std::uint64_t size_from_start(int descriptor) {
  HANDLE file = handle_of(descriptor);
  LARGE_INTEGER size{};
  LARGE_INTEGER position{};
  const bool known = GetFileType(file) == FILE_TYPE_DISK && GetFileSizeEx(file, &size) != 0 &&
                     SetFilePointerEx(file, {}, &position, FILE_CURRENT) != 0;
  return known && position.QuadPart == 0 ? size.QuadPart : 0;
}

std::size_t read_at(int descriptor, std::uint64_t offset, std::span<char> bytes) {
  OVERLAPPED position{};
  position.Offset = static_cast<DWORD>(offset);
  position.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  return read_some(handle_of(descriptor), bytes, &position).value_or(0);
}

std::optional<std::size_t> read_next(int descriptor, std::span<char> bytes) {
  HANDLE file = handle_of(descriptor);
  if (win32::is_console(file)) return read_console(file, bytes);
  DWORD waiting = 0;
  if (PeekNamedPipe(file, nullptr, 0, nullptr, &waiting, nullptr) == 0 || waiting != 0) {
    return read_some(file, bytes, nullptr);
  }
  // A read from an empty pipe has no time limit, so a timer cancels it.
  constexpr DWORD kWaitMilliseconds = 50;
  HANDLE timer = nullptr;
  const auto cancel = [](void* pipe, BOOLEAN) { CancelIoEx(pipe, nullptr); };
  CreateTimerQueueTimer(&timer, nullptr, cancel, file, kWaitMilliseconds, kWaitMilliseconds, 0);
  const auto stop = [](void* running) {
    DeleteTimerQueueTimer(nullptr, running, INVALID_HANDLE_VALUE);
  };
  const std::unique_ptr<void, decltype(stop)> stopped_at_the_end(timer, stop);
  return read_some(file, bytes, nullptr);
}

Destination find_destination(const std::string& path) {
  if (const auto identity = identity_of(path)) {
    for (const StandardStream stream : {StandardStream::kOutput, StandardStream::kError}) {
      const int descriptor = descriptor_of(stream);
      if (identity_of(descriptor) == identity)
        return {Destination::Kind::kStandardStream, descriptor};
    }
  }
  // This also fails for a file that a spreadsheet has open, before the work and not after it.
  HANDLE file = open_existing(path, GENERIC_WRITE);
  if (file == INVALID_HANDLE_VALUE && GetLastError() == ERROR_FILE_NOT_FOUND) {
    return {.kind = Destination::Kind::kReplaced, .target = path};
  }
  const int descriptor = checked(file);
  if (GetFileType(file) != FILE_TYPE_DISK) return {Destination::Kind::kInPlace, descriptor};
  std::string target = final_path(file, path);
  CloseHandle(file);
  return {.kind = Destination::Kind::kReplaced, .target = std::move(target)};
}

std::string folder_of(const std::string& path) {
  return path.substr(0, path.find_last_of("/\\:") + 1);
}

int create_like(const std::string& name, const std::string& target) {
  const std::wstring old = wide_path(target);
  DWORD size = 0;
  GetFileSecurityW(old.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<char> rights(size);
  SECURITY_ATTRIBUTES security{.nLength = sizeof(SECURITY_ATTRIBUTES)};
  if (size != 0 &&
      GetFileSecurityW(old.c_str(), DACL_SECURITY_INFORMATION, rights.data(), size, &size) != 0) {
    security.lpSecurityDescriptor = rights.data();
  }
  const std::wstring wide = wide_path(name);
  return checked(CreateFileW(wide.c_str(), GENERIC_WRITE, kShareAll, &security, CREATE_NEW,
                             FILE_ATTRIBUTE_NORMAL, nullptr));
}

void write_all(int descriptor, std::string_view bytes) {
  if (!win32::write_all(handle_of(descriptor), bytes)) fail();
}

void widen_pipe(int /*descriptor*/) {}

void sync(int descriptor) {
  if (FlushFileBuffers(handle_of(descriptor)) == 0) fail();
}

// A file that nobody else may open, and that goes when its process does.
std::optional<int> try_lock_beside(const std::string& target) {
  const std::wstring name = wide_path(folder_of(target) + ".tallyset-lock");
  HANDLE lock = CreateFileW(name.c_str(), GENERIC_WRITE | DELETE, 0, nullptr, OPEN_ALWAYS,
                            FILE_FLAG_DELETE_ON_CLOSE, nullptr);
  if (lock == INVALID_HANDLE_VALUE) return std::nullopt;
  return static_cast<int>(HandleToLong(lock));
}

void replace(const std::string& target, const std::string& name) {
  // Virus scanners and indexers hold a file for a moment, in which it cannot be moved or replaced.
  constexpr int kAttempts = 20;
  constexpr DWORD kPauseMilliseconds = 50;
  const std::wstring from = wide_path(name);
  const std::wstring to = wide_path(target);
  for (int attempt = 1; MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) == 0;
       ++attempt) {
    if (GetLastError() != ERROR_ACCESS_DENIED && GetLastError() != ERROR_SHARING_VIOLATION) fail();
    if (attempt == kAttempts) fail(std::errc::device_or_resource_busy);
    Sleep(kPauseMilliseconds);
  }
}

void remove(const char* name) noexcept { DeleteFileW(wide_path(name).c_str()); }

void close_written(int descriptor) {
  if (CloseHandle(handle_of(descriptor)) == 0) fail();
}

void close(int descriptor) noexcept { CloseHandle(handle_of(descriptor)); }

}  // namespace tallyset::file_calls
