// Where a trace lies, for <skein/writer.hpp> and <skein/reader.hpp>. Link with skein::io.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#define SKEIN_IO_API __attribute__((visibility("default")))

namespace skein {

// Of the rocpd schema: 3.0.0 or 3.0.1. All zeros is the newest.
struct version_t {
  uint32_t major = 0;
  uint32_t minor = 0;
  uint32_t patch = 0;
};

class SKEIN_IO_API storage_t {
 public:
  // Nothing is opened yet. `uuid` names the tables of rocpd, and is made up if it is empty.
  explicit storage_t(const std::string& path, const std::string& uuid = "");
  storage_t(const std::string& path, const std::string& uuid, version_t schema_version);
  storage_t(const storage_t&) = delete;
  storage_t& operator=(const storage_t&) = delete;
  ~storage_t();

  [[nodiscard]] version_t get_storage_version() const;

  // A name that `skein export --format` takes. By default the path's ending tells, or else "rocpd".
  storage_t& set_format(const std::string& format);

  // For the format "ctf", whose path is a folder.
  storage_t& set_ctf_packet_size(size_t bytes);          // 64 KiB by default
  storage_t& set_ctf_queue_size(size_t records);         // how many each stream can reorder; 200
  storage_t& set_ctf_prefix(const std::string& prefix);  // of the stream files; "skein"

 private:
  friend class writer_t;
  friend class reader_t;

  struct Settings;
  std::unique_ptr<Settings> settings_;
};

}  // namespace skein
