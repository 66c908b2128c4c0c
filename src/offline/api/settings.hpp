#pragma once

#include <skein/storage.hpp>

#include "formats/options.hpp"
#include "formats/rocpd/schema.hpp"

namespace skein {

struct storage_t::Settings {
  std::string path;
  rocpd::Identity identity;
  std::string format;
  WriteOptions options;
};

}  // namespace skein
