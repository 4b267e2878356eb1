#include "read/text_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "base/tuning.hpp"
#include "kernels/scan.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

using namespace std::string_view_literals;
using kernels::kTextPadding;

/// How far past a block the end of its last line is sought at first.
constexpr std::size_t kLookAhead = 1024;

struct BinaryFormat {
  std::string_view mark;
  std::string_view name;
  /// The Python that reads it, or nothing for an archive.
  std::string_view reader;
};

constexpr std::array<BinaryFormat, 8> kBinaryFormats{{
    {"PAR1\x15", "a Parquet file", "pyarrow.parquet.read_table(path)"},
    {"ARROW1\0"sv, "an Arrow file", "pyarrow.feather.read_table(path)"},
    {"PK\x03\x04", "an Excel workbook or a zip archive", "path"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook", "pandas.read_excel(path)"},
    {"SQLite format 3\0"sv, "an SQLite database", "pandas.read_sql(query, connection)"},
    {"\x93NUMPY", "a NumPy file", "numpy.load(path)"},
    {"\xFD\x37zXZ", "compressed with xz", ""},
    {"BZh91AY&SY", "compressed with bzip2", ""},
}};

void refuse_binary_formats(Input& input) {
  const std::string head = input.head(16);
  for (const BinaryFormat& format : kBinaryFormats) {
    if (!head.starts_with(format.mark)) continue;
    const std::string remedy =
        format.reader.empty()
            ? "unpack it, or pipe its content in and give - as the file"
            : fmt::format("export it as CSV, or read it from Python: tallyset.read({})",
                          format.reader);
    throw DataError(fmt::format("{} is {}, not text; {}", input.name(), format.name, remedy));
  }
}

/// The position after the first line end at or after `from`, or kNowhere. A carriage return that
/// ends `text` does not count, since a line feed may follow.
std::size_t next_line_start(std::string_view text, std::size_t from) {
  const std::size_t feed = text.find('\n', from);
  const std::size_t ret = text.substr(0, feed).find('\r', from);
  if (ret != kNowhere && ret + 1 < std::min(feed, text.size())) return ret + 1;
  return feed == kNowhere ? kNowhere : feed + 1;
}

/// Bytes of an input from one offset on, with padding before them.
class Excerpt {
 public:
  Excerpt(const Input& input, std::uint64_t origin, Buffer<char>& buffer, Context& context)
      : input_(input), origin_(origin), buffer_(buffer), context_(context) {
    buffer_.assign(kTextPadding, '\n');
  }

  [[nodiscard]] std::string_view text() const {
    return {buffer_.data() + kTextPadding, buffer_.size() - kTextPadding};
  }

  /// Says whether there were any more bytes at hand.
  bool extend(std::size_t bytes) {
    const std::size_t held = text().size();
    bytes = std::min<std::uint64_t>(bytes, input_.end() - origin_ - held);
    const std::size_t size = buffer_.size() + bytes;
    if (size + 2 * kTextPadding > buffer_.capacity()) {
      context_.require_memory(size, "a long line");
      buffer_.reserve(size + 2 * kTextPadding + kLookAhead);
    }
    buffer_.resize(size);
    input_.copy(origin_ + held, std::span(buffer_).last(bytes));
    return bytes != 0;
  }

  /// As next_line_start, extending the text as needed. The end of the input ends a line.
  std::size_t line_start_after(std::size_t from) {
    for (std::size_t step = kLookAhead, searched = from;; step *= 2) {
      const std::size_t start = next_line_start(text(), searched);
      if (std::min(start, text().size()) - from > kMaxLineBytes) return kNowhere;
      if (start != kNowhere) return start;
      searched = text().size() - 1;
      if (!extend(std::min(step, kMaxLineBytes + kLookAhead - (text().size() - from))))
        return text().size();
    }
  }

 private:
  const Input& input_;
  std::uint64_t origin_;
  Buffer<char>& buffer_;
  Context& context_;
};

}  // namespace

Cursor Lines::cursor_at(Cursor first, const char* place) const {
  std::string_view before = text.substr(0, static_cast<std::size_t>(place - text.data()));
  before = before.substr(0, before.rfind('\n') + 1);
  return {std::min(end, begin + before.size()),
          first.line + static_cast<std::size_t>(std::ranges::count(before, '\n'))};
}

TextFile::TextFile(std::unique_ptr<Input> input, const ReadOptions& options, Context& context)
    : input_(std::move(input)), options_(options), context_(context) {
  refuse_binary_formats(*input_);
  const std::string encoding = fold_case(options.encoding);
  if (!encoding.empty() && encoding != "utf-8" && encoding != "utf8" && encoding != "utf-8-sig") {
    input_ = decoded(std::move(input_), encoding == "latin-1" ? "latin1" : encoding, context);
  }
  if (input_->head(3) == "\uFEFF") start_.offset = 3;
}

std::uint64_t TextFile::load(Cursor from, std::uint64_t size) {
  const std::uint64_t to = from.offset + size;
  // The last of these lines must be whole, so a stream is read on until a line ends.
  std::array<char, kLookAhead> piece{};
  for (std::uint64_t at = to; !input_->complete() && at - to <= kMaxLineBytes;
       at += piece.size() - 1) {
    input_->load(from.offset, at + piece.size());
    if (input_->complete()) break;
    input_->copy(at, piece);
    if (next_line_start({piece.data(), piece.size()}, 0) != kNowhere) break;
  }
  return std::min(to, input_->end());
}

