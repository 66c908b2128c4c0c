// Turns PyTorch's operators, backward nodes and ranges into zones, and its optimizers' steps into
// frames.
#pragma once

namespace skein::pytorch {

// For all threads, from now on. `torch` and `layout` must be set.
void observe_operators();

}  // namespace skein::pytorch
