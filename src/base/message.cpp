#include "tallyset/message.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <stdexcept>
#include <utility>

namespace tallyset {

std::string shell_word(std::string_view value) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
  if (!value.empty() && value.find_first_not_of(kPlain) == std::string::npos) {
    return std::string(value);
  }
  std::string word = "'";
  for (const char byte : value) {
    if (static_cast<unsigned char>(byte) < ' ' || byte == '\x7F') {
      word += fmt::format("'$'\\x{:02x}''", static_cast<int>(byte));
    } else {
      word += byte == '\'' ? std::string("'\\''") : std::string(1, byte);
    }
  }
  return word + "'";
}

std::string Spelling::options(std::span<const OptionUse> uses) const {
  std::string text;
  for (const OptionUse& use : uses) {
    text.append(text.empty() ? "--" : " --").append(use.id);
    if (use.value) text.append(" ").append(shell_word(*use.value));
  }
  return text;
}

std::string Spelling::rerun(std::span<const OptionUse> uses) const { return options(uses); }

Message::Message(std::string text) {
  if (!text.empty()) parts_.push_back({.text = std::move(text)});
}
Message::Message(std::string_view text) : Message(std::string(text)) {}
Message::Message(const char* text) : Message(std::string(text)) {}

Message& Message::operator+=(const Message& more) {
  for (Part& part : std::vector(more.parts_)) {
    if (!part.text.empty() && !parts_.empty() && !parts_.back().text.empty()) {
      parts_.back().text += part.text;
    } else {
      parts_.push_back(std::move(part));
    }
  }
  return *this;
}

std::ostream& operator<<(std::ostream& out, const Message& message) {
  return out << message.text();
}

bool Message::names(std::string_view id) const {
  return std::ranges::any_of(
      parts_, [&](const Part& part) { return std::ranges::count(part.uses, id, &OptionUse::id); });
}

std::string Message::text(const Spelling& spelling) const {
  std::string text;
  for (const Part& part : parts_) {
    text += !part.text.empty() ? part.text
            : part.rerun       ? spelling.rerun(part.uses)
                               : spelling.options(part.uses);
  }
  return text;
}

Message option(std::string_view id, std::optional<std::string> value) {
  return option_list({{std::string(id), std::move(value)}});
}

Message option_list(std::vector<OptionUse> uses) {
  Message message;
  message.parts_.push_back({.uses = std::move(uses)});
  return message;
}

Message rerun_with(std::vector<OptionUse> uses) {
  Message message = option_list(std::move(uses));
  message.parts_[0].rerun = true;
  return message;
}

Message compose_from(std::string_view pattern, std::initializer_list<Message> arguments) {
  Message message;
  const auto* next = arguments.begin();
  for (std::size_t open = 0; (open = pattern.find('{')) != std::string_view::npos;) {
    const std::size_t close = pattern.find('}', open);
    const std::string_view field = pattern.substr(open + 1, close - open - 1);
    if (close == std::string_view::npos ||
        (field.empty() ? next == arguments.end() : field[0] != '@')) {
      throw std::logic_error("a message has a malformed field: " + std::string(pattern));
    }
    message += pattern.substr(0, open);
    if (field.empty()) {
      message += *next++;
    } else if (const std::size_t equals = field.find('='); equals == std::string_view::npos) {
      message += option(field.substr(1));
    } else {
      message += option(field.substr(1, equals - 1), std::string(field.substr(equals + 1)));
    }
    pattern.remove_prefix(close + 1);
  }
  return message += pattern;
}

}  // namespace tallyset
