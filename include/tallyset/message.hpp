#pragma once

#include <concepts>
#include <initializer_list>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tallyset {

/// An option by its id, such as "min-count", with its value as typed if that is to be shown.
struct OptionUse {
  std::string id;
  std::optional<std::string> value;

  friend bool operator==(const OptionUse&, const OptionUse&) = default;
};

/// How one front end writes options. This base class writes them as the command takes them.
class Spelling {
 public:
  virtual ~Spelling() = default;

  /// Such as `--id order --item product`.
  [[nodiscard]] virtual std::string options(std::span<const OptionUse> uses) const;
  /// The user's own call with these options added, or else the options alone.
  [[nodiscard]] virtual std::string rerun(std::span<const OptionUse> uses) const;
};

/// The text of an error, a warning or a hint. The options in it stay apart from the words until a
/// front end spells them, so that no front end has to search users' text for them.
class Message {
 public:
  Message() = default;
  /// Plain text, which is never searched for options.
  Message(std::string text);
  Message(std::string_view text);
  Message(const char* text);

  Message& operator+=(const Message& more);
  friend Message operator+(Message start, const Message& more) { return start += more; }
  friend bool operator==(const Message&, const Message&) = default;
  friend std::ostream& operator<<(std::ostream& out, const Message& message);

  [[nodiscard]] bool empty() const { return parts_.empty(); }
  [[nodiscard]] bool names(std::string_view id) const;
  [[nodiscard]] std::string text(const Spelling& spelling = {}) const;

 private:
  friend Message option_list(std::vector<OptionUse> uses);
  friend Message rerun_with(std::vector<OptionUse> uses);

  /// Either text or options.
  struct Part {
    std::string text;
    std::vector<OptionUse> uses;
    bool rerun = false;

    friend bool operator==(const Part&, const Part&) = default;
  };

  std::vector<Part> parts_;
};

/// `--layout table` in the command and `layout="table"` in Python.
Message option(std::string_view id, std::optional<std::string> value = {});
Message option_list(std::vector<OptionUse> uses);
/// The whole command that the user typed, with these options added, ready to run.
Message rerun_with(std::vector<OptionUse> uses);

/// Fills in `pattern`, which is our own text and never a user's. `{}` takes the next argument,
/// `{@top}` names an option, and `{@layout=table}` names one with its value.
Message compose_from(std::string_view pattern, std::initializer_list<Message> arguments);

/// The same with text, whole numbers or messages as arguments:
///
///     compose("{@max-negated} needs {@negative}, and {} is too many", count)
template <typename... Arguments>
Message compose(std::string_view pattern, const Arguments&... arguments) {
  [[maybe_unused]] const auto part = []<typename Value>(const Value& value) -> Message {
    if constexpr (std::integral<Value>) {
      return std::to_string(value);
    } else {
      return value;
    }
  };
  return compose_from(pattern, {part(arguments)...});
}

/// Text that a POSIX shell reads back as `value`, and that holds no control character.
std::string shell_word(std::string_view value);

}  // namespace tallyset
