#include "platform/process.hpp"

#include <atomic>

#include "platform/output_file.hpp"
#include "platform/windows/win32.hpp"

// It needs <windows.h> first.
#include <shellapi.h>

namespace tallyset {
namespace {

// As a shell reports SIGINT and SIGTERM, so that scripts see the same on every system.
constexpr UINT kInterruptedStatus = 130;
constexpr UINT kTerminatedStatus = 143;

std::atomic<LastWords> chosen_last_words{nullptr};
std::atomic<UINT> exit_status{0};

void end_now() { TerminateProcess(GetCurrentProcess(), exit_status); }

/// Windows runs it on a new thread, beside those that do the work.
BOOL WINAPI end_at_once(DWORD event) {
  const bool interrupted = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
  exit_status = interrupted ? kInterruptedStatus : kTerminatedStatus;
  remove_unfinished_files();
  // Standard error may be a full pipe or a paused console; the timer ends a write that blocks.
  constexpr DWORD kPatienceMilliseconds = 100;
  HANDLE timer = nullptr;
  CreateTimerQueueTimer(
      &timer, nullptr, [](void*, BOOLEAN) { end_now(); }, nullptr, kPatienceMilliseconds, 0, 0);
  chosen_last_words.load()(interrupted);
  end_now();
  return TRUE;
}

}  // namespace

std::int64_t process_id() { return GetCurrentProcessId(); }

std::vector<std::string> program_arguments(int /*argc*/, char** /*argv*/) {
  int count = 0;
  wchar_t** const words = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int word = 1; word < count; ++word) arguments.push_back(win32::narrow(words[word]));
  LocalFree(static_cast<void*>(words));
  return arguments;
}

void end_on_signals(LastWords last_words) {
  chosen_last_words = last_words;
  SetConsoleCtrlHandler(end_at_once, TRUE);
}

}  // namespace tallyset
