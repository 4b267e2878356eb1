#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "read/sample.hpp"

namespace tallyset::reading {
namespace {

constexpr std::string_view kSeparators = "\t,;|";
constexpr std::size_t kMostLines = 400;

/// The evidence for one separator.
struct Evidence {
  char separator = 0;
  /// A line that it splits scores 4, or 1 when a space always follows, as in "oil, olive".
  std::size_t score = 0;
  std::map<std::size_t, std::size_t> lines_by_count;
  std::size_t in_line = 0;
  bool tight_in_line = false;

  void end_line() {
    if (in_line == 0) return;
    score += tight_in_line ? 4 : 1;
    ++lines_by_count[in_line];
    in_line = 0;
    tight_in_line = false;
  }

  /// The lines that it cuts into equally many fields, if nearly all that it splits are; else 0.
  [[nodiscard]] std::size_t regular_lines() const {
    std::size_t most = 0;
    std::size_t all = 0;
    for (const auto& [count, lines] : lines_by_count) {
      most = std::max(most, lines);
      all += lines;
    }
    return most * 10 >= all * 9 ? most : 0;
  }
};

/// The position of the quote that closes the one at `opening`, or the text's size.
std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t at = text.find('"', opening + 1);
  while (at != std::string_view::npos && text.substr(at, 2) == "\"\"") at = text.find('"', at + 2);
  return std::min(at, text.size());
}

/// Counts all separators at once, outside whatever any of them would make a quoted field.
std::array<Evidence, kSeparators.size()> gather(std::string_view text) {
  std::array<Evidence, kSeparators.size()> all;
  for (std::size_t i = 0; i < all.size(); ++i) all[i].separator = kSeparators[i];
  bool field_start = true;
  for (std::size_t at = 0, lines = 0; at < text.size() && lines < kMostLines; ++at) {
    // The commas of a comment say nothing about the data.
    if ((at == 0 || text[at - 1] == '\n') && is_hash_comment(text.substr(at)))
      at = std::min(text.find('\n', at), text.size() - 1);
    const char byte = text[at];
    const auto which = std::ranges::find(all, byte, &Evidence::separator);
    if (which != all.end()) {
      ++which->in_line;
      // Lines end in a line feed, so a byte follows.
      which->tight_in_line |= text[at + 1] != ' ' || text[at + 2] == '"' || byte == '\t' ||
                              (at != 0 && (text[at - 1] == '"' || text[at - 1] == ' '));
    } else if (byte == '\n') {
      for (Evidence& evidence : all) evidence.end_line();
      ++lines;
    } else if (byte == '"' && field_start) {
      at = closing_quote(text, at);
    }
    field_start = which != all.end() || byte == '\n' || (field_start && byte == ' ');
  }
  for (Evidence& evidence : all) evidence.end_line();
  return all;
}

}  // namespace

bool has_single_quotes(std::string_view text, char separator) {
  text = text.substr(0, kSmallSampleBytes);
  if (text.find('\'') == std::string_view::npos) return false;
  const std::array ends{separator, '\n'};
  std::size_t opened = 0;
  std::size_t closed = 0;
  std::size_t bare = 0;
  // A title or a header may well have no quotes.
  for (bool first_line = true; !text.empty();) {
    const std::size_t end =
        std::min(text.find_first_of({ends.data(), ends.size()}), text.size() - 1);
    const std::string_view cell = trim(text.substr(0, end));
    opened += cell.starts_with('\'') ? 1 : 0;
    closed += cell.ends_with('\'') ? 1 : 0;
    const bool word = !cell.empty() && !is_digit(cell[0]) && cell[0] != '-' && cell[0] != '"';
    bare += word && !first_line && opened == closed && !cell.ends_with('\'') ? 1 : 0;
    first_line &= text[end] != '\n';
    text.remove_prefix(end + 1);
  }
  return opened > 1 && closed * 10 >= opened * 9 && bare * 4 <= opened;
}

SeparatorGuess guess_separator(std::string_view text) {
  auto all = gather(text);
  std::ranges::sort(all, {}, [](const Evidence& evidence) {
    return std::pair(~evidence.score, evidence.separator);
  });
  SeparatorGuess guess;
  if (all[1].score * 2 > all[0].score) {
    // Labels hardly ever hold tabs. Otherwise the one that makes the longer table wins, as
    // semicolons do over decimal commas, which the header lacks.
    const auto merit = [](const Evidence& evidence) {
      return evidence.separator == '\t' ? kUnlimited : evidence.regular_lines();
    };
    if (merit(all[1]) > merit(all[0])) std::swap(all[0], all[1]);
    guess.in_doubt = merit(all[0]) == merit(all[1]) || merit(all[0]) < 3;
  }
  for (const Evidence& evidence : all) {
    if (evidence.score != 0) guess.candidates.push_back(evidence.separator);
  }
  return guess;
}

}  // namespace tallyset::reading
