#include "platform/process.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>

#include "platform/output_file.hpp"

namespace tallyset {
namespace {

constexpr int kSignalStatusBase = 128;

std::atomic<LastWords> chosen_last_words{nullptr};

void set_handler(int signal_number, void (*handler)(int)) {
  static_cast<void>(std::signal(signal_number, handler));
}

void end_at_once(int signal_number) {
  remove_unfinished_files();
  // Standard error may be a full pipe or a paused terminal; the alarm ends a write that blocks.
  if (signal_number == SIGINT) set_handler(SIGALRM, [](int) { _exit(kSignalStatusBase + SIGINT); });
  ualarm(100'000, 0);
  chosen_last_words.load()(signal_number == SIGINT);
  _exit(kSignalStatusBase + signal_number);
}

}  // namespace

std::int64_t process_id() { return getpid(); }

std::vector<std::string> program_arguments(int argc, char** argv) {
  return {argv + (argc > 0 ? 1 : 0), argv + argc};
}

void end_on_signals(LastWords last_words) {
  chosen_last_words = last_words;
  set_handler(SIGPIPE, SIG_IGN);
  set_handler(SIGXFSZ, SIG_IGN);
  set_handler(SIGINT, end_at_once);
  set_handler(SIGTERM, end_at_once);
  // Under nohup, a hang-up stays ignored.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) set_handler(SIGHUP, end_at_once);
}

}  // namespace tallyset
