// Where a writer_t's rows go.
#pragma once

#include <memory>

#include "formats/options.hpp"
#include "formats/rocpd/schema.hpp"

namespace skein::api {

class Target {
 public:
  virtual ~Target() = default;
  virtual rocpd::Rows& rows() = 0;
  virtual void flush() = 0;
};

// `format` may be empty.
std::unique_ptr<Target> open_target(const std::string& path, std::string format,
                                    const rocpd::Identity& identity, const WriteOptions& options);

}  // namespace skein::api
