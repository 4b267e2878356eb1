#include "read/byte_stream.hpp"

#include <fmt/format.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "base/text.hpp"
#include "base/tuning.hpp"
#include "platform/text_decoder.hpp"
#include "tallyset/buffer.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

/// Passes another stream through a library.
class Converter : public ByteStream {
 public:
  Converter(std::unique_ptr<ByteStream> source, Context& context)
      : source_(std::move(source)), context_(context), buffer_(tuning::kReadBlockBytes) {}
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() override = default;

  std::size_t read(std::span<char> bytes) final {
    const std::span<char> all = bytes.first(std::min(bytes.size(), tuning::kReadBlockBytes));
    for (std::span<char> room = all; !ended_;) {
      context_.checkpoint();
      const std::size_t waiting = input_.size();
      if (!convert(input_, room)) break;
      if (room.size() != all.size()) return all.size() - room.size();
      if (input_.size() == waiting && !refill()) {
        if (!input_.empty() || !complete()) break;
        ended_ = true;
      }
    }
    return std::exchange(ended_, true) ? 0 : report_damage(all);
  }

 private:
  /// Advances both spans as far as it can. Gives false, having written nothing, at damage.
  virtual bool convert(std::span<char>& input, std::span<char>& room) = 0;
  /// Whether the input may end here.
  [[nodiscard]] virtual bool complete() const = 0;
  /// Throws, or writes the stream's last bytes and gives their number.
  virtual std::size_t report_damage(std::span<char> room) = 0;

  bool refill() {
    const std::size_t kept = input_.size();
    if (kept != 0) std::memmove(buffer_.data(), input_.data(), kept);
    const std::size_t added = source_->read(std::span(buffer_).subspan(kept));
    input_ = std::span(buffer_).first(kept + added);
    return added != 0;
  }

  std::unique_ptr<ByteStream> source_;
  Context& context_;
  Buffer<char> buffer_;
  std::span<char> input_;
  bool ended_ = false;
};

class Decompressor : public Converter {
 public:
  Decompressor(std::unique_ptr<ByteStream> source, std::string name, Context& context)
      : Converter(std::move(source), context), name_(std::move(name)) {}

 protected:
  /// Records what a call of the library did. `fault` is its message, or null.
  bool record(bool progressed, bool frame_ended, const char* fault) {
    if (progressed) complete_ = frame_ended;
    if (fault != nullptr) fault_ = fault;
    return fault == nullptr;
  }

 private:
  [[nodiscard]] bool complete() const final { return complete_; }

  std::size_t report_damage(std::span<char> /*room*/) final {
    throw DataError(fmt::format("{}: cannot decompress it ({}); get a fresh copy", name_, fault_));
  }

  std::string name_;
  const char* fault_ = "it is cut short";
  bool complete_ = false;
};

class Gzip final : public Decompressor {
 public:
  Gzip(std::unique_ptr<ByteStream> source, std::string name, Context& context)
      : Decompressor(std::move(source), std::move(name), context) {
    constexpr int kGzipHeader = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipHeader) != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() override { inflateEnd(&stream_); }

 private:
  bool convert(std::span<char>& input, std::span<char>& room) override {
    stream_.next_in = reinterpret_cast<Bytef*>(input.data());
    stream_.avail_in = static_cast<uInt>(input.size());
    stream_.next_out = reinterpret_cast<Bytef*>(room.data());
    stream_.avail_out = static_cast<uInt>(room.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    input = input.last(stream_.avail_in);
    room = room.last(stream_.avail_out);
    // Several members in a row make one file.
    if (status == Z_STREAM_END) inflateReset(&stream_);
    const bool failed = status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR;
    return record(status != Z_BUF_ERROR, status == Z_STREAM_END, failed ? zError(status) : nullptr);
  }

  z_stream stream_{};
};

class Zstd final : public Decompressor {
 public:
  using Decompressor::Decompressor;

 private:
  bool convert(std::span<char>& input, std::span<char>& room) override {
    if (!stream_) throw std::bad_alloc();
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{room.data(), room.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream_.get(), &to, &from);
    input = input.subspan(from.pos);
    room = room.subspan(to.pos);
    return record(from.pos + to.pos != 0, status == 0,
                  ZSTD_isError(status) != 0 ? ZSTD_getErrorName(status) : nullptr);
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> stream_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class Decoder final : public Converter {
 public:
  Decoder(std::unique_ptr<ByteStream> source, const std::string& encoding, Context& context)
      : Converter(std::move(source), context), decoder_(TextDecoder::open(encoding)) {
    if (!decoder_) {
      throw UsageError("unknown encoding " + quote(encoding) +
                       "; try windows-1252, latin1 or utf-16, or see the list of `iconv -l`");
    }
  }

 private:
  bool convert(std::span<char>& input, std::span<char>& room) override {
    const std::size_t room_before = room.size();
    return decoder_->decode(input, room) || room.size() != room_before;
  }

  [[nodiscard]] bool complete() const override { return true; }

  std::size_t report_damage(std::span<char> room) override {
    room[0] = '\xFF';
    return 1;
  }

  std::unique_ptr<TextDecoder> decoder_;
};

}  // namespace

std::unique_ptr<ByteStream> decompress_gzip(std::unique_ptr<ByteStream> source, std::string name,
                                            Context& context) {
  return std::make_unique<Gzip>(std::move(source), std::move(name), context);
}

std::unique_ptr<ByteStream> decompress_zstd(std::unique_ptr<ByteStream> source, std::string name,
                                            Context& context) {
  return std::make_unique<Zstd>(std::move(source), std::move(name), context);
}

std::unique_ptr<ByteStream> decode_text(std::unique_ptr<ByteStream> source,
                                        const std::string& encoding, Context& context) {
  return std::make_unique<Decoder>(std::move(source), encoding, context);
}

}  // namespace tallyset::reading
