#include <fmt/core.h>

#include "api/settings.hpp"
#include "base/error.hpp"

namespace skein {

storage_t::storage_t(const std::string& path, const std::string& uuid)
    : settings_(new Settings{path, {uuid.empty() ? rocpd::random_guid() : uuid}}) {}

storage_t::storage_t(const std::string& path, const std::string& uuid, version_t schema_version)
    : storage_t(path, uuid) {
  const auto [major, minor, patch] = schema_version;
  if (major == 0 && minor == 0 && patch == 0) return;
  if (major != 3 || minor != 0 || patch > 1) {
    throw Error(fmt::format("schema_version {}.{}.{} cannot be written", major, minor, patch),
                "choose 3.0.0 or 3.0.1");
  }
  settings_->identity.patch_version = static_cast<int>(patch);
}

storage_t::~storage_t() = default;

version_t storage_t::get_storage_version() const {
  return {3, 0, static_cast<uint32_t>(settings_->identity.patch_version)};
}

storage_t& storage_t::set_format(const std::string& format) {
  settings_->format = format;
  return *this;
}

storage_t& storage_t::set_ctf_packet_size(size_t bytes) {
  settings_->options.packet_size = bytes;
  return *this;
}

storage_t& storage_t::set_ctf_queue_size(size_t records) {
  settings_->options.queue_size = records;
  return *this;
}

storage_t& storage_t::set_ctf_prefix(const std::string& prefix) {
  settings_->options.prefix = prefix;
  return *this;
}

}  // namespace skein
