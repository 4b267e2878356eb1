#include "arrow/export.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/text.hpp"
#include "baskets/items.hpp"
#include "tallyset/error.hpp"

namespace tallyset::arrow {
namespace {

/// An array and its type, from which any number of Arrow's structures can be made.
struct Node {
  const char* format = "";
  std::size_t length = 0;
  std::size_t null_count = 0;
  /// Starts with the validity bitmap, which is absent when nothing is null.
  std::vector<const void*> buffers{nullptr};
  /// What the buffers lie in, apart from the frame.
  std::vector<std::shared_ptr<const void>> owners;
  std::string name = "item";
  std::vector<Node> children;
  /// None or one.
  std::vector<Node> dictionary;

  template <typename Value>
  void borrow(const Buffer<Value>& values) {
    static constexpr std::uint64_t kNothing = 0;
    buffers.push_back(values.empty() ? static_cast<const void*>(&kNothing) : values.data());
  }

  template <typename Value>
  void adopt(Buffer<Value> values) {
    const auto owner = std::make_shared<const Buffer<Value>>(std::move(values));
    borrow(*owner);
    owners.push_back(owner);
  }

  template <typename IsNull>
  void mark_nulls(const IsNull& is_null) {
    const auto valid = std::make_shared<Buffer<std::uint8_t>>(length / 8 + 1, std::uint8_t{0});
    for (std::size_t row = 0; row < length; ++row) {
      if (is_null(row)) {
        ++null_count;
      } else {
        (*valid)[row / 8] |= static_cast<std::uint8_t>(1U << (row % 8));
      }
    }
    buffers[0] = valid->data();
    owners.push_back(valid);
  }
};

/// The private data of an exported schema or array. A consumer may move a child out and release
/// the parent, so each one keeps the whole tree alive.
template <typename Struct>
struct Exported {
  std::shared_ptr<const Node> root;
  std::vector<ArrowOwner<Struct>> parts;
  std::vector<Struct*> children;
};

void fill_own_fields(ArrowSchema& schema, const Node& node) {
  schema.format = node.format;
  schema.name = node.name.c_str();
  schema.flags = kArrowNullable;
}

void fill_own_fields(ArrowArray& array, const Node& node) {
  array.length = static_cast<std::int64_t>(node.length);
  array.null_count = static_cast<std::int64_t>(node.null_count);
  array.n_buffers = static_cast<std::int64_t>(node.buffers.size());
  array.buffers = const_cast<const void**>(node.buffers.data());
}

template <typename Struct>
Struct export_node(const Node& node, const std::shared_ptr<const Node>& root) {
  auto exported = std::make_unique<Exported<Struct>>(Exported<Struct>{root});
  exported->parts.reserve(node.children.size() + node.dictionary.size());
  const auto export_part = [&](const Node& part) {
    return exported->parts.emplace_back(export_node<Struct>(part, root)).get();
  };
  for (const Node& child : node.children) exported->children.push_back(export_part(child));
  Struct result{};
  fill_own_fields(result, node);
  result.n_children = static_cast<std::int64_t>(node.children.size());
  result.children = exported->children.data();
  if (!node.dictionary.empty()) result.dictionary = export_part(node.dictionary.front());
  result.private_data = exported.release();
  result.release = [](Struct* self) {
    delete static_cast<Exported<Struct>*>(self->private_data);
    self->release = nullptr;
  };
  return result;
}

template <typename TextAt>
Node text_node(std::size_t size, const TextAt& text_at) {
  Buffer<std::uint64_t> offsets{0};
  Buffer<char> bytes;
  for (std::size_t row = 0; row < size; ++row) {
    const std::string_view text = text_at(row);
    bytes.insert(bytes.end(), text.begin(), text.end());
    offsets.push_back(bytes.size());
  }
  Node node{"U", size};
  node.adopt(std::move(offsets));
  node.adopt(std::move(bytes));
  return node;
}

bool labels_are_integers(const Dictionary& dictionary) {
  for (Item item = 0; item < dictionary.size(); ++item) {
    if (dictionary.type(item) != LabelType::kInteger || !plain_integer(dictionary.label(item))) {
      return false;
    }
  }
  return dictionary.size() != 0;
}

/// The labels of the first `size` items.
Node labels_node(const Dictionary& dictionary, std::size_t size) {
  if (!labels_are_integers(dictionary)) {
    return text_node(size,
                     [&](std::size_t item) { return dictionary.label(static_cast<Item>(item)); });
  }
  Buffer<std::int64_t> values(size);
  for (Item item = 0; item < size; ++item) {
    values[item] = plain_integer(dictionary.label(item)).value_or(0);
  }
  Node node{"l", size};
  node.adopt(std::move(values));
  return node;
}

template <typename Value>
Buffer<Value> gather(const Value* values, const Buffer<Item>& items) {
  Buffer<Value> gathered(items.size());
  std::ranges::transform(items, gathered.begin(), [&](Item item) { return values[item]; });
  return gathered;
}

Node text_views_node(const Node& labels, const Buffer<Item>& items) {
  const auto* const offsets = static_cast<const std::int64_t*>(labels.buffers[1]);
  const auto* const bytes = static_cast<const char*>(labels.buffers[2]);
  if (offsets[labels.length] > std::numeric_limits<std::int32_t>::max()) {
    throw LimitError("the labels take more than 2 GB; use to_arrow()");
  }
  std::vector<ArrowStringView> views(labels.length);
  for (std::size_t item = 0; item < labels.length; ++item) {
    ArrowStringView& view = views[item];
    view.size = static_cast<std::int32_t>(offsets[item + 1] - offsets[item]);
    const bool fits = view.size <= ArrowStringView::kInlineBytes;
    std::memcpy(reinterpret_cast<char*>(&view) + sizeof(view.size), bytes + offsets[item],
                fits ? static_cast<std::size_t>(view.size) : sizeof(view.prefix));
    if (!fits) view.offset = static_cast<std::int32_t>(offsets[item]);
  }
  Node node{"vu", items.size()};
  node.owners = labels.owners;
  node.adopt(gather(views.data(), items));
  node.buffers.push_back(bytes);
  node.adopt(Buffer<std::int64_t>{offsets[labels.length]});
  return node;
}

Node items_node(const Buffer<Item>& items, const Node& labels, LabelEncoding encoding) {
  if (encoding == LabelEncoding::kDictionary) {
    Node node{"i", items.size()};
    node.borrow(items);
    node.dictionary.push_back(labels);
    return node;
  }
  if (labels.format[0] == 'U') return text_views_node(labels, items);
  Node node{"l", items.size()};
  node.adopt(gather(static_cast<const std::int64_t*>(labels.buffers[1]), items));
  return node;
}

template <typename Value>
Node numbers_node(const char* format, const Buffer<Value>& values) {
  Node node{format, values.size()};
  node.borrow(values);
  return node;
}

Node list_node(const Buffer<std::uint64_t>& offsets, Node elements) {
  Node node{"+L", offsets.size() - 1};
  node.borrow(offsets);
  node.children.push_back(std::move(elements));
  return node;
}

/// Counts and offsets are far below 2^63 and items below 2^31, so they pass as signed.
struct ColumnExporter {
  const Node& labels;
  LabelEncoding encoding;

