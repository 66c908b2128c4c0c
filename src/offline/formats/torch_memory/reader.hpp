// Reads the pickle that torch.cuda.memory._dump_snapshot() writes.
#pragma once

#include "formats/input.hpp"
#include "model/stream.hpp"

namespace skein::torch_memory {

bool recognises(const Input& input);
std::unique_ptr<Feed> open_feed(const Input& input);

}  // namespace skein::torch_memory
