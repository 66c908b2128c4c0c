#include "collector/control.hpp"

#include <fcntl.h>

#include <filesystem>

#include "base/error.hpp"
#include "collector/snapshots.hpp"
#include "store/live/mapping.hpp"
#include "store/live_location.hpp"

namespace skein::collector {
namespace {

File buffers_in_use(const std::string& trace_path) {
  const File trace = File::open(trace_path, O_RDONLY | O_NONBLOCK);
  return store::is_being_recorded(trace) ? store::open_live_buffers(trace, O_RDWR) : File();
}

File required_buffers(const std::string& trace_path) {
  File file = buffers_in_use(trace_path);
  if (!file.is_open()) {
    throw Error(in_quotes(trace_path) + " is not being recorded on this host",
                "name the file that a running `skein record` or SKEIN_OUTPUT writes");
  }
  return file;
}

}  // namespace

void change_sampling(const std::string& trace_path, const live::SamplingRule& rule) {
  const File file = required_buffers(trace_path);
  // Against another `skein ctl`. It is released as the file is closed.
  struct flock first_byte = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
  fcntl(file.descriptor(), F_SETLKW, &first_byte);
  store::LiveMapping(file)->header.sampling.add(rule);
}

std::string send_request(const std::string& trace_path, live::Request request) {
  const File file = required_buffers(trace_path);
  const store::LiveMapping buffers(file);
  live::Header& header = buffers->header;
  if (!live::ask(header, request)) {
    header.requests &= ~request;  // or it would take effect whenever the collector wakes
    throw Error("the collector of " + in_quotes(trace_path) + " does not answer",
                "if process " + std::to_string(header.collector_pid) + " is stopped, continue it");
  }
  if (request != live::snapshot_request) return {};
  if (header.snapshot_failed) {
    throw Error("the snapshot could not be written",
                "`skein report` on " + in_quotes(trace_path) + " tells why");
  }
  return snapshot_path(std::filesystem::canonical(trace_path), header.last_snapshot);
}

std::optional<std::string> address_of_session(const std::string& trace_path) {
  const File file = buffers_in_use(trace_path);
  if (!file.is_open()) return std::nullopt;
  const store::LiveMapping buffers(file);
  const live::Header& header = buffers->header;
  if (header.gate.is_closed() || header.heartbeat_ns == 0) return std::nullopt;
  return store::session_address(header.greeting.session_id, std::filesystem::absolute(file.path()));
}

}  // namespace skein::collector
