// Writes a trace file as Triton does, from the callbacks of requests. That needs no recording.
#pragma once

#include <skein/request.h>

#include <fstream>
#include <mutex>
#include <string>

namespace example {

class TritonLog {
 public:
  explicit TritonLog(const std::string& path);
  TritonLog(const TritonLog&) = delete;
  TritonLog& operator=(const TritonLog&) = delete;
  ~TritonLog();

  [[nodiscard]] const skein_request_callbacks* callbacks() const { return &callbacks_; }

 private:
  void write(const skein_request* request, skein_activity activity, const char* name, int64_t ns);

  skein_request_callbacks callbacks_{};
  std::mutex mutex_;
  std::ofstream file_;
  const char* separator_ = "";
};

}  // namespace example
