#pragma once

#include <cstddef>
#include <mutex>
#include <string_view>

#include "base/stopwatch.hpp"
#include "tallyset/context.hpp"

namespace tallyset::cli {

/// Makes Ctrl-C, SIGTERM and SIGHUP remove unfinished files and end the process on the spot, so
/// that no loop, read or write can delay them. A closed pipe and a file size limit become errors
/// of the write.
void handle_signals();

/// Failure is ignored: there is nowhere left to report it.
void print_to_stderr(std::string_view text) noexcept;

/// The lines of the terminal that standard output goes to.
std::size_t terminal_height();

/// One line on standard error, redrawn in place. A short job never shows it.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { stop(); }

  void draw(const Progress& progress);
  /// Erases the line and keeps it away until resume. Any thread may call these.
  void stop();
  void resume();

 private:
  std::mutex mutex_;
  Stopwatch clock_;
  double seconds_ = 0;
  bool stopped_ = false;
};

}  // namespace tallyset::cli
