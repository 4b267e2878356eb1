#include "terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <string>

#include "platform/output_file.hpp"

namespace tallyset::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";
constexpr double kSecondsBeforeBar = 0.2;
constexpr std::size_t kBarCells = 24;
constexpr int kSignalStatusBase = 128;

std::atomic<bool> bar_on_screen{false};

void erase_bar() noexcept {
  if (bar_on_screen.exchange(false)) print_to_stderr(kEraseLine);
}

void end_at_once(int signal_number) {
  remove_unfinished_files();
  // Standard error may be a full pipe or a paused terminal; the alarm ends a write that blocks.
  if (signal_number == SIGINT) {
    static_cast<void>(std::signal(SIGALRM, [](int) { _exit(kSignalStatusBase + SIGINT); }));
  }
  ualarm(100'000, 0);
  erase_bar();
  if (signal_number == SIGINT) print_to_stderr("tallyset: interrupted\n");
  _exit(kSignalStatusBase + signal_number);
}

winsize terminal_size(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_row == 0 || size.ws_col == 0) {
    return {.ws_row = 24, .ws_col = 80};
  }
  return size;
}

}  // namespace

void handle_signals() {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  static_cast<void>(std::signal(SIGINT, end_at_once));
  static_cast<void>(std::signal(SIGTERM, end_at_once));
  // Under nohup, a hang-up stays ignored.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) static_cast<void>(std::signal(SIGHUP, end_at_once));
}

void print_to_stderr(std::string_view text) noexcept {
  while (!text.empty()) {
    const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
    if (written <= 0) return;
    text.remove_prefix(static_cast<std::size_t>(written));
  }
}

std::size_t terminal_height() { return terminal_size(STDOUT_FILENO).ws_row; }

void ProgressBar::draw(const Progress& progress) {
  const std::lock_guard lock(mutex_);
  seconds_ += clock_.lap();
  if (stopped_ || seconds_ < kSecondsBeforeBar) return;
  std::string bar(kBarCells, ' ');
  std::string share;
  if (progress.fraction >= 0) {
    const double done = std::min(progress.fraction, 1.0);
    std::fill_n(bar.begin(), static_cast<std::size_t>(done * kBarCells), '#');
    share = " " + std::to_string(static_cast<int>(done * 100)) + "%";
  } else {
    bar[static_cast<std::size_t>(seconds_ * 10) % kBarCells] = '#';
  }
  std::string line = "[" + bar + "]" + share + " " + std::string(progress.phase) + ", " +
                     std::to_string(static_cast<int>(seconds_)) + " s";
  line.resize(std::min<std::size_t>(line.size(), terminal_size(STDERR_FILENO).ws_col - 1U));
  bar_on_screen = true;
  print_to_stderr(std::string(kEraseLine) + line);
}

void ProgressBar::resume() {
  const std::lock_guard lock(mutex_);
  stopped_ = false;
}

void ProgressBar::stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  erase_bar();
}

}  // namespace tallyset::cli
