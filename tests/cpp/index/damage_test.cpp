// A damaged index file is refused, or at least does no harm.

#include <gtest/gtest.h>

#include <random>
#include <string>

#include "index/indexes.hpp"
#include "sources/index/file_format.hpp"
#include "support/oracle.hpp"
#include "tallyset/error.hpp"

namespace tallyset::test {
namespace {

std::string refusal(std::string bytes) {
  Context context({.threads = 1});
  try {
    index_from_bytes(std::move(bytes), context, "x.tally");
  } catch (const DataError& error) {
    return error.what();
  }
  return "accepted";
}

std::string small_index() {
  Context context({.threads = 1});
  return std::string(index_of(oracle::from_words("abc ab ab ac d"), {}, 1, context)->bytes());
}

TEST(IndexFile, RefusesEveryTruncation) {
  const std::string bytes = small_index();
  EXPECT_EQ(refusal(bytes), "accepted");
  EXPECT_TRUE(refusal("").starts_with("x.tally is empty"));
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    EXPECT_NE(refusal(bytes.substr(0, size)).find("cut short"), std::string::npos) << size;
  }
  EXPECT_TRUE(refusal(bytes + "\n").starts_with("x.tally is a damaged index"));
}

TEST(IndexFile, RefusesEveryChangeOfOneByte) {
  const std::string bytes = small_index();
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    for (int flip = 1; flip < 256; ++flip) {
      std::string changed = bytes;
      changed[at] = static_cast<char>(changed[at] ^ flip);
      ASSERT_TRUE(looks_like_index(changed)) << at;
      const bool newer =
          at >= 8 && at < 12 && (at > 8 || static_cast<unsigned char>(changed[8]) > kIndexVersion);
      ASSERT_TRUE(refusal(changed).starts_with(newer ? "x.tally has format version"
                                                     : "x.tally is a damaged index"))
          << at << ": " << refusal(changed);
    }
  }
}

// A matching checksum must not be taken as proof that the content is sound.
TEST(IndexFile, SurvivesChangesUnderAMatchingChecksum) {
  Context context({.threads = 1});
  const Dataset data = oracle::from_words("abcd abc abde ce bde abe ace ade bce bde");
  std::mt19937 random(1);
  std::size_t accepted = 0;
  for (const MineOptions& options : representations()) {
    const std::string bytes(index_of(data, options, 2, context)->bytes());
    const std::size_t body = bytes.size() - sizeof(std::uint64_t);
    for (int round = 0; round < 400; ++round) {
      std::string changed = bytes;
      char& byte = changed[random() % body];
      byte = static_cast<char>(byte ^ 1 << random() % 8);
      changed.resize(body);
      seal_file(changed);
      try {
        const auto index = index_from_bytes(changed, context);
        const std::vector<Item> all{0, 1, 2, 3, 4};
        for (const Interval& cell : index->open_reader(context)->table(all)) {
          EXPECT_LE(cell.lower, cell.upper);
        }
        list(*index, {.kind = Kind::kClosed, .min_count = index->stored_min_count()}, context);
        ++accepted;
      } catch (const Error&) {
        // Refusing is as good.
      }
    }
  }
  EXPECT_GT(accepted, 0U);
}

}  // namespace
}  // namespace tallyset::test
