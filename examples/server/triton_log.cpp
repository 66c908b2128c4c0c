#include "triton_log.hpp"

#include <stdexcept>
#include <utility>

namespace example {

TritonLog::TritonLog(const std::string& path) : file_(path) {
  if (!(file_ << '[')) throw std::runtime_error("cannot write " + path);
  callbacks_.user = this;
  callbacks_.activity = [](skein_request* request, skein_activity activity, const char* name,
                           int64_t ns, void* log) {
    static_cast<TritonLog*>(log)->write(request, activity, name, ns);
  };
}

TritonLog::~TritonLog() {
  file_ << "]\n";
}

// All names are the server's own, and need no escaping.
void TritonLog::write(const skein_request* request, skein_activity activity, const char* name,
                      int64_t ns) {
  const std::scoped_lock lock(mutex_);
  const uint64_t id = skein_request_id(request);
  file_ << std::exchange(separator_, ",");
  if (activity == SKEIN_REQUEST_START) {
    file_ << R"({"id":)" << id << R"(,"model_name":")" << skein_request_model(request)
          << R"(","model_version":)" << skein_request_version(request);
    if (const uint64_t parent = skein_request_parent_id(request))
      file_ << R"(,"parent_id":)" << parent;
    file_ << "},";
  }
  file_ << R"({"id":)" << id << R"(,"timestamps":[{"name":")" << name << R"(","ns":)" << ns
        << "}]}";
}

}  // namespace example
