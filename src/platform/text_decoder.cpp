#include "platform/text_decoder.hpp"

#include <iconv.h>

#include <cerrno>
#include <cstdint>

namespace tallyset {

std::unique_ptr<TextDecoder> TextDecoder::open(const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return nullptr;
  return std::unique_ptr<TextDecoder>(new TextDecoder(converter));
}

TextDecoder::~TextDecoder() { iconv_close(static_cast<iconv_t>(converter_)); }

bool TextDecoder::decode(std::span<char>& input, std::span<char>& room) {
  if (input.empty()) return true;
  char* from = input.data();
  char* to = room.data();
  std::size_t from_left = input.size();
  std::size_t to_left = room.size();
  const std::size_t status =
      iconv(static_cast<iconv_t>(converter_), &from, &from_left, &to, &to_left);
  input = input.last(from_left);
  room = room.last(to_left);
  return status != static_cast<std::size_t>(-1) || errno != EILSEQ;
}

void TextDecoder::flush(std::span<char>& room) {
  char* to = room.data();
  std::size_t to_left = room.size();
  iconv(static_cast<iconv_t>(converter_), nullptr, nullptr, &to, &to_left);
  room = room.last(to_left);
}

}  // namespace tallyset