Lines TextFile::copy_lines(std::uint64_t from, std::uint64_t to, bool starts_line,
                           Buffer<char>& buffer) const {
  const std::uint64_t origin = starts_line ? from : from - 1;
  Excerpt excerpt(*input_, origin, buffer, context_);
  excerpt.extend(to - origin + kLookAhead);
  const std::size_t first = starts_line ? 0 : next_line_start(excerpt.text(), 0);
  if (first >= to - origin) return {.begin = to, .end = to};
  const std::size_t last = excerpt.line_start_after(to - origin - 1);
  if (last == kNowhere) {
    const std::string_view before = excerpt.text().substr(first, to - origin - first - 1);
    const std::size_t whole = before.find_last_of("\r\n") + 1;
    // The lines before the long one come first, so that the refusal can name its line.
    if (whole != 0) return copy_lines(origin + first, origin + first + whole, true, buffer);
    return {.begin = origin + first, .end = origin + first, .overlong = true};
  }

  buffer.resize(kTextPadding + last);
  if (buffer.back() != '\n' && buffer.back() != '\r') buffer.push_back('\n');
  const std::size_t size = buffer.size() - kTextPadding - first;
  buffer.insert(buffer.end(), kTextPadding, '\r');
  const std::span<char> text(buffer.data() + kTextPadding + first, size);
  const kernels::TextSurvey survey = kernels::scan_kernels(context_.isa()).survey(text);

  Lines lines{{text.data(), text.size()}, origin + first, origin + last, survey.lines};
  const std::size_t invalid = std::min(survey.has_nul ? lines.text.find('\0') : kNowhere,
                                       survey.ascii ? kNowhere : find_invalid_utf8(lines.text));
  if (invalid != kNowhere) lines.invalid = text.data() + invalid;
  return lines;
}

void TextFile::check(const Lines& lines, Cursor first) const {
  if (lines.overlong) {
    throw LimitError(at_line(first.line, fmt::format("the line is longer than the limit of {} MB",
                                                     kMaxLineBytes >> 20U)));
  }
  if (lines.invalid == nullptr) return;
  const bool wide = lines.text.starts_with("\xFF\xFE") || lines.text.starts_with("\xFE\xFF");
  const Message utf16 = option("encoding", "utf-16");
  Message message;
  if (!options_.encoding.empty()) {
    message = compose("this is not {} text; give the file's real encoding with {@encoding}",
                      quote(options_.encoding));
  } else if (wide) {
    message = "the text is not UTF-8, and has the mark of UTF-16; add " + utf16;
  } else if (lines.text.find('\0') != kNowhere) {
    message = "a NUL byte shows that this is binary data; if it is UTF-16 text, add " + utf16;
  } else {
    message = compose(
        "the text is not UTF-8; name its encoding, since a wrong one garbles it. The usual ones "
        "are {@encoding=windows-1252} (Western European), windows-1250 (Central European), "
        "windows-1251 (Cyrillic), windows-1253 (Greek), windows-1254 (Turkish), windows-1255 "
        "(Hebrew), windows-1256 (Arabic), windows-1257 (Baltic), windows-1258 (Vietnamese), cp874 "
        "(Thai), cp932 (Japanese Shift JIS), cp949 (Korean), and gbk or big5 (Chinese)");
  }
  throw DataError(at_line(lines.cursor_at(first, lines.invalid).line, message));
}

Lines TextFile::read_lines(Cursor from, std::uint64_t size, Buffer<char>& buffer) {
  const Lines lines = copy_lines(from.offset, load(from, size), true, buffer);
  check(lines, from);
  return lines;
}

std::optional<TextFile::Beginning> TextFile::read_again() {
  constexpr std::uint64_t kLargestWhole = std::uint64_t{64} << 20U;
  constexpr std::uint64_t kFirstLines = std::uint64_t{4} << 20U;
  if (input_->start() > start_.offset) return std::nullopt;
  const std::uint64_t most = std::min<std::uint64_t>(kLargestWhole, context_.memory_left() / 8);
  input_->load(start_.offset, most);
  Beginning beginning{.whole = input_->complete() && input_->end() <= std::max(most, kFirstLines)};
  std::string& text = beginning.text;
  text.resize((beginning.whole ? input_->end() : std::min(input_->end(), kFirstLines)) -
              start_.offset);
  input_->copy(start_.offset, text);
  if (beginning.whole) return beginning;
  // A line end after an even number of quotes is nearly always the end of a row.
  std::size_t end = text.find_last_of("\r\n");
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    quoted ^= text[at] == '"';
    if (text[at] == '\n' && !quoted && at > text.size() / 2) end = at;
  }
  text.resize(std::min(end, text.size()));
  return beginning;
}

Message TextFile::at_line(std::uint64_t line, const Message& message) const {
  return compose("{}, line {}: {}", name(), line, message);
}

Message TextFile::open_quote_message(std::uint64_t line, std::uint64_t bytes) const {
  const std::string within = bytes == 0 ? "" : fmt::format(" within {} MB", bytes >> 20U);
  return at_line(line, "unclosed quote" + within +
                           "; close it, and write a quote inside a quoted field twice");
}

std::optional<std::string_view> LineReader::next() {
  if (rest_.empty()) rest_ = file_.read_lines(cursor_, tuning::kHeaderBytes, buffer_).text;
  if (rest_.empty()) return std::nullopt;
  const std::string_view line = rest_.substr(0, rest_.find('\n') + 1);
  rest_.remove_prefix(line.size());
  cursor_ = {std::min(cursor_.offset + line.size(), file_.input().end()), cursor_.line + 1};
  return trim(line);
}

}  // namespace tallyset::reading
