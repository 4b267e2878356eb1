#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// The numbers and texts that index files are made of.
namespace tallyset {

/// The lowest `bytes` bytes of `value`, lowest first.
inline void put_fixed(std::string& out, std::uint64_t value, std::size_t bytes) {
  out.append(reinterpret_cast<const char*>(&value), bytes);
}

/// Seven bits a byte, lowest first. The top bit of a byte says that another follows.
inline void put_varint(std::string& out, std::uint64_t value) {
  while (value >> 7U != 0) {
    out += static_cast<char>(value | 0x80U);
    value >>= 7U;
  }
  out += static_cast<char>(value);
}

inline void put_text(std::string& out, std::string_view text) {
  put_varint(out, text.size());
  out += text;
}

/// Reads a part of a file from its start. Whatever is wrong is a DataError that names the file.
class ByteReader {
 public:
  /// `name` stands for the file in messages.
  ByteReader(std::string_view bytes, std::string_view name, std::uint32_t version)
      : rest_(bytes), name_(name), version_(version) {}

  /// A reader of other bytes of the same file.
  [[nodiscard]] ByteReader over(std::string_view bytes) const { return {bytes, name_, version_}; }

  [[nodiscard]] std::uint32_t version() const { return version_; }
  [[nodiscard]] std::size_t left() const { return rest_.size(); }

  [[noreturn]] void fail(std::string_view why) const;
  void expect(bool holds, const char* otherwise) const {
    if (!holds) fail(otherwise);
  }

  std::string_view take(std::size_t bytes) {
    expect(bytes <= rest_.size(), "a section runs past its end");
    rest_.remove_prefix(bytes);
    return {rest_.data() - bytes, bytes};
  }
  std::uint8_t byte() { return static_cast<std::uint8_t>(take(1)[0]); }
  std::uint64_t fixed(std::size_t bytes);
  std::uint64_t varint() {
    const std::uint8_t first = byte();
    return first >> 7U == 0 ? first : long_varint(first);
  }
  /// A varint that must fit in 32 bits.
  std::uint32_t small_varint();

  /// The length of a text or of a list, whose members take a byte or more each.
  std::size_t length();
  std::string_view text() { return take(length()); }

 private:
  std::uint64_t long_varint(std::uint8_t first);

  std::string_view rest_;
  std::string_view name_;
  std::uint32_t version_;
};

}  // namespace tallyset
