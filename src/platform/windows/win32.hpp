#pragma once

// The Windows API, and what the files of this folder share.

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <string>
#include <string_view>

#include "platform/console.hpp"

namespace tallyset::win32 {

/// Between UTF-8 and the UTF-16 of Windows. What is not valid becomes U+FFFD.
std::wstring widen(std::string_view text);
std::string narrow(std::wstring_view text);

HANDLE handle_of(StandardStream stream);
bool is_console(HANDLE handle);

/// Writes bytes as they are, but text to a console, whatever its code page. Gives false on failure.
bool write_all(HANDLE handle, std::string_view bytes);

}  // namespace tallyset::win32
