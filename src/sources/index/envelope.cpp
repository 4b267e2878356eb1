#include "sources/index/envelope.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "sources/index/trie.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

constexpr std::string_view kMagic{"\x89TALLY\r\n", 8};
constexpr std::size_t kKindOffset = 12;

/// The position of each is its code in a file. The next kind code is that of a basket store.
constexpr std::array kKindCodes{Kind::kNdi, Kind::kFree, Kind::kClosed, Kind::kFrequent};
constexpr std::array kBorderCodes{Border::kNone, Border::kFrequent, Border::kInfrequent,
                                  Border::kGenerators, Border::kAll};
constexpr std::size_t kStoreCode = kKindCodes.size();

template <typename Codes>
std::size_t code_of(const Codes& codes, typename Codes::value_type value) {
  return static_cast<std::size_t>(std::ranges::find(codes, value) - codes.begin());
}

std::uint64_t checksum_of(std::string_view bytes) { return XXH64(bytes.data(), bytes.size(), 0); }

/// The version comes before the size and the checksum, which a later one may move.
std::uint32_t check_envelope(std::string_view bytes, std::string_view name) {
  if (bytes.empty()) throw DataError(compose("{} is empty, so it is not a tallyset index", name));
  if (!looks_like_index(bytes)) {
    throw DataError(compose("{} is not a tallyset index; make one with `tallyset index`", name));
  }
  const ByteReader file(bytes, name, kIndexVersion);
  file.expect(kMagic.starts_with(bytes.substr(0, kMagic.size())),
              "its first bytes are changed, as by a transfer in text mode");
  file.expect(bytes.size() >= kFileSizeOffset, "it is cut short in its header");
  const auto version = static_cast<std::uint32_t>(load_word(&bytes[kMagic.size()]));
  file.expect(version != 0, "its format version is 0");
  if (version > kIndexVersion) {
    throw DataError(
        compose("{} has format version {}, which is newer than version {} that this release "
                "reads; upgrade tallyset, or rebuild the index if it is damaged",
                name, version, kIndexVersion));
  }
  file.expect(bytes.size() >= kFileSizeOffset + 8 + kChecksumBytes,
              "it is cut short in its header");
  if (const std::uint64_t size = load_word(&bytes[kFileSizeOffset]); size != bytes.size()) {
    file.fail(compose("it {} {} bytes, and its header says {}",
                      size > bytes.size() ? "is cut short at" : "has", bytes.size(), size)
                  .text());
  }
  const std::string_view body = bytes.substr(0, bytes.size() - kChecksumBytes);
  file.expect(checksum_of(body) == load_word(&bytes[body.size()]), "its checksum does not match");
  return version;
}

}  // namespace

std::string begin_file(const FileHeader& header) {
  const IndexInfo& info = header.info;
  std::string out(kMagic);
  put_fixed(out, kIndexVersion, 4);
  put_fixed(out, info.holds_baskets ? kStoreCode : code_of(kKindCodes, info.kind), 1);
  put_fixed(out, code_of(kBorderCodes, info.border), 1);
  put_fixed(out, header.item_bytes, 2);
  put_fixed(out, 0, 8);  // the file's size, once it is known
  for (const std::uint64_t value : {header.basket_count, info.min_count, std::uint64_t{info.depth},
                                    std::uint64_t{info.max_size}, info.fingerprint}) {
    put_fixed(out, value, 8);
  }
  return out;
}

void seal_file(std::string& bytes) {
  bytes.resize(bytes.size() + kChecksumBytes);
  seal_in_place(bytes);
}

void seal_in_place(std::span<char> file) {
  const std::uint64_t size = file.size();
  std::memcpy(&file[kFileSizeOffset], &size, sizeof size);
  const std::uint64_t checksum = checksum_of({file.data(), size - kChecksumBytes});
  std::memcpy(&file[size - kChecksumBytes], &checksum, sizeof checksum);
}

CheckedFile check_file(std::string_view bytes, std::string_view name, Origin origin) {
  FileHeader header;
  IndexInfo& info = header.info;
  info.format_version = origin == Origin::kOutside ? check_envelope(bytes, name) : kIndexVersion;
  info.bytes = bytes;
  ByteReader in(bytes.substr(0, bytes.size() - kChecksumBytes), name, info.format_version);
  in.take(kKindOffset);
  const std::size_t kind = in.byte();
  const std::size_t border = in.byte();
  header.item_bytes = static_cast<unsigned>(in.fixed(2));
  info.file_size = in.fixed(8);
  header.basket_count = in.fixed(8);
  info.min_count = in.fixed(8);
  info.depth = in.fixed(8);
  info.max_size = in.fixed(8);
  info.fingerprint = in.fixed(8);
  info.holds_baskets = kind == kStoreCode && info.format_version > 1;
  if (info.holds_baskets) {
    in.expect(border == 0 && header.item_bytes == 0 && info.min_count == 0 &&
                  info.depth == kUnlimited && info.max_size == kUnlimited,
              "its options are not those of a basket store");
    return {header, in, origin};
  }
  in.expect(kind < kKindCodes.size() && border < kBorderCodes.size(), "its kind is unknown");
  info.kind = kKindCodes[kind];
  info.border = kBorderCodes[border];
  in.expect(info.min_count > 0 && info.depth > 0 && info.max_size > 0 &&
                is_lossless(info.kind, info.depth, info.border),
            "its options are not those of a lossless representation");
  in.expect(header.item_bytes == 1 || header.item_bytes == 2 || header.item_bytes == 4,
            "its item width is unknown");
  return {header, in, origin};
}

bool is_lossless(Kind kind, std::size_t depth, Border border) {
  if (kind != Kind::kFree) return kind != Kind::kMaximal && border == Border::kNone;
  return border != Border::kNone && (border != Border::kInfrequent || depth == 1);
}

// Text in UTF-8 never starts with the first byte, and holds no zero byte as the version does.
bool looks_like_index(std::string_view head) {
  if (head.size() < kMagic.size()) return !head.empty() && kMagic.starts_with(head);
  if (head.starts_with(kMagic.substr(0, 6))) return true;
  std::size_t changed = 0;
  for (std::size_t at = 0; at < kMagic.size(); ++at) changed += head[at] == kMagic[at] ? 0 : 1;
  return changed == 1 && head.substr(kMagic.size(), 4).find('\0') != std::string_view::npos;
}

bool looks_like_store(std::string_view head) {
  return head.size() > kKindOffset && static_cast<std::uint8_t>(head[kKindOffset]) == kStoreCode;
}

}  // namespace tallyset
