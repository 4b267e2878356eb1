#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "read/byte_stream.hpp"
#include "tallyset/context.hpp"

namespace tallyset::reading {

/// Bytes that threads copy from at any offset: all of a regular file, or a window that slides over
/// a stream. Copying a block into a cache costs less than mapping it, and adds nothing to the
/// resident memory.
class Input {
 public:
  explicit Input(std::string name) : name_(std::move(name)) {}
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  virtual ~Input() = default;

  /// For messages.
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Brings the bytes from `begin` to `wanted_end` at hand, as far as there are any. Earlier ones
  /// may be gone for good.
  virtual void load(std::uint64_t /*begin*/, std::uint64_t /*wanted_end*/) {}
  [[nodiscard]] virtual std::uint64_t start() const { return 0; }
  /// Where the bytes at hand end, and whether the input ends there too.
  [[nodiscard]] virtual std::uint64_t end() const = 0;
  [[nodiscard]] virtual bool complete() const { return true; }
  [[nodiscard]] virtual bool is_regular_file() const { return false; }

  /// Fills `bytes` from those at hand. Safe from many threads.
  virtual void copy(std::uint64_t offset, std::span<char> bytes) const = 0;

  /// The first `size` bytes, or all of fewer.
  std::string head(std::size_t size);

 private:
  std::string name_;
};

/// "-" is standard input.
std::unique_ptr<Input> open_path(const std::string& path, Context& context);
/// `bytes` must outlive the result.
std::unique_ptr<Input> open_bytes(std::string_view bytes, std::string name);

/// The content of gzip or zstd, and anything else as it is.
std::unique_ptr<Input> decompressed(std::unique_ptr<Input> input, Context& context);
std::unique_ptr<Input> decoded(std::unique_ptr<Input> input, const std::string& encoding,
                               Context& context);

}  // namespace tallyset::reading
