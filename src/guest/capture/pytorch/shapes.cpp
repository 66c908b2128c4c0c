#include "capture/pytorch/shapes.hpp"

#include <algorithm>
#include <charconv>

#include "capture/pytorch/layout.hpp"

namespace skein::pytorch {
namespace {

constexpr size_t most_inline_sizes = 5;
constexpr size_t longest_list = 30;  // torch.profiler's limit
constexpr size_t longest_number = 20;

// Undefined, nested and symbolic tensors leave their sizes at zero, and say so in two
// bits. Those follow the sizes, strides, offset, count of elements, type, device and ten flags.
bool has_sizes_elsewhere(const void* tensor) {
  return (field_of<uint8_t>(tensor, layout.sizes + 110) & 0b1100) != 0;
}

std::span<const Value> tensors_in(const Value& list) {
  const std::span<const Value> elements = layout.elements_of(list);
  if (elements.empty() || elements.size() > longest_list || elements[0].tag != layout.tensor_tag)
    return {};
  return elements;
}

// None for what is not a tensor.
std::span<const int64_t> sizes_of(const Value& value) {
  if (value.tag != layout.tensor_tag) return {};
  const void* tensor = value.payload;
  const auto count = field_of<size_t>(tensor, layout.sizes);
  const void* place = static_cast<const char*>(tensor) + layout.sizes + sizeof count;
  const auto* sizes = count > most_inline_sizes ? field_of<const int64_t*>(place, 0)
                                                : static_cast<const int64_t*>(place);
  const std::span all(sizes, count);
  const bool are_zero = std::ranges::all_of(all, [](int64_t size) { return size == 0; });
  return are_zero && has_sizes_elsewhere(tensor) ? all.first(0) : all;
}

// It is inlined whole, so that its members stay in registers.
class ShapeWriter {
 public:
  explicit ShapeWriter(ShapeRoom& room)
      : start_(room.data()), at_(start_), limit_(start_ + room.size() - longest_number) {}

  void put_inputs(std::span<const Value> inputs) {
    put_each(inputs, [&](const Value& input) {
      if (input.tag != layout.list_tag) return put_tensor(input);
      put_each(tensors_in(input), [&](const Value& element) { put_tensor(element); });
    });
  }

  [[nodiscard]] std::string_view text() const {
    return has_dimension_ && at_ < limit_ ? std::string_view(start_, at_) : std::string_view();
  }

 private:
  template <class Item>
  void put_each(std::span<const Item> items, auto&& put_one) {
    put('[');
    for (const Item& item : items) {
      if (&item != items.data()) {
        put(',');
        put(' ');
      }
      put_one(item);
    }
    put(']');
  }

  void put_tensor(const Value& tensor) {
    put_each(sizes_of(tensor), [&](int64_t size) {
      has_dimension_ = true;
      if (at_ < limit_) at_ = std::to_chars(at_, at_ + longest_number, size).ptr;
    });
  }

  void put(char character) {
    if (at_ < limit_) *at_++ = character;
  }

  char* start_;
  char* at_;
  const char* limit_;
  bool has_dimension_ = false;
};

}  // namespace

[[gnu::flatten]] std::string_view shapes_of(std::span<const Value> inputs, ShapeRoom& room) {
  ShapeWriter writer(room);
  writer.put_inputs(inputs);
  return writer.text();
}

}  // namespace skein::pytorch
