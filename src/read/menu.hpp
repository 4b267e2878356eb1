#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tallyset/error.hpp"
#include "tallyset/read.hpp"

/// Data that can be read in several ways is refused with a menu of the ways that work.
namespace tallyset::reading {

struct Reading {
  std::string meaning;
  /// To be added to the user's.
  std::vector<OptionUse> options;
};

/// Thrown where the doubt arises, with the likeliest reading first. Whoever can read the data again
/// catches it and calls ask_which.
class Doubt : public UsageError {
 public:
  Doubt(const Message& problem, std::vector<Reading> readings)
      : UsageError(problem),
        readings_(std::make_shared<const std::vector<Reading>>(std::move(readings))) {}

  [[nodiscard]] std::span<const Reading> readings() const { return *readings_; }

 private:
  std::shared_ptr<const std::vector<Reading>> readings_;
};

/// A row with more or fewer fields than the header, which skip_bad_rows would leave out.
class BadRow : public DataError {
 public:
  using DataError::DataError;
};

/// Reads the doubtful data with other options. It may throw a Doubt of its own.
using Trial = std::function<ReadResult(const ReadOptions&)>;

/// Throws the UsageError that shows, for each reading that runs, the command and what it gives. A
/// reading that raises a new doubt is completed by the first answer to that which runs. `extent`
/// says how much the trial reads, if not all. Without a trial, every reading is shown.
[[noreturn]] void ask_which(const Doubt& doubt, const ReadOptions& options, const Trial& trial,
                            std::string_view extent = "");

/// The names in quotes, as a list.
std::string list_names(std::span<const std::string> names);

}  // namespace tallyset::reading
