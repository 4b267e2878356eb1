#include "terminal.hpp"

#include <algorithm>
#include <atomic>
#include <string>

#include "platform/process.hpp"

namespace tallyset::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";
constexpr double kSecondsBeforeBar = 0.2;
constexpr std::size_t kBarCells = 24;

std::atomic<bool> bar_on_screen{false};

void erase_bar() noexcept {
  if (bar_on_screen.exchange(false)) print_to_stderr(kEraseLine);
}

}  // namespace

void handle_signals() {
  end_on_signals([](bool interrupted) noexcept {
    erase_bar();
    if (interrupted) print_to_stderr("tallyset: interrupted\n");
  });
}

std::size_t terminal_height() { return terminal_size(StandardStream::kOutput).rows; }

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
  line.resize(std::min(line.size(), terminal_size(StandardStream::kError).columns - 1));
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
