#include "read/input.hpp"

#include <algorithm>
#include <utility>

#include "base/tuning.hpp"
#include "platform/input_file.hpp"
#include "tallyset/buffer.hpp"

namespace tallyset::reading {
namespace {

class FileInput final : public Input {
 public:
  explicit FileInput(InputFile file) : Input(file.name()), file_(std::move(file)) {}

  [[nodiscard]] std::uint64_t end() const override { return *file_.size(); }
  [[nodiscard]] bool is_regular_file() const override { return true; }

  void copy(std::uint64_t offset, std::span<char> bytes) const override {
    file_.read_at(offset, bytes);
  }

 private:
  InputFile file_;
};

class MemoryInput final : public Input {
 public:
  MemoryInput(std::string name, std::string_view bytes) : Input(std::move(name)), bytes_(bytes) {}

  [[nodiscard]] std::uint64_t end() const override { return bytes_.size(); }
  void copy(std::uint64_t offset, std::span<char> bytes) const override {
    bytes_.copy(bytes.data(), bytes.size(), offset);
  }

 private:
  std::string_view bytes_;
};

class StreamInput final : public Input {
 public:
  StreamInput(std::string name, std::unique_ptr<ByteStream> stream, Context& context)
      : Input(std::move(name)), stream_(std::move(stream)), context_(context) {}

  void load(std::uint64_t begin, std::uint64_t wanted_end) override {
    if (complete_ || wanted_end <= end()) return;
    window_.erase(window_.begin(), window_.begin() + static_cast<std::ptrdiff_t>(begin - start_));
    start_ = begin;
    while (!complete_ && end() < wanted_end) {
      const std::size_t held = window_.size();
      if (held + tuning::kReadBlockBytes > window_.capacity()) grow();
      window_.resize(held + tuning::kReadBlockBytes);
      window_.resize(held + stream_->read(std::span(window_).subspan(held)));
      complete_ = window_.size() == held;
    }
  }

  [[nodiscard]] std::uint64_t start() const override { return start_; }
  [[nodiscard]] std::uint64_t end() const override { return start_ + window_.size(); }
  [[nodiscard]] bool complete() const override { return complete_; }
  void copy(std::uint64_t offset, std::span<char> bytes) const override {
    std::copy_n(window_.data() + (offset - start_), bytes.size(), bytes.data());
  }

 private:
  void grow() {
    const std::size_t capacity = 2 * (window_.size() + tuning::kReadBlockBytes);
    context_.require_memory(window_.size(), "reading");
    window_.reserve(capacity);
  }

  std::unique_ptr<ByteStream> stream_;
  Context& context_;
  Buffer<char> window_;
  std::uint64_t start_ = 0;
  bool complete_ = false;
};

/// A pipe, terminal or device. It waits in short steps, so a silent writer does not hold off
/// cancellation.
class PipeStream final : public ByteStream {
 public:
  PipeStream(InputFile file, Context& context) : file_(std::move(file)), context_(context) {}

  std::size_t read(std::span<char> bytes) override {
    while (true) {
      context_.checkpoint();
      if (const auto got = file_.read_next(bytes)) return *got;
    }
  }

 private:
  InputFile file_;
  Context& context_;
};

/// An Input from its start, in order.
class InputStream final : public ByteStream {
 public:
  explicit InputStream(std::unique_ptr<Input> input) : input_(std::move(input)) {}

  std::size_t read(std::span<char> bytes) override {
    input_->load(offset_, offset_ + 1);
    bytes = bytes.first(std::min<std::uint64_t>(bytes.size(), input_->end() - offset_));
    input_->copy(offset_, bytes);
    offset_ += bytes.size();
    return bytes.size();
  }

 private:
  std::unique_ptr<Input> input_;
  std::uint64_t offset_ = 0;
};

bool is_zstd(std::string_view head) {
  // Parallel compressors begin with a skippable frame, whose first byte is 0x50 to 0x5F.
  return head == "\x28\xB5\x2F\xFD" || (head.size() == 4 && head.substr(1) == "\x2A\x4D\x18" &&
                                        head[0] >= 0x50 && head[0] < 0x60);
}

}  // namespace

std::string Input::head(std::size_t size) {
  load(0, size);
  std::string bytes(std::min<std::uint64_t>(size, end()), '\0');
  copy(0, bytes);
  return bytes;
}

std::unique_ptr<Input> open_path(const std::string& path, Context& context) {
  std::string name = path == "-" ? "standard input" : path;
  InputFile file(path, name);
  if (file.size()) return std::make_unique<FileInput>(std::move(file));
  auto stream = std::make_unique<PipeStream>(std::move(file), context);
  return std::make_unique<StreamInput>(std::move(name), std::move(stream), context);
}

std::unique_ptr<Input> open_bytes(std::string_view bytes, std::string name) {
  return std::make_unique<MemoryInput>(std::move(name), bytes);
}

std::unique_ptr<Input> decompressed(std::unique_ptr<Input> input, Context& context) {
  const std::string head = input->head(4);
  const bool gzip = head.starts_with("\x1F\x8B");
  if (!gzip && !is_zstd(head)) return input;
  const std::string name = input->name();
  auto stream = (gzip ? decompress_gzip : decompress_zstd)(
      std::make_unique<InputStream>(std::move(input)), name, context);
  return std::make_unique<StreamInput>(name, std::move(stream), context);
}

std::unique_ptr<Input> decoded(std::unique_ptr<Input> input, const std::string& encoding,
                               Context& context) {
  const std::string name = input->name();
  auto stream = decode_text(std::make_unique<InputStream>(std::move(input)), encoding, context);
  return std::make_unique<StreamInput>(name, std::move(stream), context);
}

}  // namespace tallyset::reading
