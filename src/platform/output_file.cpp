#include "platform/output_file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <system_error>
#include <thread>

#include "platform/input_file.hpp"
#include "platform/process.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kDefaultPipeBytes = std::size_t{1} << 16U;

/// The names that remove_unfinished_files sees. Only the command has a signal handler, and it
/// writes one file at a time, so a name that finds no free slot loses nothing.
std::array<std::atomic<const char*>, 8>& unfinished_names() noexcept {
  static std::array<std::atomic<const char*>, 8> names{};
  return names;
}

void swap_unfinished_name(const char* from, const char* to) {
  for (std::atomic<const char*>& slot : unfinished_names()) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

const char* remedy_for(std::error_code error) {
#ifdef EDQUOT
  if (error.value() == EDQUOT) error = std::make_error_code(std::errc::no_space_on_device);
#endif
  if (error == std::errc::no_space_on_device || error == std::errc::file_too_large) {
    return "; free some space or write elsewhere";
  }
  if (error == std::errc::no_such_file_or_directory) return "; create its folder first";
  if (error == std::errc::device_or_resource_busy) {
    return "; close the program that has it open, or choose another path";
  }
  return error == std::errc::broken_pipe ? "" : "; choose another path";
}

}  // namespace

/// A fresh name beside a file. Whatever still has the name at the end is removed.
class OutputFile::Temporary {
 public:
  explicit Temporary(const std::string& target)
      : name_(file_calls::folder_of(target) + ".tallyset-" + std::to_string(process_id()) + "-" +
              std::to_string(next_serial()) + "-" +
              std::to_string(std::chrono::system_clock::now().time_since_epoch().count()) +
              ".tmp") {
    swap_unfinished_name(nullptr, name());
  }
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary() {
    file_calls::remove(name());
    swap_unfinished_name(name(), nullptr);
  }

  [[nodiscard]] const char* name() const { return name_.c_str(); }

 private:
  static std::uint64_t next_serial() {
    static std::atomic<std::uint64_t> serial{0};
    return serial++;
  }

  std::string name_;
};

template <typename Call>
void OutputFile::attempt(const Call& call) const {
  try {
    call();
  } catch (const std::system_error& failure) {
    const std::error_code error = failure.code();
    if (error == std::errc::broken_pipe && is_standard_output_) throw ReaderGone();
    throw DataError("cannot write " + name_ + ": " + error.message() + remedy_for(error));
  }
}

OutputFile::OutputFile(const std::string& path) {
  if (path.empty() || path == "-") {
    descriptor_ = file_calls::descriptor_of(StandardStream::kOutput);
    // Were it closed, the next file to be opened would take its place.
    attempt([&] { file_calls::require_open(descriptor_); });
    identity_ = file_calls::identity_of(descriptor_);
    is_standard_output_ = true;
  } else {
    name_ = path;
    identity_ = file_calls::identity_of(path);
    attempt([&] { open_path(path); });
  }
  terminal_ = file_calls::is_terminal(descriptor_);
}

void OutputFile::open_path(const std::string& path) {
  using Kind = file_calls::Destination::Kind;
  file_calls::Destination destination = file_calls::find_destination(path);
  descriptor_ = destination.descriptor;
  if (destination.kind == Kind::kReplaced) {
    target_ = std::move(destination.target);
    temporary_ = std::make_unique<Temporary>(target_);
    descriptor_ = file_calls::create_like(temporary_->name(), target_);
  }
  owns_descriptor_ = destination.kind != Kind::kStandardStream;
  is_standard_output_ =
      !owns_descriptor_ && descriptor_ == file_calls::descriptor_of(StandardStream::kOutput);
}

OutputFile::~OutputFile() {
  if (owns_descriptor_) file_calls::close(descriptor_);
}

void OutputFile::refuse_input(const std::string& input) const {
  if (!identity_) return;
  const auto read = input == "-"
                        ? file_calls::identity_of(file_calls::descriptor_of(StandardStream::kInput))
                        : file_calls::identity_of(input);
  if (read == identity_) {
    throw UsageError(name_ + " is also an input, which would be lost; write to another file");
  }
}

void OutputFile::write(std::string_view bytes) {
  if (bytes.empty()) return;
  if (before_first_write_) std::exchange(before_first_write_, nullptr)();
  if (bytes.size() >= kDefaultPipeBytes / 2 && !std::exchange(pipe_widened_, true)) {
    file_calls::widen_pipe(descriptor_);
  }
  writing_.store(true, std::memory_order_relaxed);
  attempt([&] { file_calls::write_all(descriptor_, bytes); });
  writing_.store(false, std::memory_order_relaxed);
}

void OutputFile::sync() {
  if (temporary_) attempt([&] { file_calls::sync(descriptor_); });
}

void OutputFile::commit() {
  attempt([&] {
    if (std::exchange(owns_descriptor_, false)) {
      file_calls::close_written(std::exchange(descriptor_, -1));
    }
    if (temporary_ && stamp_) {
      replace_if_unchanged();
    } else if (temporary_) {
      file_calls::replace(target_, temporary_->name());
    }
  });
  temporary_.reset();
}

void OutputFile::expect_no_change() {
  if (temporary_ && !stamp_) stamp_ = file_stamp(target_);
}

// The lock makes the check and the renaming one step. Writers hold it for an instant, so after a
// second it is someone else's, or there are no locks here, and the check has to do alone.
void OutputFile::replace_if_unchanged() {
  constexpr int kAttempts = 200;
  constexpr std::chrono::milliseconds kPause{5};
  std::optional<int> lock = file_calls::try_lock_beside(target_);
  for (int tried = 1; !lock && tried < kAttempts; ++tried) {
    std::this_thread::sleep_for(kPause);
    lock = file_calls::try_lock_beside(target_);
  }
  const auto unlock = [](const int* held) { file_calls::close(*held); };
  const std::unique_ptr<const int, decltype(unlock)> held(lock ? &*lock : nullptr, unlock);
  if (file_stamp(target_) != stamp_) {
    throw DataError(
        name_ +
        " was changed by another program meanwhile, so nothing was added to it; run this again");
  }
  file_calls::replace(target_, temporary_->name());
}

std::string file_stamp(const std::string& path) {
  constexpr std::uint64_t kLastBytes = 16;
  if (!is_regular_file(path)) return {};
  const InputFile file(path, path);
  const std::uint64_t size = file.size().value_or(0);
  std::string last(std::min(size, kLastBytes), '\0');
  if (!last.empty()) file.read_at(size - last.size(), last);
  return last + std::to_string(size);
}

void remove_unfinished_files() noexcept {
  for (const std::atomic<const char*>& slot : unfinished_names()) {
    if (const char* const name = slot.load()) file_calls::remove(name);
  }
}

}  // namespace tallyset
