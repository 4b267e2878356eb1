#pragma once

#include <cstddef>
#include <mutex>

#include "base/stopwatch.hpp"
#include "platform/console.hpp"
#include "tallyset/context.hpp"

namespace tallyset::cli {

/// Makes Ctrl-C and other requests to end erase the progress bar and end the process on the spot.
void handle_signals();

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
