#include "capture/rocprofiler_v2/host.hpp"

#include <dlfcn.h>

#include <chrono>

#include "base/demangle.hpp"
#include "base/error.hpp"

namespace skein::plugin {
namespace {

constexpr int name_kind = 0;

// The host may have been opened with RTLD_LOCAL.
template <class Function>
void find(Function*& function, const char* name) {
  void* found = dlsym(RTLD_DEFAULT, name);
  if (void* host =
          found == nullptr ? dlopen("librocprofiler64.so.2", RTLD_NOLOAD | RTLD_LAZY) : nullptr) {
    found = dlsym(host, name);
  }
  function = reinterpret_cast<Function*>(found);
}

std::string answer_of(const char* otherwise, uint64_t number, auto* query, auto... question) {
  const char* name = nullptr;
  const bool is_known = query != nullptr && query(question..., &name) == 0 && name != nullptr;
  return is_known ? name : otherwise + (" " + std::to_string(number));
}

}  // namespace

Host::Host() {
  find(next_record_, "rocprofiler_next_record");
  find(get_timestamp_, "rocprofiler_get_timestamp");
  find(query_operation_name_, "rocprofiler_query_tracer_operation_name");
  find(query_kernel_, "rocprofiler_query_kernel_info");
  find(query_counter_, "rocprofiler_query_counter_info");
  if (next_record_ == nullptr) {
    throw Error("this process has no rocprofiler_next_record", "run it with rocprofv2");
  }
}

const Header* Host::next(const Header* record, uint64_t session, uint64_t buffer) const {
  const Header* found = nullptr;
  return next_record_(record, &found, session, buffer) == 0 && found > record ? found : nullptr;
}

int64_t Host::unix_offset() const {
  uint64_t now = 0;
  if (get_timestamp_ == nullptr || get_timestamp_(&now) != 0) return 0;
  const std::chrono::nanoseconds date = std::chrono::system_clock::now().time_since_epoch();
  return date.count() - static_cast<int64_t>(now);
}

std::string Host::operation_name(Domain domain, uint32_t operation) const {
  return answer_of("operation", operation, query_operation_name_, domain, operation);
}

const std::string& Host::kernel_name(uint64_t kernel) {
  // The host numbers each dispatch as a kernel of its own, so this must not keep them all.
  if (kernel_names_.size() == 4096) kernel_names_.clear();
  std::string& name = kernel_names_[kernel];
  if (name.empty()) name = demangled(answer_of("kernel", kernel, query_kernel_, name_kind, kernel));
  return name;
}

const std::string& Host::counter_name(uint64_t session, uint64_t counter) {
  std::string& name = counter_names_[counter];
  if (name.empty())
    name = answer_of("counter", counter, query_counter_, session, name_kind, counter);
  return name;
}

}  // namespace skein::plugin
