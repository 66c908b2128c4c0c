#include "capture/pytorch/layout.hpp"

#include <string_view>

namespace skein::pytorch {
namespace {

constexpr size_t word = 8;

struct Trial {
  const TensorImpl* specimen = nullptr;
  Layout found;
};
constinit Trial trial;

// The first offset in [from, to) that passes the test, or 0.
size_t first_offset(size_t from, size_t to, auto&& passes) {
  for (size_t offset = from; offset < to; offset += word) {
    if (passes(offset)) return offset;
  }
  return 0;
}

// The dispatcher keeps the inputs in the same frame as the record, so only an address close to the
// record is followed.
bool holds_inputs_of_transpose(const RecordFunction& record, size_t offset) {
  constexpr uintptr_t reach = 2048;
  const auto* first = field_of<const Value*>(&record, offset);
  const uintptr_t distance =
      reinterpret_cast<uintptr_t>(first) - reinterpret_cast<uintptr_t>(&record) + reach;
  return distance < 2 * reach && distance % word == 0 &&
         field_of<size_t>(&record, offset + word) == 3 && first[0].payload == trial.specimen &&
         field_of<int64_t>(&first[1], 0) == 0 && field_of<int64_t>(&first[2], 0) == 2;
}

void study_transpose(const RecordFunction& record) {
  Layout& found = trial.found;
  found.inputs = first_offset(
      2 * word, 512, [&](size_t offset) { return holds_inputs_of_transpose(record, offset); });
  if (found.inputs == 0) return;
  found.tensor_tag = found.inputs_of(record)[0].tag;
  // The debug handle, which is -1, comes three words after it.
  found.forward_thread = first_offset(found.inputs + 2 * word, found.inputs + 160, [&](size_t at) {
    return field_of<int64_t>(&record, at + 3 * word) == -1 && field_of<uint64_t>(&record, at) == 0;
  });
  found.sizes = first_offset(word, 128, [](size_t offset) {
    return field_of<std::array<int64_t, 4>>(trial.specimen, offset) ==
           std::array<int64_t, 4>{3, 3, 0, 7};
  });
}

void study_broadcast(const RecordFunction& record) {
  Layout& found = trial.found;
  if (found.inputs == 0 || found.inputs_of(record).size() != 1) return;
  const Value& list = found.inputs_of(record)[0];
  found.list_tag = list.tag;
  found.elements = first_offset(2 * word, 5 * word, [&](size_t offset) {
    const auto [first, last] = field_of<std::array<uintptr_t, 2>>(list.payload, offset);
    return last - first == 2 * sizeof(Value) &&
           field_of<const Value*>(list.payload, offset)[1].payload == trial.specimen;
  });
}

std::unique_ptr<Context> study(const RecordFunction& record) {
  const std::string_view name = torch.name_of(&record);
  if (name == "aten::transpose" && trial.found.inputs == 0) study_transpose(record);
  if (name == "aten::broadcast_tensors" && trial.found.elements == 0) study_broadcast(record);
  return nullptr;
}

}  // namespace

std::optional<Layout> find_layout(const TensorImpl* specimen,
                                  const std::function<void()>& exercise) {
  trial = {specimen};
  const uint64_t handle = torch.add_thread_local_callback(
      Callback{.start = study, .needs_inputs = true}.in(Scope::function));
  exercise();
  torch.remove_callback(handle);
  const Layout& found = trial.found;
  if (found.forward_thread == 0 || found.sizes == 0 || found.elements == 0) return std::nullopt;
  return found;
}

}  // namespace skein::pytorch
