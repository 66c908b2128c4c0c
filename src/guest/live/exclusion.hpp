// How a descendant that cannot join the recording says so. It may lack the session's address, or
// the right to open its buffers, so it sends its name to a socket that goes by the collector's pid.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <cstdio>

namespace skein::live {

// In the abstract namespace, which has no files and so no permissions.
inline sockaddr_un exclusion_address(int collector_pid) {
  sockaddr_un address = {AF_UNIX, {}};
  std::snprintf(&address.sun_path[1], sizeof address.sun_path - 1, "skein-excluded-%d",
                collector_pid);
  return address;
}

}  // namespace skein::live
