#include "sources/index/bytes.hpp"

#include <cstring>

#include "tallyset/error.hpp"

namespace tallyset {

void ByteReader::fail(std::string_view why) const {
  throw DataError(
      compose("{} is a damaged index: {}; copy it again, or rebuild it from the data", name_, why));
}

std::uint64_t ByteReader::fixed(std::size_t bytes) {
  std::uint64_t value = 0;
  std::memcpy(&value, take(bytes).data(), bytes);
  return value;
}

std::uint64_t ByteReader::long_varint(std::uint8_t first) {
  std::uint64_t value = first & 0x7FU;
  for (unsigned shift = 7; shift < 64; shift += 7) {
    const std::uint64_t next = byte();
    value |= (next & 0x7FU) << shift;
    if (next >> 7U == 0) return value;
  }
  fail("a number is too long");
}

std::uint32_t ByteReader::small_varint() {
  const std::uint64_t value = varint();
  expect(value >> 32U == 0, "a number is too large");
  return static_cast<std::uint32_t>(value);
}

std::size_t ByteReader::length() {
  const std::uint64_t value = version_ == 1 ? fixed(4) : varint();
  expect(value <= left(), "a section runs past its end");
  return value;
}

}  // namespace tallyset
