#pragma once

#include <memory>
#include <stdexcept>

#include "tallyset/message.hpp"

namespace tallyset {

/// The base of every failure the library reports. The message names the cause and the remedy.
class Error : public std::runtime_error {
 public:
  explicit Error(const Message& message)
      : std::runtime_error(message.text()), message_(std::make_shared<const Message>(message)) {}

  /// For a front end to spell. `what()` spells options as the command does.
  [[nodiscard]] const Message& message() const { return *message_; }

 private:
  std::shared_ptr<const Message> message_;
};

/// Input that cannot be read as asked, or a failed read or write. The command exits with 1.
class DataError : public Error {
 public:
  using Error::Error;
};

/// Options that are missing, out of range or at odds with each other. The command exits with 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A job past the memory limit or another stated limit. The command exits with 3.
class LimitError : public Error {
 public:
  using Error::Error;
};

/// The job was cancelled. The command exits with 130.
class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

}  // namespace tallyset
