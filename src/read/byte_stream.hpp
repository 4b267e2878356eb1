#pragma once

#include <memory>
#include <span>
#include <string>

#include "tallyset/context.hpp"

namespace tallyset::reading {

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  /// Fills the start of `bytes`, which has room for 64 or more, and gives 0 only at the end.
  virtual std::size_t read(std::span<char> bytes) = 0;
};

/// `name` stands for the stream in messages. A stream that is cut short is a DataError.
std::unique_ptr<ByteStream> decompress_gzip(std::unique_ptr<ByteStream> source, std::string name,
                                            Context& context);
std::unique_ptr<ByteStream> decompress_zstd(std::unique_ptr<ByteStream> source, std::string name,
                                            Context& context);

/// Gives UTF-8. Where the source is not valid in `encoding`, it ends with a byte that is not valid
/// UTF-8 either, so that the check which counts lines reports it.
std::unique_ptr<ByteStream> decode_text(std::unique_ptr<ByteStream> source,
                                        const std::string& encoding, Context& context);

}  // namespace tallyset::reading
