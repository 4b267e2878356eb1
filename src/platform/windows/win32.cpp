#include "platform/windows/win32.hpp"

#include <algorithm>

namespace tallyset::win32 {
namespace {

bool write_to_console(HANDLE console, std::string_view text) {
  // The progress bar erases its line with an escape sequence.
  DWORD mode = 0;
  if (text.find('\x1b') != std::string_view::npos && GetConsoleMode(console, &mode) != 0) {
    SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
  const std::wstring wide = widen(text);
  DWORD written = 0;
  for (std::wstring_view rest = wide; !rest.empty(); rest.remove_prefix(written)) {
    const auto size = static_cast<DWORD>(rest.size());
    if (WriteConsoleW(console, rest.data(), size, &written, nullptr) == 0) return false;
  }
  return true;
}

}  // namespace

std::wstring widen(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                  wide.data(), static_cast<int>(wide.size())));
  return wide;
}

std::string narrow(std::wstring_view text) {
  std::string bytes(3 * text.size(), '\0');
  bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                   bytes.data(), static_cast<int>(bytes.size()), nullptr, nullptr));
  return bytes;
}

HANDLE handle_of(StandardStream stream) {
  if (stream == StandardStream::kInput) return GetStdHandle(STD_INPUT_HANDLE);
  return GetStdHandle(stream == StandardStream::kOutput ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

bool is_console(HANDLE handle) {
  DWORD mode = 0;
  return GetFileType(handle) == FILE_TYPE_CHAR && GetConsoleMode(handle, &mode) != 0;
}

bool write_all(HANDLE handle, std::string_view bytes) {
  if (is_console(handle)) return write_to_console(handle, bytes);
  constexpr std::size_t kLargestWrite = std::size_t{1} << 24U;
  for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
    const auto size = static_cast<DWORD>(std::min(bytes.size(), kLargestWrite));
    if (WriteFile(handle, bytes.data(), size, &written, nullptr) == 0) return false;
  }
  return true;
}

}  // namespace tallyset::win32
