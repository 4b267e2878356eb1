// Reads sets from standard input, a line each as "ITEM ITEM (COUNT) [BOUNDS]", and prints their
// number and a checksum that depends on neither the order of the lines nor that of a line's items.
// The empty set is skipped, and so are the bounds unless --bounds is given.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <string_view>
#include <vector>

namespace {

constexpr std::uint64_t kOddMultiplier = 0x9E3779B97F4A7C15;
constexpr std::size_t kBufferBytes = std::size_t{1} << 22;

// One to one, and far from linear, so that sums of its values tell multisets apart. It keeps 0.
std::uint64_t scramble(std::uint64_t value) {
  value = (value ^ (value >> 29)) * kOddMultiplier;
  return value ^ (value >> 32);
}

// The sum over the words between blanks. Words are short and uneven, so the loop has no branch.
std::uint64_t sum_of_words(std::string_view line) {
  std::uint64_t sum = 0;
  std::uint64_t word = 0;
  for (const char letter : line) {
    const std::uint64_t blank = letter == ' ' ? ~std::uint64_t{0} : 0;
    sum += scramble(word) & blank;
    word = (word + static_cast<unsigned char>(letter)) * kOddMultiplier & ~blank;
  }
  return sum + scramble(word);
}

}  // namespace

int main(int argc, char** argv) {
  const bool with_bounds = argc > 1 && std::string_view(argv[1]) == "--bounds";
  std::uint64_t sets = 0;
  std::uint64_t checksum = 0;
  std::vector<char> buffer(kBufferBytes);
  std::size_t kept = 0;
  while (const std::size_t got = std::fread(buffer.data() + kept, 1, buffer.size() - kept, stdin)) {
    std::string_view text(buffer.data(), kept + got);
    for (auto end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
      const std::string_view line = text.substr(0, end);
      text.remove_prefix(end + 1);
      if (line.find_first_not_of(' ') == line.rfind('(')) continue;
      ++sets;
      checksum += scramble(sum_of_words(with_bounds ? line : line.substr(0, line.rfind(')') + 1)));
    }
    kept = text.size();
    if (text.data() != buffer.data()) std::ranges::copy(text, buffer.begin());
  }
  if (kept != 0) {
    std::cerr << "a line does not end\n";
    return 1;
  }
  std::cout << sets << ' ' << checksum << '\n';
  return 0;
}
