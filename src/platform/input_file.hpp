#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace tallyset {

/// A file, pipe, terminal or device that is open for reading. Paths are UTF-8 on Windows. Every
/// failure is a DataError that gives name().
class InputFile {
 public:
  /// The path "-" is standard input. Opening never waits, even for a named pipe with no writer.
  InputFile(const std::string& path, std::string name);
  InputFile(InputFile&& other) noexcept;
  InputFile& operator=(InputFile&&) = delete;
  ~InputFile();

  [[nodiscard]] const std::string& name() const { return name_; }

  /// The size on opening, if read_at can read the file. Anything else is read by read_next: a pipe,
  /// a device, standard input past its start, or a file that claims to be empty, as in /proc.
  [[nodiscard]] std::optional<std::uint64_t> size() const { return size_; }

  /// Fills `bytes`, and fails if the file has become too short. Safe from many threads.
  void read_at(std::uint64_t offset, std::span<char> bytes) const;

  /// Fills the start of `bytes`, and gives 0 only at the end. It gives nothing when no byte came
  /// within some 50 ms, so that a silent writer does not hold off cancellation.
  std::optional<std::size_t> read_next(std::span<char> bytes);

 private:
  std::string name_;
  int descriptor_ = -1;
  std::optional<std::uint64_t> size_;
};

/// Whether `path` names a regular file, which can be read twice. False for "-".
bool is_regular_file(const std::string& path);

}  // namespace tallyset
