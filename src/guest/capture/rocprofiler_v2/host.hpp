// What a plugin can ask of rocprofiler v2. No failure there is fatal here.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "capture/rocprofiler_v2/records.hpp"

namespace skein::plugin {

class Host {
 public:
  // Throws an Error if this process has no rocprofiler.
  Host();

  // Null if the host cannot step past `record`.
  [[nodiscard]] const Header* next(const Header* record, uint64_t session, uint64_t buffer) const;
  // Added to a record's time, gives nanoseconds since 1970; 0 if unknown.
  [[nodiscard]] int64_t unix_offset() const;

  // Where the host has no name, these make one of the number.
  [[nodiscard]] std::string operation_name(Domain domain, uint32_t operation) const;
  const std::string& kernel_name(uint64_t kernel);
  const std::string& counter_name(uint64_t session, uint64_t counter);

 private:
  int (*next_record_)(const Header*, const Header**, uint64_t session, uint64_t buffer);
  int (*get_timestamp_)(uint64_t*);
  int (*query_operation_name_)(Domain, uint32_t operation, const char**);
  int (*query_kernel_)(int kind, uint64_t kernel, const char**);
  int (*query_counter_)(uint64_t session, int kind, uint64_t counter, const char**);

  std::map<uint64_t, std::string> kernel_names_;
  std::map<uint64_t, std::string> counter_names_;
};

}  // namespace skein::plugin
