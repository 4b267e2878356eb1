#include "read/byte_stream.hpp"

#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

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
        flush(room);
        ended_ = true;
        return all.size() - room.size();
      }
    }
    return std::exchange(ended_, true) ? 0 : report_damage(all);
  }

 private:
  /// Advances both spans as far as it can. Gives false, having written nothing, at damage.
  virtual bool convert(std::span<char>& input, std::span<char>& room) = 0;
  /// Whether the input may end here.
  [[nodiscard]] virtual bool complete() const = 0;
  /// Writes what is still held back once the input has ended.
  virtual void flush(std::span<char>& /*room*/) {}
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
  /// What one call of the library did. `fault` is its message, or null.
  struct Step {
    bool frame_ended;
    const char* fault;
  };

  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  virtual Step decompress(std::span<char>& input, std::span<char>& room) = 0;

  bool convert(std::span<char>& input, std::span<char>& room) final {
    // Tapes and some transfers pad a file with zeros, and no frame begins with one.
    while (complete_ && !input.empty() && input[0] == 0) input = input.subspan(1);
    const std::size_t input_before = input.size();
    const std::size_t room_before = room.size();
    const Step step = decompress(input, room);
    if (room.size() != room_before) after_frame_ = false;
    if (input.size() != input_before || room.size() != room_before) complete_ = step.frame_ended;
    after_frame_ |= complete_;
    if (step.fault != nullptr) fault_ = step.fault;
    return step.fault == nullptr;
  }

  [[nodiscard]] bool complete() const final { return complete_; }

  std::size_t report_damage(std::span<char> /*room*/) final {
    throw DataError(compose(
        after_frame_ ? "{}: cannot decompress what follows the end of its compressed data ({}); "
                       "something was appended to it, or a further part is damaged"
                     : "{}: cannot decompress it ({}); get a fresh copy",
        name_, fault_));
  }

  std::string name_;
  const char* fault_ = "it is cut short";
  bool complete_ = false;
  /// Nothing has come out since a frame ended.
  bool after_frame_ = false;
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
  Step decompress(std::span<char>& input, std::span<char>& room) override {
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
    return {status == Z_STREAM_END, failed ? zError(status) : nullptr};
  }

  z_stream stream_{};
};

class Zstd final : public Decompressor {
 public:
  Zstd(std::unique_ptr<ByteStream> source, std::string name, Context& context)
      : Decompressor(std::move(source), std::move(name), context) {
    if (!stream_) throw std::bad_alloc();
    // `zstd --long` asks for up to 2 GB. Only what the text fills of that takes memory, and the
    // checkpoints hold it to the limit.
    ZSTD_DCtx_setParameter(stream_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

 private:
  Step decompress(std::span<char>& input, std::span<char>& room) override {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{room.data(), room.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream_.get(), &to, &from);
    input = input.subspan(from.pos);
    room = room.subspan(to.pos);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) throw std::bad_alloc();
    if (ZSTD_getErrorCode(status) == ZSTD_error_dictionary_wrong) {
      throw DataError(
          name() + " was compressed with a dictionary; unpack it with zstd -D, and pipe that in");
    }
    return {status == 0, ZSTD_isError(status) != 0 ? ZSTD_getErrorName(status) : nullptr};
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> stream_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class Decoder final : public Converter {
 public:
  Decoder(std::unique_ptr<ByteStream> source, const std::string& encoding, Context& context)
      : Converter(std::move(source), context), decoder_(TextDecoder::open(encoding)) {
    if (!decoder_) {
      throw UsageError(
          "unknown encoding " + quote(encoding) +
          "; try windows-1252, latin1 or utf-16. Except on Windows, `iconv -l` lists all");
    }
  }

 private:
  bool convert(std::span<char>& input, std::span<char>& room) override {
    const std::size_t room_before = room.size();
    return decoder_->decode(input, room) || room.size() != room_before;
  }

  [[nodiscard]] bool complete() const override { return true; }
  void flush(std::span<char>& room) override { decoder_->flush(room); }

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
