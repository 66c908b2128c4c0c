// Where PyTorch's objects keep what no exported function gives. That varies with the release and
// with the C++ library's ABI, so it is found by watching operators whose inputs are known.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "capture/pytorch/abi.hpp"

namespace skein::pytorch {

// Offsets are in bytes.
struct Layout {
  size_t inputs = 0;          // in a RecordFunction, just after its sequence number
  size_t forward_thread = 0;  // likewise
  size_t sizes = 0;           // in a TensorImpl: their count, and then they or their address
  size_t elements = 0;        // in a list: the addresses of the first and past the last
  uint32_t tensor_tag = 0;
  uint32_t list_tag = 0;

  // Only in a start callback.
  [[nodiscard]] std::span<const Value> inputs_of(const RecordFunction& record) const {
    return {field_of<const Value*>(&record, inputs), field_of<size_t>(&record, inputs + 8)};
  }
  [[nodiscard]] std::span<const Value> elements_of(const Value& list) const {
    return {field_of<const Value*>(list.payload, elements),
            field_of<const Value*>(list.payload, elements + 8)};
  }
  // Autograd's number for the node that an operator makes, or that runs. Negative if there is none.
  [[nodiscard]] int64_t sequence_of(const RecordFunction& record) const {
    return field_of<int64_t>(&record, inputs - 8);
  }
  [[nodiscard]] uint64_t forward_thread_of(const RecordFunction& record) const {
    return field_of<uint64_t>(&record, forward_thread);
  }
};
// Set before the first global callback is added.
inline constinit Layout layout{};

// `exercise` transposes the specimen, of shape 3 by 0 by 7, and broadcasts a pair of it. Nothing of
// the trial remains in PyTorch afterwards.
std::optional<Layout> find_layout(const TensorImpl* specimen,
                                  const std::function<void()>& exercise);

}  // namespace skein::pytorch
