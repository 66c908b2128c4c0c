// Finds out who is at the other end of a connection on loopback.
#pragma once

#include <cstdint>
#include <vector>

namespace skein::receiver {

struct Sender {
  int64_t pid = 0;           // 0 if it is none of the candidates
  bool is_stranger = false;  // of another user, and not a part of the program
};

Sender sender_of(int socket, const std::vector<int64_t>& candidates);

}  // namespace skein::receiver
