#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <filesystem>
#include <iterator>
#include <string>

#include "base/whole_file.hpp"
#include "platform/input_file.hpp"
#include "platform/output_file.hpp"
#include "platform/pages.hpp"
#include "platform/process.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

std::filesystem::path native(const std::string& path) {
  return std::u8string(path.begin(), path.end());
}

/// Works in a folder whose name no Windows code page can spell.
class Files : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(native(folder_)); }
  void TearDown() override { std::filesystem::remove_all(native(folder_)); }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ + "/" + name; }
  [[nodiscard]] std::ptrdiff_t file_count() const {
    return std::distance(std::filesystem::directory_iterator(native(folder_)), {});
  }
  void write(const std::string& name, const std::string& bytes) const {
    OutputFile file(path(name));
    file.write(bytes);
    file.sync();
    file.commit();
  }
  [[nodiscard]] std::string read(const std::string& name) const {
    Context context({.threads = 2});
    const Buffer<char> bytes = read_whole_file(path(name), name, context);
    return {bytes.begin(), bytes.end()};
  }

 private:
  std::string folder_ = testing::TempDir() + "tallyset-é茶🍵-" + std::to_string(process_id());
};

TEST_F(Files, EveryByteComesBack) {
  for (const std::size_t size : {std::size_t{0}, std::size_t{300}, 2 * kHugePage + 1}) {
    std::string bytes(size, '\0');
    for (std::size_t at = 0; at < size; ++at) bytes[at] = static_cast<char>(at % 257);
    write("ж.bin", bytes);
    EXPECT_TRUE(read("ж.bin") == bytes) << size;
  }
  EXPECT_TRUE(std::filesystem::exists(native(path("ж.bin"))));
  EXPECT_EQ(file_count(), 1);
}

TEST_F(Files, TheOldFileStaysUntilTheNewIsCommitted) {
  write("result", "old");
  {
    OutputFile file(path("result"));
    file.write("new");
    EXPECT_EQ(file_count(), 2);
    EXPECT_EQ(read("result"), "old");
    EXPECT_THROW(file.refuse_input(path("./result")), UsageError);
    EXPECT_NO_THROW(file.refuse_input(path("absent")));
  }
  EXPECT_EQ(read("result"), "old");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(Files, AnUnfinishedFileCanBeRemovedWhileItIsOpen) {
  {
    OutputFile file(path("result"));
    file.write("new");
    remove_unfinished_files();
    EXPECT_THROW(file.commit(), DataError);
  }
  EXPECT_EQ(file_count(), 0);
}

TEST_F(Files, AFileThatShrinksIsAnError) {
  write("data", "0123456789");
  const InputFile file(path("data"), "data");
  std::array<char, 4> bytes{};
  file.read_at(6, bytes);
  EXPECT_EQ(std::string(bytes.data(), bytes.size()), "6789");
  std::filesystem::resize_file(native(path("data")), 8);
  EXPECT_THROW(file.read_at(6, bytes), DataError);
}

TEST_F(Files, AFailureNamesItsRemedy) {
  const auto advises = [](const auto& action, const std::string& remedy) {
    try {
      action();
    } catch (const DataError& error) {
      return std::string(error.what()).ends_with(remedy);
    }
    return false;
  };
  EXPECT_TRUE(advises([&] { return read("absent"); }, "check the path"));
  EXPECT_TRUE(advises([&] { return read("."); }, "name the files in it"));
  EXPECT_TRUE(advises([&] { write("absent/result", ""); }, "create its folder first"));
  EXPECT_FALSE(is_regular_file(path(".")));
}

}  // namespace
}  // namespace tallyset
