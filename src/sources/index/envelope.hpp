#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "sources/index/bytes.hpp"
#include "tallyset/index.hpp"

// The first 64 bytes and the checksum, which every kind of index file has. docs/file-format.md is
// their specification.
namespace tallyset {

inline constexpr std::uint32_t kIndexVersion = 2;
inline constexpr std::size_t kFileSizeOffset = 16;
inline constexpr std::size_t kChecksumBytes = 8;

struct FileHeader {
  /// Without the facts about its sets, and without the removed items.
  IndexInfo info;
  Count basket_count = 0;
  /// The width of an item in the trie: 1, 2 or 4. A basket store has 0.
  unsigned item_bytes = 0;
};

/// The start of a file, to which the caller appends its sections.
std::string begin_file(const FileHeader& header);
/// Fills in the file's size and appends its checksum.
void seal_file(std::string& bytes);
/// The same for a file that ends with room for its checksum.
void seal_in_place(std::span<char> file);

/// Bytes that this process has just encoded need no second reading to show that they are sound.
enum class Origin { kOutside, kJustEncoded };

struct CheckedFile {
  FileHeader header;
  /// What lies between the header and the checksum.
  ByteReader sections;
  Origin origin = Origin::kOutside;
};

/// Checks the version, the size, the checksum and the header. `name` stands for the bytes in a
/// DataError. The result views both.
CheckedFile check_file(std::string_view bytes, std::string_view name,
                       Origin origin = Origin::kOutside);

/// Whether `head`, which looks_like_index accepts, starts a basket store.
bool looks_like_store(std::string_view head);

/// Whether the stored sets determine every frequent set and its count.
bool is_lossless(Kind kind, std::size_t depth, Border border);

}  // namespace tallyset
