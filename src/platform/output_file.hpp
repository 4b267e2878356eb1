#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "platform/file_calls.hpp"
#include "tallyset/error.hpp"

namespace tallyset {

/// The program that read standard output has closed it, as `head` does once it has enough.
class ReaderGone : public DataError {
 public:
  ReaderGone() : DataError("standard output was closed") {}
};

/// Where a result goes. A regular file is written under a temporary name beside it and takes its
/// place at commit, so it is whole or untouched; a symbolic link stays and its target is replaced.
/// A pipe or a device is written directly. Every failure is a DataError that names the path.
class OutputFile {
 public:
  /// An empty path or "-" is standard output.
  explicit OutputFile(const std::string& path = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Discards a file that was not committed.
  ~OutputFile();

  /// Throws UsageError if committing would overwrite `input`, a path or "-" for standard input.
  void refuse_input(const std::string& input) const;

  /// For a result that adds to the file it replaces. `commit` then fails unless the file still has
  /// `stamp`, so that of two writers at once the later one cannot undo the other's work.
  void expect_stamp(std::string stamp) { stamp_ = std::move(stamp); }
  /// The same with the stamp that the file has now.
  void expect_no_change();

  /// Unbuffered: pass large pieces. Calls come one at a time.
  void write(std::string_view bytes);
  /// Waits until what was written is on the disk, for a file that must survive a power cut.
  void sync();
  void commit();

  [[nodiscard]] bool is_terminal() const { return terminal_; }
  /// Whether a write is under way, perhaps waiting for a slow reader. Any thread may ask.
  [[nodiscard]] bool is_writing() const { return writing_.load(std::memory_order_relaxed); }
  void before_first_write(std::function<void()> action) { before_first_write_ = std::move(action); }

 private:
  class Temporary;

  void open_path(const std::string& path);
  void replace_if_unchanged();
  /// Runs a system call, and words its failure for the user.
  template <typename Call>
  void attempt(const Call& call) const;

  std::string name_ = "standard output";
  int descriptor_ = -1;
  bool owns_descriptor_ = false;
  bool is_standard_output_ = false;
  bool terminal_ = false;
  bool pipe_widened_ = false;
  /// The regular file that is written or replaced, if there is one yet.
  std::optional<file_calls::Identity> identity_;
  std::string target_;
  std::optional<std::string> stamp_;
  std::unique_ptr<Temporary> temporary_;
  std::atomic<bool> writing_{false};
  std::function<void()> before_first_write_;
};

/// The size and the last bytes of a regular file, which tell apart files that end with a checksum.
/// Empty for any other path.
std::string file_stamp(const std::string& path);

/// Removes the temporary files of all uncommitted OutputFiles, for a signal handler that then ends
/// the process.
void remove_unfinished_files() noexcept;

}  // namespace tallyset
