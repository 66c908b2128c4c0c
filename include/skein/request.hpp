// Inference requests for C++: <skein/request.h>, whose macros here also take a RequestTrace.
#ifndef SKEIN_REQUEST_HPP
#define SKEIN_REQUEST_HPP

#include <skein/request.h>
#include <skein/skein.hpp>

#include <array>
#include <initializer_list>
#include <string>
#include <utility>

namespace skein {

// A shared handle, which may be empty. Give a copy to the request's own object and to each of its
// responses: the trace is released once, by whichever thread drops the last.
class RequestTrace {
 public:
  RequestTrace() = default;
  // Takes over a reference.
  explicit RequestTrace(skein_request* request) : request_(request) {}
  RequestTrace(const RequestTrace& other) : request_(skein_request_retain(other.request_)) {}
  RequestTrace(RequestTrace&& other) noexcept : request_(std::exchange(other.request_, nullptr)) {}
  RequestTrace& operator=(RequestTrace other) noexcept {
    std::swap(request_, other.request_);
    return *this;
  }
  ~RequestTrace() {
    if (request_ != nullptr) skein_request_release(request_);
  }

  // Empty if the request is not sampled.
  static RequestTrace begin(const char* model, int64_t version = 1) {
    return RequestTrace(skein_request_begin(model, version, nullptr));
  }
  static RequestTrace begin(const char* model, int64_t version,
                            const skein_request_options& options) {
    return RequestTrace(skein_request_begin(model, version, &options));
  }
  [[nodiscard]] RequestTrace child(const char* model, int64_t version = 1) const {
    return RequestTrace(skein_request_child(request_, model, version));
  }

  explicit operator bool() const { return request_ != nullptr; }
  [[nodiscard]] skein_request* get() const { return request_; }

  void cancel() const { skein_request_cancel(request_); }
  void set_model(const char* model, int64_t version) const {
    skein_request_set_model(request_, model, version);
  }
  void set_caller_id(const char* id) const { skein_request_set_caller_id(request_, id); }
  void set_context(const char* context) const { skein_request_set_context(request_, context); }

  [[nodiscard]] uint64_t id() const { return skein_request_id(request_); }
  [[nodiscard]] uint64_t parent_id() const { return skein_request_parent_id(request_); }
  [[nodiscard]] uint32_t level() const { return skein_request_level(request_); }
  [[nodiscard]] const char* model() const { return skein_request_model(request_); }
  [[nodiscard]] int64_t version() const { return skein_request_version(request_); }
  [[nodiscard]] const char* caller_id() const { return skein_request_caller_id(request_); }
  [[nodiscard]] const char* context() const { return skein_request_context(request_); }
  [[nodiscard]] std::string traceparent() const {
    std::array<char, SKEIN_TRACEPARENT_SIZE> buffer{};
    return skein_request_traceparent(request_, buffer.data());
  }

 private:
  skein_request* request_ = nullptr;
};

// From any contiguous range of members.
template <class Members = std::initializer_list<skein_batch_member>>
skein_id create_batch(const char* name, const Members& members) {
  return skein_batch_create(name, std::data(members), std::size(members));
}
template <class Members = std::initializer_list<skein_named_member>>
skein_id create_named_batch(const char* name, const Members& members) {
  return skein_batch_create_named(name, std::data(members), std::size(members));
}

}  // namespace skein

inline skein_request* skein_request_of(const skein::RequestTrace& trace) {
  return trace.get();
}
inline skein_request* skein_detail_held(const skein::RequestTrace& trace) {
  return trace.get();
}
inline skein::RequestTrace skein_detail_held(skein::RequestTrace&& trace) {
  return std::move(trace);
}

#endif
