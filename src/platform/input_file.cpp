#include "platform/input_file.hpp"

#include <system_error>
#include <utility>

#include "platform/file_calls.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

/// Gives what `call` gives, and words its failure for the user.
template <typename Call>
auto reading(const std::string& name, const Call& call) {
  try {
    return call();
  } catch (const std::system_error& failure) {
    const std::error_code error = failure.code();
    const char* remedy = "";
    if (error == std::errc::no_such_file_or_directory) remedy = "; check the path";
    if (error == std::errc::is_a_directory) remedy = "; name the files in it";
    if (error == std::errc::device_or_resource_busy)
      remedy = "; close the program that has it open";
    throw DataError("cannot read " + name + ": " + error.message() + remedy);
  }
}

}  // namespace

InputFile::InputFile(const std::string& path, std::string name)
    : name_(std::move(name)),
      descriptor_(reading(name_, [&] { return file_calls::open_to_read(path); })) {
  if (const std::uint64_t size = file_calls::size_from_start(descriptor_); size > 0) size_ = size;
}

InputFile::InputFile(InputFile&& other) noexcept
    : name_(std::move(other.name_)),
      descriptor_(std::exchange(other.descriptor_, -1)),
      size_(other.size_) {}

InputFile::~InputFile() {
  if (descriptor_ != -1) file_calls::close(descriptor_);
}

void InputFile::read_at(std::uint64_t offset, std::span<char> bytes) const {
  while (!bytes.empty()) {
    const std::size_t got =
        reading(name_, [&] { return file_calls::read_at(descriptor_, offset, bytes); });
    if (got == 0) throw DataError(name_ + " got shorter while it was read; try again");
    offset += got;
    bytes = bytes.subspan(got);
  }
}

std::optional<std::size_t> InputFile::read_next(std::span<char> bytes) {
  return reading(name_, [&] { return file_calls::read_next(descriptor_, bytes); });
}

bool is_regular_file(const std::string& path) {
  return path != "-" && file_calls::identity_of(path).has_value();
}

}  // namespace tallyset
