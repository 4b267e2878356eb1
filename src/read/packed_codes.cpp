#include "read/packed_codes.hpp"

#include <algorithm>
#include <limits>

#include "base/tuning.hpp"

namespace tallyset::reading {
namespace {

constexpr std::size_t kSlabBytes = (std::size_t{2} << 20U) - kBufferSlack;

template <typename T>
void narrow(std::span<const Code> codes, void* out) {
  std::ranges::transform(codes, static_cast<T*>(out),
                         [](Code code) { return static_cast<T>(code); });
}

}  // namespace

PackedCodes CodePacker::pack(std::span<const Code> codes, Code largest) {
  PackedCodes packed;
  packed.size_ = codes.size();
  if (largest > std::numeric_limits<std::uint8_t>::max()) packed.width_ = 2;
  if (largest > std::numeric_limits<std::uint16_t>::max()) packed.width_ = 4;
  const std::size_t bytes = (codes.size() * packed.width_ + 3) / 4 * 4;
  total_ += bytes;
  if (!slab_ || used_ + bytes > slab_->size()) {
    slab_ = std::make_shared<Buffer<std::byte>>(
        std::max(bytes, total_ > tuning::kSmallPagedCodeBytes ? kSlabBytes : 0));
    used_ = 0;
  }
  packed.start_ = std::shared_ptr<void>(slab_, slab_->data() + used_);
  used_ += bytes;
  if (packed.width_ == 1) narrow<std::uint8_t>(codes, packed.start_.get());
  if (packed.width_ == 2) narrow<std::uint16_t>(codes, packed.start_.get());
  if (packed.width_ == 4) narrow<std::uint32_t>(codes, packed.start_.get());
  return packed;
}

}  // namespace tallyset::reading