  Node operator()(const ItemLists& lists) const {
    return list_node(lists.offsets, items_node(lists.items, labels, encoding));
  }
  Node operator()(const Buffer<Count>& counts) const { return numbers_node("l", counts); }
  Node operator()(const Buffer<double>& reals) const { return numbers_node("g", reals); }
  Node operator()(const std::vector<std::string>& texts) const {
    return text_node(texts.size(), [&](std::size_t row) { return std::string_view(texts[row]); });
  }
  Node operator()(const Words& words) const {
    Node node = (*this)(static_cast<const std::vector<std::string>&>(words));
    node.mark_nulls([&](std::size_t row) { return words[row].empty(); });
    return node;
  }
  Node operator()(const Buffer<std::int64_t>& integers) const {
    Node node = numbers_node("l", integers);
    node.mark_nulls([&](std::size_t row) { return integers[row] == kNoInteger; });
    return node;
  }
  Node operator()(const Buffer<Item>& items) const { return items_node(items, labels, encoding); }
  Node operator()(const CellTables& tables) const {
    Buffer<Count> counts(tables.cells.size());
    std::ranges::transform(tables.cells, counts.begin(), &Interval::lower);
    Node cells{"l", counts.size()};
    cells.adopt(std::move(counts));
    cells.mark_nulls([&](std::size_t cell) { return !tables.cells[cell].exact(); });
    return list_node(tables.offsets, std::move(cells));
  }
};

/// Frequent items come first, so a result needs only a short start of the dictionary.
std::size_t labels_in_use(const Frame& frame) {
  std::size_t end = 0;
  for (const Column& column : frame.columns) {
    if (const auto* const lists = std::get_if<ItemLists>(&column.values)) {
      end = std::max(end, item_limit(lists->items));
    } else if (const auto* const items = std::get_if<Buffer<Item>>(&column.values)) {
      end = std::max(end, item_limit(*items));
    }
  }
  return end;
}

struct StreamState {
  std::shared_ptr<const Node> root;
  bool delivered = false;
};

StreamState& state_of(ArrowArrayStream* stream) {
  return *static_cast<StreamState*>(stream->private_data);
}

template <typename Struct>
int export_root(ArrowArrayStream* stream, Struct* out) noexcept {
  try {
    *out = export_node<Struct>(*state_of(stream).root, state_of(stream).root);
    return 0;
  } catch (const std::bad_alloc&) {
    return ENOMEM;
  }
}

}  // namespace

ArrowArrayStream export_frame(const std::shared_ptr<const Frame>& frame,
                              const Dictionary& dictionary, LabelEncoding encoding) {
  const Node labels = labels_node(dictionary, labels_in_use(*frame));
  Node root{"+s", frame->size()};
  root.owners.push_back(frame);
  for (const Column& column : frame->columns) {
    root.children.push_back(std::visit(ColumnExporter{labels, encoding}, column.values));
    root.children.back().name = column.name;
  }
  ArrowArrayStream stream{};
  stream.get_schema = export_root<ArrowSchema>;
  stream.get_next = [](ArrowArrayStream* self, ArrowArray* out) {
    out->release = nullptr;
    return std::exchange(state_of(self).delivered, true) ? 0 : export_root(self, out);
  };
  stream.get_last_error = [](ArrowArrayStream* /*self*/) { return "out of memory"; };
  stream.release = [](ArrowArrayStream* self) {
    delete &state_of(self);
    self->release = nullptr;
  };
  stream.private_data = new StreamState{std::make_shared<const Node>(std::move(root))};
  return stream;
}

}  // namespace tallyset::arrow
