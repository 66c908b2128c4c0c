#pragma once

#include "view/gate.hpp"

namespace skein::view {

// Serves HTTP on 127.0.0.1 until the process ends. Port 0 is any that is free. Throws an Error.
void serve(Gate& gate, int port, const std::function<void(int port)>& on_listening);

}  // namespace skein::view
