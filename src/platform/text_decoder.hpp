#pragma once

#include <memory>
#include <span>
#include <string>

namespace tallyset {

/// Turns text in a named encoding into UTF-8, by iconv or by the code pages of Windows.
class TextDecoder {
 public:
  /// Null when the system does not know the encoding.
  static std::unique_ptr<TextDecoder> open(const std::string& encoding);

  TextDecoder(const TextDecoder&) = delete;
  TextDecoder& operator=(const TextDecoder&) = delete;
  ~TextDecoder();

  /// Advances both spans as far as it can. A character that is cut short stays in `input`. Gives
  /// false when it stopped at bytes that are not valid in the encoding.
  bool decode(std::span<char>& input, std::span<char>& room);

  /// Writes what the decoder still holds once the input has ended. Some encodings, such as
  /// windows-1258, hold back a letter until they see whether an accent follows.
  void flush(std::span<char>& room);

 private:
  struct State;
  explicit TextDecoder(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace tallyset
