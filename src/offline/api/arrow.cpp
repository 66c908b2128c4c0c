#include "api/arrow.hpp"

#include <cerrno>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "index/scan.hpp"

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

bool is_plain_ascii(std::string_view text) {
  unsigned char wrong = 0;
  for (const char c : text) wrong |= static_cast<unsigned char>(c | (c - 1));
  return wrong < 0x80;
}

// Most names are short, and for those a call of memcpy would take longer than the copying.
char* copy_text(std::string_view text, char* out) {
  constexpr size_t word = sizeof(uint64_t);
  if (text.size() < word || text.size() > 2 * word) return out + text.copy(out, text.size());
  std::memcpy(out, text.data(), word);
  std::memcpy(out + text.size() - word, &text[text.size() - word], word);
  return out + text.size();
}

// The cells of one column of one of Arrow's record batches.
class Cells {
 public:
  Cells(Type type, size_t most_rows) : type_(type), validity_((most_rows + 7) / 8, 0xff) {
    is_text(type) ? offsets_.resize(most_rows + 1) : words_.resize(most_rows);
  }

  [[nodiscard]] size_t text_size() const { return text_.size(); }

  void add(std::span<const Cell> cells) {
    is_text(type_) ? add_texts(cells) : add_numbers(cells);
    length_ += std::ssize(cells);
  }

  static ArrowArray hand_over(std::unique_ptr<Cells> cells) {
    const bool has_text = is_text(cells->type_);
    cells->buffers_ = {cells->validity_.data(), cells->words_.data(), cells->text_.text().data()};
    if (has_text) cells->buffers_[1] = cells->offsets_.data();
    const ArrowArray array = {.length = cells->length_,
                              .null_count = cells->nulls_,
                              .n_buffers = has_text ? 3 : 2,
                              .buffers = cells->buffers_.data()};
    return owning(array, std::move(cells));
  }

 private:
  void add_null(size_t row) {
    validity_[row / 8] &= static_cast<uint8_t>(~(1U << row % 8));
    ++nulls_;
  }

  void add_numbers(std::span<const Cell> cells) {
    const bool is_whole = type_ == Type::integer;
    size_t row = length_;
    for (const Cell& cell : cells) {
      if (const auto* integer = std::get_if<int64_t>(&cell)) {
        words_[row] = is_whole ? *integer : std::bit_cast<int64_t>(static_cast<double>(*integer));
      } else if (const auto* real = std::get_if<double>(&cell)) {
        words_[row] = std::bit_cast<int64_t>(*real);
      } else {
        add_null(row);
      }
      ++row;
    }
  }

  // Arrow wants valid UTF-8. Mostly all are texts, and one look at them together shows that they
  // are.
  void add_texts(std::span<const Cell> cells) {
    size_t size = 0;
    for (const Cell& cell : cells) {
      const auto* text = std::get_if<std::string_view>(&cell);
      if (text == nullptr) return add_any_as_texts(cells);
      size += text->size();
    }
    char* const start = text_.room(size);
    const char* const base = text_.text().data();
    int32_t* offset = &offsets_[length_];
    char* next = start;
    for (const Cell& cell : cells) {
      next = copy_text(std::get<std::string_view>(cell), next);
      *++offset = static_cast<int32_t>(next - base);
    }
    is_plain_ascii({start, size}) ? text_.advance_to(next) : add_any_as_texts(cells);
  }

  void add_any_as_texts(std::span<const Cell> cells) {
    std::string spare;
    size_t row = length_;
    for (const Cell& cell : cells) {
      const auto* text = std::get_if<std::string_view>(&cell);
      text_ += text != nullptr ? valid_utf8(*text, spare) : spare = tables::text_of(cell);
      if (cell.index() == 0) add_null(row);
      offsets_[++row] = static_cast<int32_t>(text_.size());
    }
  }

  Type type_;
  int64_t length_ = 0;
  int64_t nulls_ = 0;
  std::vector<uint8_t> validity_;
  std::vector<int64_t> words_;
  std::vector<int32_t> offsets_;
  TextBuffer text_;
  std::array<const void*, 3> buffers_{};
};

class Stream {
 public:
  Stream(std::shared_ptr<index::Index> index, const tables::Table& table,
         std::vector<size_t> columns)
      : index_(std::move(index)), table_(table), columns_(std::move(columns)) {}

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
    constexpr size_t most_rows = 16'384;
    constexpr size_t most_text = size_t{16} << 20;
    std::vector<std::unique_ptr<Cells>> cells;
    tables::ColumnSet wanted = 0;
    for (const size_t column : columns_) {
      cells.push_back(std::make_unique<Cells>(table_.columns[column].type, most_rows));
      wanted |= tables::only(column);
    }
    if (!scan_) scan_.emplace(index_->derived(), index::Query{&table_, wanted});
    const auto has_room = [](const auto& column) { return column->text_size() < most_text; };
    size_t rows = 0;
    while (rows < most_rows && std::ranges::all_of(cells, has_room)) {
      if (rows_ == nullptr || taken_ == rows_->chosen.size())
        std::tie(rows_, taken_) = std::pair(scan_->next(), 0);
      if (rows_ == nullptr) break;
      // So few, even of the longest texts, stay within the 2 GiB that offsets can reach.
      const size_t count = std::min({rows_->chosen.size() - taken_, most_rows - rows, size_t{512}});
      for (size_t i = 0; i < columns_.size(); ++i)
        cells[i]->add(std::span(rows_->cells[columns_[i]]).subspan(taken_, count));
      taken_ += count;
      rows += count;
    }
    if (rows == 0) return {};
    auto children = std::make_unique<Children<ArrowArray>>(columns_.size());
    std::ranges::transform(cells, children->nodes.begin(),
                           [](auto& column) { return Cells::hand_over(std::move(column)); });
    const ArrowArray batch = {.length = static_cast<int64_t>(rows),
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
  std::shared_ptr<index::Index> index_;
  const tables::Table& table_;
  std::vector<size_t> columns_;
  std::optional<index::Scan> scan_;
  const index::Rows* rows_ = nullptr;
  size_t taken_ = 0;  // of those
};

}  // namespace

ArrowArrayStream arrow_stream(std::shared_ptr<index::Index> index, const tables::Table& table,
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
  return owning(calls, std::make_unique<Stream>(std::move(index), table, std::move(columns)));
}

ArrowArray arrow_column(Type type, std::span<const Cell> cells) {
  auto column = std::make_unique<Cells>(type, cells.size());
  column->add(cells);
  return Cells::hand_over(std::move(column));
}

std::vector<size_t> places_of(std::span<const std::string> names, const tables::Table& table) {
  std::vector<size_t> places(names.empty() ? table.columns.size() : 0);
  std::iota(places.begin(), places.end(), 0);
  for (const std::string& name : names) {
    const std::optional<size_t> place = table.index_of(name);
    if (!place) {
      throw Error("the table " + in_quotes(table.name) + " has no column " + in_quotes(name),
                  "name none to get them all");
    }
    places.push_back(*place);
  }
  return places;
}

}  // namespace skein::api
