#include <algorithm>
#include <bit>
#include <cstdint>

#include "base/text.hpp"
#include "kernels/scan.hpp"
#include "read/row_splitter.hpp"
#include "tallyset/buffer.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

/// Walks the set bits that ScanKernels::mark_fields wrote.
struct MarkWalker {
  const std::uint64_t* word;
  std::uint64_t bits;
  const char* base;

  /// There must be one more, and there is until the text's last line feed has been taken.
  const char* next() {
    while (bits == 0) {
      bits = *++word;
      base += 64;
    }
    const char* const mark = base + std::countr_zero(bits);
    bits &= bits - 1;
    return mark;
  }
};

class DelimitedSplitter final : public RowSplitter {
 public:
  DelimitedSplitter(char separator, Comments comments, Isa isa)
      : kernels_(kernels::scan_kernels(isa)), separator_(separator), comments_(comments) {}

  void start(std::string_view text) override {
    RowSplitter::start(text);
    if (text.empty()) return;
    marks_.resize(text.size() / 64 + 1);
    kernels_.mark_fields(text, separator_, marks_.data());
    walker_ = {marks_.data(), marks_[0], position()};
  }

  [[nodiscard]] bool blank() const override {
    return std::ranges::all_of(cells(), [](std::string_view cell) { return trim(cell).empty(); });
  }

  [[nodiscard]] bool comment() const override {
    if (comments_ == Comments::kNone) return false;
    const std::string_view rest(position(), text_end());
    return comments_ == Comments::kSpmf ? is_spmf_comment(rest) : is_hash_comment(rest);
  }

 private:
  bool split_row() override {
    if (comment()) {
      add_cell(take_line());
      while (*walker_.next() != '\n') {
      }
      return true;
    }
    MarkWalker walker = walker_;
    const bool runs = separator_ == ' ';
    for (const char* field = position();;) {
      const char* mark = walker.next();
      if (*mark == '"') [[unlikely]] {
        walker_ = walker;
        mark = add_field_with_quote(field, mark);
        if (mark == nullptr) return false;
        walker = walker_;
      } else if (!runs || (mark != field && *field != '\r')) {
        add_cell({field, mark});
      }
      field = mark + 1;
      if (*mark == '\n') {
        walker_ = walker;
        end_row(field);
        return true;
      }
    }
  }

  /// Gives the mark that ends the field, or null when the text ends first.
  const char* add_field_with_quote(const char* field, const char* first_quote) {
    const char* mark = first_quote;
    if (!trim({field, first_quote}).empty()) {
      while (*mark == '"') mark = walker_.next();
      add_cell({field, mark});
      return mark;
    }
    bool verbatim = true;
    for (mark = walker_.next(); *mark != '"' || mark[1] == '"'; mark = walker_.next()) {
      if (mark + 1 == text_end()) return nullptr;
      verbatim &= *mark != '"' && *mark != '\n';
      if (*mark == '"') walker_.next();
      if (*mark == '\n') note_line_break();
    }
    const std::string_view content(first_quote + 1, mark);
    add_cell(verbatim ? content : unescape(content));
    const char* const after = mark + 1;
    mark = walker_.next();
    if (*mark == '"' || !trim({after, mark}).empty()) {
      throw DataError("the quoted field " + quote(content) +
                      " has text after its closing quote; close an unclosed quote, write a quote "
                      "inside a quoted field twice, or check the separator");
    }
    return mark;
  }

  /// Halves doubled quotes, and makes line breaks the same for every kind of line end.
  std::string_view unescape(std::string_view content) {
    std::string& text = new_text();
    for (std::size_t at = 0; at < content.size(); at += content[at] == '"' ? 2 : 1) {
      if (content[at] != '\r') text.push_back(content[at]);
    }
    return text;
  }

  const kernels::ScanKernels& kernels_;
  char separator_;
  Comments comments_;
  Buffer<std::uint64_t> marks_;
  MarkWalker walker_{};
};

}  // namespace

std::string_view RowSplitter::take_line() {
  const std::string_view rest(row_, end_);
  const std::string_view line = rest.substr(0, rest.find('\n'));
  end_row(row_ + line.size() + 1);
  return trim(line);
}

std::unique_ptr<RowSplitter> split_delimited(const Dialect& dialect, Isa isa) {
  if (dialect.single_quotes) return split_single_quoted(dialect.separator);
  return std::make_unique<DelimitedSplitter>(dialect.separator, dialect.comments, isa);
}

}  // namespace tallyset::reading
