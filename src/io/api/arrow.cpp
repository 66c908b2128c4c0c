#include "io/api/arrow.hpp"

#include <cerrno>

#include "base/text.hpp"

namespace skein::api {
namespace {

using tables::Cell;
using tables::Type;

// A consumer may move a child out and release it later, so each node owns only what is its own.
template <class Node>
struct Children {
  explicit Children(size_t count) : nodes(count) {
    for (Node& node : nodes) pointers.push_back(&node);
  }
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;
  ~Children() {
    for (Node& node : nodes) {
      if (node.release != nullptr) node.release(&node);
    }
  }

  std::vector<Node> nodes;
  std::vector<Node*> pointers;
  const void* no_nulls = nullptr;  // the one buffer of a batch
};

template <class Owned, class Node>
Node owning(Node node, std::unique_ptr<Owned> owned) {
  node.private_data = owned.release();
  node.release = [](Node* self) {
    delete static_cast<Owned*>(self->private_data);
    self->release = nullptr;
  };
  return node;
}

bool is_text(Type type) {
  return type == Type::text || type == Type::any;
}

const char* format_of(Type type) {
  if (is_text(type)) return "u";
  return type == Type::integer ? "l" : "g";
}

// The cells of one column of one batch.
class Cells {
 public:
  explicit Cells(Type type) : type_(type) {}

  // Returns the bytes of text that it took.
  size_t add(const Cell& cell) {
    const auto* text = std::get_if<std::string_view>(&cell);
    const auto* integer = std::get_if<int64_t>(&cell);
    const bool is_valid = cell.index() != 0 && (text == nullptr || is_text(type_));
    if (length_ % 8 == 0) validity_.push_back(0);
    validity_.back() |= static_cast<uint8_t>((is_valid ? 1 : 0) << length_++ % 8);
    nulls_ += is_valid ? 0 : 1;
    if (is_text(type_)) {
      std::string spare;
      text_ += text != nullptr ? valid_utf8(*text, spare) : spare = tables::text_of(cell);
      offsets_.push_back(static_cast<int32_t>(text_.size()));
      return text_.size() - offsets_[offsets_.size() - 2];
    }
    if (integer != nullptr && type_ == Type::integer) {
      words_.push_back(*integer);
    } else {
      const auto* real = std::get_if<double>(&cell);
      const double fallback = integer != nullptr ? static_cast<double>(*integer) : 0;
      words_.push_back(std::bit_cast<int64_t>(real != nullptr ? *real : fallback));
    }
    return 0;
  }

  static ArrowArray hand_over(std::unique_ptr<Cells> cells) {
    const bool has_text = is_text(cells->type_);
    cells->buffers_ = {cells->validity_.data(), cells->words_.data(), cells->text_.data()};
    if (has_text) cells->buffers_[1] = cells->offsets_.data();
    const ArrowArray array = {.length = cells->length_,
                              .null_count = cells->nulls_,
                              .n_buffers = has_text ? 3 : 2,
                              .buffers = cells->buffers_.data()};
    return owning(array, std::move(cells));
  }

 private:
  Type type_;
  int64_t length_ = 0;
  int64_t nulls_ = 0;
  std::vector<uint8_t> validity_;
  std::vector<int64_t> words_;
  std::vector<int32_t> offsets_ = {0};
  std::string text_;
  std::array<const void*, 3> buffers_{};
};

class Stream {
 public:
  Stream(std::shared_ptr<const io::Traces> traces, const tables::Table& table,
         std::vector<size_t> columns)
      : traces_(std::move(traces)),
        table_(table),
        columns_(std::move(columns)),
        scan_(*traces_, table, {}) {}

  [[nodiscard]] ArrowSchema schema() const {
    constexpr int64_t nullable = 2;
    auto children = std::make_unique<Children<ArrowSchema>>(columns_.size());
    for (size_t i = 0; i < columns_.size(); ++i) {
      const tables::Column& column = table_.columns[columns_[i]];
      auto name = std::make_unique<std::string>(column.name);
      const ArrowSchema field = {
          .format = format_of(column.type), .name = name->c_str(), .flags = nullable};
      children->nodes[i] = owning(field, std::move(name));
    }
    const ArrowSchema whole = {.format = "+s",
                               .name = "",
                               .n_children = std::ssize(columns_),
                               .children = children->pointers.data()};
    return owning(whole, std::move(children));
  }

  // At the end, one that is released.
  ArrowArray next_batch() {
    constexpr int64_t most_rows = 65'536;
    constexpr size_t most_text = size_t{16} << 20;
    std::vector<std::unique_ptr<Cells>> cells;
    cells.reserve(columns_.size());
    for (const size_t column : columns_)
      cells.push_back(std::make_unique<Cells>(table_.columns[column].type));
    int64_t rows = 0;
    for (size_t text = 0; rows < most_rows && text < most_text && scan_.next(); ++rows) {
      for (size_t i = 0; i < columns_.size(); ++i) text += cells[i]->add(scan_[columns_[i]]);
    }
    if (rows == 0) return {};
    auto children = std::make_unique<Children<ArrowArray>>(columns_.size());
    std::ranges::transform(cells, children->nodes.begin(),
                           [](auto& column) { return Cells::hand_over(std::move(column)); });
    const ArrowArray batch = {.length = rows,
                              .n_buffers = 1,
                              .n_children = std::ssize(columns_),
                              .buffers = &children->no_nulls,
                              .children = children->pointers.data()};
    return owning(batch, std::move(children));
  }

  // No exception may pass through C.
  static int answer(ArrowArrayStream* stream, auto&& work) {
    Stream& self = *static_cast<Stream*>(stream->private_data);
    if (!self.error.empty()) return EIO;
    try {
      work(self);
      return 0;
    } catch (const std::exception& failure) {
      self.error = failure.what();
      return EIO;
    }
  }

  std::string error;

 private:
  std::shared_ptr<const io::Traces> traces_;
  const tables::Table& table_;
  std::vector<size_t> columns_;
  io::Scan scan_;
};

}  // namespace

ArrowArrayStream arrow_stream(std::shared_ptr<const io::Traces> traces, const tables::Table& table,
                              std::vector<size_t> columns) {
  constexpr ArrowArrayStream calls = {
      .get_schema =
          [](ArrowArrayStream* stream, ArrowSchema* out) {
            return Stream::answer(stream, [&](const Stream& self) { *out = self.schema(); });
          },
      .get_next =
          [](ArrowArrayStream* stream, ArrowArray* out) {
            return Stream::answer(stream, [&](Stream& self) { *out = self.next_batch(); });
          },
      .get_last_error =
          [](ArrowArrayStream* stream) {
            return static_cast<const Stream*>(stream->private_data)->error.c_str();
          }};
  return owning(calls, std::make_unique<Stream>(std::move(traces), table, std::move(columns)));
}

}  // namespace skein::api
