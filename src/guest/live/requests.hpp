// How a traced process, or `skein ctl`, has the collector do something.
#pragma once

#include <cstdlib>

#include "live/layout.hpp"

namespace skein::live {

// Bits, since requests of one kind that arrive together are served as one.
enum Request : uint32_t {
  pause_request = 1,
  resume_request = 2,
  snapshot_request = 4,
  stop_request = 8,
  farewell_request = 16,  // a process is exiting; a detached collector finishes before its last one
};

inline bool collector_is_at_work(const Header& header) {
  return std::abs(monotonic_ns() - header.heartbeat_ns) < heartbeat_timeout_ns;
}

// Waits until the request is served. False if the collector is dead or stopped, or has finished.
inline bool ask(Header& header, Request request) {
  header.requests |= request;
  const uint32_t ticket = ++header.last_ticket;
  header.doorbell.ring();
  while (true) {
    const uint32_t rings = header.progress.rings();
    const bool is_at_work = collector_is_at_work(header);
    if (static_cast<int32_t>(header.last_served - ticket) >= 0) return true;
    if (!is_at_work) return false;
    header.progress.wait(rings, heartbeat_timeout_ns / 20);
  }
}

}  // namespace skein::live
