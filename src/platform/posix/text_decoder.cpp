#include "platform/text_decoder.hpp"

#include <iconv.h>

#include <cerrno>
#include <cstdint>
#include <utility>

namespace tallyset {

struct TextDecoder::State {
  iconv_t converter;
};

std::unique_ptr<TextDecoder> TextDecoder::open(const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return nullptr;
  return std::unique_ptr<TextDecoder>(new TextDecoder(std::make_unique<State>(State{converter})));
}

TextDecoder::TextDecoder(std::unique_ptr<State> state) : state_(std::move(state)) {}

TextDecoder::~TextDecoder() { iconv_close(state_->converter); }

bool TextDecoder::decode(std::span<char>& input, std::span<char>& room) {
  if (input.empty()) return true;
  char* from = input.data();
  char* to = room.data();
  std::size_t from_left = input.size();
  std::size_t to_left = room.size();
  const std::size_t status = iconv(state_->converter, &from, &from_left, &to, &to_left);
  input = input.last(from_left);
  room = room.last(to_left);
  return status != static_cast<std::size_t>(-1) || errno != EILSEQ;
}

void TextDecoder::flush(std::span<char>& room) {
  char* to = room.data();
  std::size_t to_left = room.size();
  iconv(state_->converter, nullptr, nullptr, &to, &to_left);
  room = room.last(to_left);
}

}  // namespace tallyset
